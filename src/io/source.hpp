#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/cells.hpp"

namespace wearcast::io {

/// How a text file is written, and where its rows are.
struct Dialect {
  /// A space stands for any run of spaces and tabs.
  char separator = ',';
  Decimal decimal = Decimal::point;
  /// Empty cells that a line may have after the last column.
  std::size_t spare_cells = 0;
  /// The first byte and the first line after the header.
  std::int64_t first_byte = 0;
  std::int64_t first_line = 1;
  std::int64_t end_byte = 0;
  /// For LIBSVM.
  std::int64_t index_base = 1;
};

enum class Format { text, libsvm, hdf5 };

/// What the start of a file tells.
struct Source {
  std::string path;
  std::vector<std::string> names;
  Format format = Format::text;
  /// For text and LIBSVM.
  Dialect dialect;
  /// For HDF5. A text file's rows have to be counted.
  std::int64_t rows = 0;
  /// For each column, 1 if the file itself says that it is text.
  std::vector<std::uint8_t> declared_text;
};

/// `skip` is the lines to pass over in a text file. A LIBSVM file has only its label's name yet.
Source inspect_file(const std::string& path, std::int64_t skip);
Source inspect_hdf5(const std::string& path);
/// `first_byte` is past the byte-order mark.
Source inspect_text(const std::string& path, std::int64_t first_byte, std::int64_t skip);

}  // namespace wearcast::io
