// The names, classes and sizes of a MATLAB file's variables. libmatio reads their values, but takes the sizes
// that a file states on trust, and cannot name an object. So those are read and checked here first.
#pragma once

#include <matio.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "wearcast/core/error.hpp"

namespace wearcast::io {

inline constexpr std::int64_t kMatHeaderBytes = 128;

struct MatArray {
  /// Of a variable, or of the field that holds it.
  std::string name;
  matio_classes kind = MAT_C_EMPTY;
  bool is_complex = false;
  /// Of an object, such as "table".
  std::string class_name;
  std::size_t dimensions = 2;
  std::size_t rows = 0;
  /// The product of all further dimensions.
  std::size_t columns = 0;
  /// A cell array's cells, or the fields of each of a struct array's elements in turn. The first element's
  /// have the names.
  std::vector<MatArray> children;

  std::size_t size() const { return rows * columns; }
  bool is_numeric() const { return kind >= MAT_C_DOUBLE && kind <= MAT_C_UINT64; }
  bool is_vector() const { return dimensions == 2 && (rows == 1 || columns == 1); }
};

/// Where a variable's zlib stream lies in the file.
struct PackedVariable {
  std::int64_t start = 0;
  std::uint64_t stored_bytes = 0;
  /// As the variable states it.
  std::uint64_t unpacked_bytes = 0;
};
using PackedVariables = std::map<std::string, PackedVariable>;

/// The file as a struct whose fields are its variables. Throws an input error past a limit.
MatArray outline_mat(const std::string& path);
/// By their names. It unpacks only the start of each.
PackedVariables find_packed_variables(const std::string& path);
Error damaged_mat_error(const std::string& path);

}  // namespace wearcast::io
