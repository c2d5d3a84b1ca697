#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <list>
#include <map>
#include <optional>

#include "cells/typed_cells.hpp"
#include "npy/format.hpp"
#include "npy/layout.hpp"
#include "text/line_reader.hpp"
#include "wearcast/io/recoder.hpp"

namespace wearcast::io {
namespace {

/// Moves one column's values from rows in memory to its builder.
class NpyColumnReader {
 public:
  NpyColumnReader(const Source& source, const NpyLayout& layout, WantedColumn wanted)
      : source_(source),
        wanted_(wanted),
        type_(layout.columns[wanted.position].type),
        stride_(layout.stride) {}

  /// `first` is the column's value in the first of the `rows`.
  void take(const char* first, RowRange rows) {
    first_ = first;
    rows_ = rows;
    if (type_.kind == 'S' || type_.kind == 'U') return take_texts();
    if ((type_.kind == 'M' || type_.kind == 'm') && type_.bytes == 8) return take_times();
    if (type_.kind == 'f' && type_.bytes == 2) {
      return set_typed_numbers(*wanted_.builder, rows_,
                               [&](std::size_t row) { return half_float(at<std::uint16_t>(row)); });
    }
    const bool is_taken = type_.kind == 'f' ? take_numbers<double, float>()
                          : type_.kind == 'i'
                              ? take_numbers<std::int64_t, std::int32_t, std::int16_t, std::int8_t>()
                              : (type_.kind == 'u' || type_.kind == 'b') &&
                                    take_numbers<std::uint64_t, std::uint32_t, std::uint16_t, std::uint8_t>();
    if (!is_taken) throw type_error(type_.kind == 'c' ? "complex numbers" : "a type that is not read");
  }

 private:
  template <class Number>
  Number at(std::size_t row) const {
    std::array<char, sizeof(Number)> bytes;
    std::memcpy(bytes.data(), first_ + row * stride_, bytes.size());
    if (type_.is_big_endian) [[unlikely]] {
      std::array<char, sizeof(Number)> reversed;
      std::ranges::reverse_copy(bytes, reversed.begin());
      return std::bit_cast<Number>(reversed);
    }
    return std::bit_cast<Number>(bytes);
  }

  /// Reads them as the type that has their size, and returns whether there is one.
  template <class Number, class... Others>
  bool take_numbers() const {
    if (sizeof(Number) == type_.bytes) {
      set_typed_numbers(*wanted_.builder, rows_, [&](std::size_t row) { return at<Number>(row); });
      return true;
    }
    if constexpr (sizeof...(Others) > 0) return take_numbers<Others...>();
    return false;
  }

  void take_texts() {
    if (type_.kind == 'U' && !recoder_) recoder_.emplace(type_.is_big_endian ? "UTF-32BE" : "UTF-32LE");
    std::string text;
    for (std::size_t row = 0; row < rows_.count; ++row) {
      std::string_view bytes(first_ + row * stride_, type_.bytes);
      text = recoder_ ? "" : bytes;
      if (recoder_ && !recoder_->convert(bytes, text)) throw type_error("text that is not Unicode");
      // Zeros fill a string up.
      wanted_.builder->set_cell(rows_.first + row, trim(text.c_str()));
    }
  }

  void take_times() const {
    constexpr std::int64_t kSecond = 1'000'000'000;
    const std::map<std::string, std::int64_t> nanoseconds{
        {"ns", 1},           {"us", 1000},          {"ms", 1'000'000},      {"s", kSecond},
        {"m", 60 * kSecond}, {"h", 3600 * kSecond}, {"D", 86400 * kSecond}, {"W", 604800 * kSecond}};
    const auto tick = nanoseconds.find(type_.unit);
    if (tick == nanoseconds.end()) throw type_error("times in a unit other than weeks to nanoseconds");
    for (std::size_t row = 0; row < rows_.count; ++row) {
      if (!set_ticks(*wanted_.builder, rows_.first + row, at<std::int64_t>(row), tick->second,
                     type_.kind == 'M' ? Clock::local : Clock::none))
        throw type_error("times that are thousands of years away");
    }
  }

  Error type_error(std::string_view type) const {
    return column_type_error(fmt::format("{}, column \"{}\"", source_.path, source_.names[wanted_.position]),
                             type);
  }

  const Source& source_;
  WantedColumn wanted_;
  const NpyType& type_;
  std::size_t stride_;
  const char* first_ = nullptr;
  RowRange rows_;
  std::optional<Recoder> recoder_;
};

/// Reads columns whose values lie in the same run of bytes, which has its first row at `start`.
void read_npy_run(const RowRequest& request, const NpyLayout& layout, std::int64_t start,
                  std::span<const WantedColumn> columns) {
  // Small enough to stay in the cache while its columns are picked out, unless the rows are very wide.
  constexpr std::size_t kSlabBytes = std::size_t{256} << 10;
  constexpr std::size_t kLeastRows = 64;
  const std::size_t step =
      std::max(kSlabBytes / layout.stride, std::min(kLeastRows, kLongestLine / layout.stride));
  const Source& source = request.source;
  std::list<NpyColumnReader> readers;
  for (const WantedColumn& column : columns) readers.emplace_back(source, layout, column);
  const auto file =
      open_text(source.path, {}, start + request.first * static_cast<std::int64_t>(layout.stride));
  std::vector<char> slab;
  for (std::size_t done = 0; done < request.in_share.count; done += step) {
    const RowRange rows{request.in_share.first + done, std::min(step, request.in_share.count - done)};
    slab.resize(rows.count * layout.stride);
    if (file->read(slab) < slab.size()) throw changed_file_error(source.path);
    auto column = columns.begin();
    for (NpyColumnReader& reader : readers)
      reader.take(slab.data() + (layout.columns[(column++)->position].offset - start), rows);
  }
}

}  // namespace

Source inspect_npy(FileStart& file) {
  const NpyLayout layout(file.path);
  Source source{.path = file.path, .description = "NumPy array", .rows = layout.rows};
  for (const NpyColumn& column : layout.columns) {
    source.names.push_back(column.name);
    // An array without fields has one type, so numbers that stand beside text are saved as text too.
    source.declared_text.push_back(!column.name.empty() &&
                                   (column.type.kind == 'S' || column.type.kind == 'U'));
  }
  return source;
}

RowNotes read_npy(const RowRequest& request) {
  const Source& source = request.source;
  const NpyLayout& layout = source.opened<NpyLayout>(source.path);
  if (layout.columns.size() != source.names.size() || layout.rows != source.rows)
    throw changed_file_error(source.path);
  if (!layout.is_by_column) {
    read_npy_run(request, layout, layout.first_byte, request.columns);
    return {};
  }
  for (const WantedColumn& column : request.columns)
    read_npy_run(request, layout, layout.columns[column.position].offset, {&column, 1});
  return {};
}

}  // namespace wearcast::io
