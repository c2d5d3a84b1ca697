#include "hdf5/column.hpp"

#include <cmath>
#include <limits>
#include <utility>

#include "cells/typed_cells.hpp"

namespace wearcast::io {

Hdf5ColumnReader::Hdf5ColumnReader(hid_t file, const Hdf5Column& column, ColumnBuilder& builder,
                                   std::string subject)
    : file_(file), column_(column), builder_(builder), subject_(std::move(subject)) {
  if (column.content == Hdf5Content::codes)
    categories_ = read_texts({file, column.categories.dataset}, column.categories.member);
}

void Hdf5ColumnReader::take(const Hdf5Cells& cells, std::size_t first, std::size_t width) {
  const Hdf5Content content = column_.content;
  const bool needs_integers = content != Hdf5Content::plain && content != Hdf5Content::references;
  if (!cells.exists() || (needs_integers && !cells.are_integers())) throw type_error();
  switch (content) {
    case Hdf5Content::plain:
      return take_plain(cells, first);
    case Hdf5Content::ticks:
      return take_ticks(cells, first);
    case Hdf5Content::codes:
      return take_codes(cells, first);
    case Hdf5Content::characters:
      return take_characters(cells, first, width);
    case Hdf5Content::references:
      return take_references(cells, first);
    case Hdf5Content::pickled:
      throw type_error();
  }
}

void Hdf5ColumnReader::take(const Pickle& block, const RowRequest& rows) {
  const auto total = static_cast<std::size_t>(rows.source.rows);
  const std::size_t count = block.items.size() - block.before_list;
  const std::size_t width = count / total;
  if (!block.is_plain || count % total != 0 || column_.place.position >= width) {
    throw input_error(
        "{}: pandas pickled it with objects other than strings and numbers. Convert them with astype(str), "
        "or save with to_csv.",
        subject_);
  }
  for (std::size_t row = 0; row < rows.in_share.count; ++row) {
    const std::size_t item =
        block.before_list + (static_cast<std::size_t>(rows.first) + row) * width + column_.place.position;
    builder_.set_cell(rows.in_share.first + row, trim(block[item]));
  }
}

void Hdf5ColumnReader::take_plain(const Hdf5Cells& cells, std::size_t first) {
  if (!cells.can_be_spelled()) throw type_error();
  const bool are_numbers = cells.are_numbers();
  if (are_numbers && !builder_.reads_text()) {
    return builder_.set_numbers({first, cells.size()}, cells.are_integers(),
                                [&](std::span<double> values) { cells.convert(H5T_NATIVE_DOUBLE, values); });
  }
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  cells.spell([&](std::size_t row, std::string_view text) {
    if (are_numbers && text.ends_with("inf"))
      return builder_.set_infinite(first + row, text[0] == '-' ? -kInfinity : kInfinity);
    builder_.set_cell(first + row, text);
  });
}

void Hdf5ColumnReader::take_ticks(const Hdf5Cells& cells, std::size_t first) {
  std::vector<std::int64_t> ticks = cells.as<std::int64_t>(H5T_NATIVE_INT64);
  if (const auto& period = column_.period) {
    for (std::int64_t& number : ticks) number = period->start_of(number);
  }
  for (std::size_t row = 0; row < ticks.size(); ++row) {
    if (!set_ticks(builder_, first + row, ticks[row], column_.tick_nanoseconds, column_.clock))
      throw type_error();
  }
}

void Hdf5ColumnReader::take_codes(const Hdf5Cells& cells, std::size_t first) {
  const std::vector<std::int64_t> codes = cells.as<std::int64_t>(H5T_NATIVE_INT64);
  for (std::size_t row = 0; row < codes.size(); ++row) {
    if (codes[row] >= std::ssize(categories_)) throw type_error();
    builder_.set_cell(
        first + row, codes[row] < 0 ? std::string_view() : categories_[static_cast<std::size_t>(codes[row])]);
  }
}

void Hdf5ColumnReader::take_characters(const Hdf5Cells& cells, std::size_t first, std::size_t width) {
  if (H5Tequal(cells.type(), H5T_STD_U16LE) <= 0) throw type_error();
  std::string bytes;
  for (std::size_t row = 0; row < cells.size(); ++row) {
    bytes.clear();
    for (std::size_t letter = 0; letter < width; ++letter)
      bytes.append(cells[letter * cells.size() + row], 2);
    set_utf16(first + row, bytes);
  }
}

void Hdf5ColumnReader::take_references(const Hdf5Cells& cells, std::size_t first) {
  if (H5Tequal(cells.type(), H5T_STD_REF_OBJ) <= 0) throw type_error();
  constexpr hssize_t kLongest = 1 << 20;
  std::string bytes;
  for (std::size_t row = 0; row < cells.size(); ++row) {
    const Hdf5Handle cell(H5Rdereference2(file_, H5P_DEFAULT, H5R_OBJECT, cells[row]));
    const hssize_t length = H5Sget_simple_extent_npoints(*Hdf5Handle(H5Dget_space(*cell)));
    bytes.clear();
    if (H5Aexists(*cell, "MATLAB_empty") <= 0) {
      if (length < 0 || length > kLongest || H5Tequal(*Hdf5Handle(H5Dget_type(*cell)), H5T_STD_U16LE) <= 0)
        throw type_error();
      bytes.resize(2 * static_cast<std::size_t>(length));
      if (H5Dread(*cell, H5T_STD_U16LE, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes.data()) < 0) throw type_error();
    }
    set_utf16(first + row, bytes);
  }
}

void Hdf5ColumnReader::set_utf16(std::size_t row, std::string_view bytes) {
  std::string text;
  if (!from_utf16_) from_utf16_.emplace("UTF-16LE");
  if (!from_utf16_->convert(bytes, text)) throw type_error();
  builder_.set_cell(row, trim(text.c_str()));
}

Error Hdf5ColumnReader::type_error() const {
  return input_error("{}: its type is not numbers, booleans, times or strings. Save it as one of them.",
                     subject_);
}

}  // namespace wearcast::io
