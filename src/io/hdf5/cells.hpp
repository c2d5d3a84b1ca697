#pragma once

#include <cstring>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "hdf5/table.hpp"

namespace wearcast::io {

/// The values of one column among rows that were read as the file has them.
class Hdf5Cells {
 public:
  /// `data` holds `rows` rows of `width` values of the data set's `type`.
  Hdf5Cells(const char* data, hid_t type, std::size_t rows, std::size_t width, const Hdf5Place& place);

  /// False if the data set has no such place.
  bool exists() const { return exists_; }
  std::size_t size() const { return rows_; }
  hid_t type() const { return *type_; }
  const char* operator[](std::size_t row) const { return first_ + row * stride_; }

  bool are_numbers() const { return H5Tget_class(*number_type_) == H5T_FLOAT || are_integers(); }
  bool are_integers() const { return H5Tget_class(*number_type_) == H5T_INTEGER; }
  /// Numbers, strings and the names of an enumeration.
  bool can_be_spelled() const {
    return are_numbers() || H5Tget_class(*type_) == H5T_STRING || H5Tget_class(*type_) == H5T_ENUM;
  }

  /// `target` is the library's name for `Number`.
  template <class Number>
  void convert(hid_t target, std::span<Number> numbers) const {
    convert_bytes(target, std::as_writable_bytes(numbers));
  }
  template <class Number>
  std::vector<Number> as(hid_t target) const {
    std::vector<Number> numbers(rows_);
    convert(target, std::span(numbers));
    return numbers;
  }
  /// Each type is spelled as itself, so that a 64-bit integer keeps its digits and 0.1f gains none.
  void spell(const std::function<void(std::size_t row, std::string_view text)>& take) const;

 private:
  void convert_bytes(hid_t target, std::span<std::byte> numbers) const;

  Hdf5Handle type_;
  /// What flags are stored as, and otherwise `type_`.
  Hdf5Handle number_type_;
  const char* first_;
  std::size_t stride_;
  std::size_t rows_;
  bool exists_;
};

}  // namespace wearcast::io
