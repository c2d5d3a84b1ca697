// Where the columns lie in a file of numpy.save.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace wearcast::io {

/// NumPy's description of a value, such as <f8 or |S12.
struct NpyType {
  /// NumPy's letter for it.
  char kind = 0;
  std::size_t bytes = 0;
  bool is_big_endian = false;
  /// Of times, as in [ns], without the brackets.
  std::string unit;
};

struct NpyColumn {
  /// Empty unless the array has fields.
  std::string name;
  NpyType type;
  /// Of its value in the first row, from the start of the file.
  std::int64_t offset = 0;
};

struct NpyLayout {
  /// Throws an input error unless the file holds a whole table.
  explicit NpyLayout(const std::string& path);

  std::int64_t rows = 0;
  /// Where the values start.
  std::int64_t first_byte = 0;
  /// The bytes from a value to the one in the next row.
  std::size_t stride = 0;
  /// Whether each column's values stand together.
  bool is_by_column = false;
  std::vector<NpyColumn> columns;
};

}  // namespace wearcast::io
