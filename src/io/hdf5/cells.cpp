#include "hdf5/cells.hpp"

#include <array>

#include "cells/typed_cells.hpp"
#include "wearcast/io/cells.hpp"
#include "wearcast/io/read.hpp"

namespace wearcast::io {
namespace {

using Take = std::function<void(std::size_t row, std::string_view text)>;

unsigned member_index(hid_t type, const Hdf5Place& place) {
  return static_cast<unsigned>(H5Tget_member_index(type, place.member.c_str()));
}

Hdf5Handle field_type(hid_t type, const Hdf5Place& place) {
  return Hdf5Handle(place.member.empty() ? H5Tcopy(type)
                                         : H5Tget_member_type(type, member_index(type, place)));
}

Hdf5Handle number_type(hid_t type) {
  if (is_bool(type)) return Hdf5Handle(H5Tget_super(type));
  // As PyTables writes NumPy's bool.
  const bool is_flag = H5Tget_class(type) == H5T_BITFIELD && H5Tget_size(type) == 1;
  return Hdf5Handle(H5Tcopy(is_flag ? H5T_NATIVE_UINT8 : type));
}

template <class Number>
void spell_numbers(const std::vector<Number>& numbers, const Take& take) {
  std::string spelling;
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    if (row == 0 || numbers[row] != numbers[row - 1]) spelling = spell_number(numbers[row]);
    take(row, spelling);
  }
}

}  // namespace

Hdf5Cells::Hdf5Cells(const char* data, hid_t type, std::size_t rows, std::size_t width,
                     const Hdf5Place& place)
    : type_(element_type(*field_type(type, place))), number_type_(number_type(*type_)), rows_(rows) {
  const std::size_t bytes = H5Tget_size(*type_);
  const std::size_t row_bytes = width * H5Tget_size(type);
  const std::size_t start = place.member.empty() ? 0 : H5Tget_member_offset(type, member_index(type, place));
  exists_ = bytes > 0 && start + (place.position + 1) * bytes <= row_bytes;
  stride_ = place.transposed ? H5Tget_size(type) : row_bytes;
  first_ = exists_ ? data + start + place.position * (place.transposed ? rows * stride_ : bytes) : data;
}

void Hdf5Cells::convert_bytes(hid_t target, std::span<std::byte> numbers) const {
  // The library converts in place, in room for the larger of the two types.
  const std::size_t bytes = H5Tget_size(*number_type_);
  std::vector<std::byte> wider(bytes * rows_ > numbers.size() ? bytes * rows_ : 0);
  std::byte* room = wider.empty() ? numbers.data() : wider.data();
  if (stride_ == bytes) {
    std::memcpy(room, first_, rows_ * bytes);
  } else {
    for (std::size_t row = 0; row < rows_; ++row) std::memcpy(room + row * bytes, (*this)[row], bytes);
  }
  if (H5Tconvert(*number_type_, target, rows_, room, nullptr, H5P_DEFAULT) < 0)
    throw input_error("The HDF5 library cannot convert a column's type to numbers. Save it as float64.");
  if (!wider.empty()) std::memcpy(numbers.data(), room, numbers.size());
}

void Hdf5Cells::spell(const Take& take) const {
  const hid_t type = *number_type_;
  if (H5Tget_class(type) == H5T_STRING) {
    const StringType strings(type);
    for (std::size_t row = 0; row < rows_; ++row) take(row, trim(strings.at((*this)[row])));
  } else if (H5Tget_class(type) == H5T_ENUM) {
    std::array<char, 1024> name{};
    const std::size_t bytes = H5Tget_size(type);
    for (std::size_t row = 0; row < rows_; ++row) {
      if ((row == 0 || std::memcmp((*this)[row], (*this)[row - 1], bytes) != 0) &&
          H5Tenum_nameof(type, (*this)[row], name.data(), name.size() - 1) < 0)
        name[0] = '\0';
      take(row, trim(name.data()));
    }
  } else if (H5Tget_class(type) == H5T_FLOAT) {
    if (H5Tget_size(type) <= sizeof(float)) return spell_numbers(as<float>(H5T_NATIVE_FLOAT), take);
    spell_numbers(as<double>(H5T_NATIVE_DOUBLE), take);
  } else if (H5Tget_sign(type) == H5T_SGN_NONE) {
    spell_numbers(as<std::uint64_t>(H5T_NATIVE_UINT64), take);
  } else {
    spell_numbers(as<std::int64_t>(H5T_NATIVE_INT64), take);
  }
}

std::vector<std::string> read_texts(const Hdf5Object& dataset, const std::string& member) {
  const std::vector<hsize_t> shape = dataset.shape();
  const Hdf5Handle type = dataset.type();
  constexpr hsize_t kMostBytes = hsize_t{1} << 30;
  if (shape.size() != 1 || shape[0] == 0 || shape[0] > kMostDistinctTexts ||
      shape[0] * H5Tget_size(*type) > kMostBytes)
    return {};
  Hdf5Values values(*type, shape);
  const Hdf5Cells cells(values.data(), *type, shape[0], 1, {.member = member});
  if (!cells.exists() || !cells.can_be_spelled() ||
      H5Dread(*dataset, *type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()) < 0)
    return {};
  std::vector<std::string> texts;
  cells.spell([&](std::size_t /*row*/, std::string_view text) { texts.emplace_back(text); });
  return texts;
}

}  // namespace wearcast::io
