#include "column_view.hpp"

#include <cstring>

#include "cells/typed_cells.hpp"

namespace wearcast {

ColumnView ColumnView::slice(std::size_t start, std::size_t count) const {
  ColumnView part = *this;
  part.rows = count;
  std::visit(
      [&]<class Number>(const Number*& own) {
        own = reinterpret_cast<const Number*>(reinterpret_cast<const char*>(own) +
                                              static_cast<std::ptrdiff_t>(start) * stride);
      },
      part.first);
  return part;
}

namespace io {
namespace {

/// Calls `use` with a function that gives a row's value in its own type.
template <class Use>
void with_values(const ColumnView& view, Use use) {
  std::visit(
      [&]<class Number>(const Number* first) {
        use([bytes = reinterpret_cast<const char*>(first), stride = view.stride](std::size_t row) {
          Number value;
          std::memcpy(&value, bytes + static_cast<std::ptrdiff_t>(row) * stride, sizeof value);
          return value;
        });
      },
      view.first);
}

std::vector<std::int64_t> whole_numbers(const ColumnView& view) {
  std::vector<std::int64_t> numbers(view.rows);
  with_values(view, [&](auto value_at) {
    for (std::size_t row = 0; row < view.rows; ++row)
      numbers[row] = static_cast<std::int64_t>(+value_at(row));
  });
  return numbers;
}

std::string_view level_at(const ColumnView& view, std::int64_t position) {
  return position < 0 ? "" : trim(view.levels->at(static_cast<std::size_t>(position)));
}

}  // namespace

void set_cells(const ColumnView& view, std::size_t first_row, ColumnBuilder& builder) {
  if (view.has_numbers())
    return with_values(view, [&](auto value_at) {
      set_typed_numbers(builder, {first_row, view.rows}, value_at);
    });
  std::size_t row = first_row;
  for (const std::int64_t number : whole_numbers(view)) {
    if (view.levels) {
      builder.set_cell(row, level_at(view, number));
    } else if (!set_ticks(builder, row, number, 1000, view.clock)) {
      throw input_error("The data has a time that is thousands of years away.");
    }
    ++row;
  }
}

decltype(MemoryColumn::values) copy_of(const ColumnView& view) {
  if (view.has_numbers()) {
    std::vector<double> numbers(view.rows);
    view.copy_numbers(numbers);
    return numbers;
  }
  std::vector<std::string> texts;
  texts.reserve(view.rows);
  for (const std::int64_t number : whole_numbers(view)) {
    const double seconds = seconds_of_microseconds(number);
    texts.push_back(view.levels          ? std::string(level_at(view, number))
                    : number == kNoTicks ? ""
                                         : spell_time(seconds, {view.clock, digits_needed(seconds)}));
  }
  return texts;
}

}  // namespace io

void ColumnView::copy_numbers(std::span<double> numbers) const {
  io::with_values(*this, [&](auto value_at) {
    for (std::size_t row = 0; row < rows; ++row) numbers[row] = static_cast<double>(value_at(row));
  });
}

}  // namespace wearcast
