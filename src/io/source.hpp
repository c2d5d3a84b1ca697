#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "file_stamp.hpp"
#include "text/text_stream.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/io/cells.hpp"
#include "wearcast/io/read.hpp"

namespace wearcast::io {

/// How a text file is written, and where its rows are.
struct Dialect {
  /// A space stands for any run of spaces and tabs.
  char separator = ',';
  Notation notation;
  /// Empty cells that a line may have after the last column.
  std::size_t spare_cells = 0;
  /// The digits after the decimal mark in a line's last cell, if all sampled rows agree on them.
  std::size_t last_decimals = 0;
  /// 0 if there is none.
  std::int64_t header_line = 0;
  /// The first byte and the first line after the header.
  std::int64_t first_byte = 0;
  std::int64_t first_line = 1;
  /// The size of the file as it is stored.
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
  Coding coding;
  /// The lines of the header and units, which loggers write again when they restart.
  std::vector<std::string> heading;
  /// For each column, or none.
  std::vector<std::string> units;
  /// For HDF5. A text file's rows have to be counted.
  std::int64_t rows = 0;
  std::vector<std::string> datasets;
  /// For each column, 1 if the file itself says that it is text.
  std::vector<std::uint8_t> declared_text;
  /// Of the format, for users.
  std::string description;
  std::vector<std::string> remarks;
  /// What was passed over in the folders. The first source has it for all.
  std::vector<std::string> folder_remarks;
  /// From before the file was first read.
  FileStamp stamp;
};

/// Collective. The ranks share the work. A LIBSVM file has only its label's name yet.
std::vector<Source> inspect_files(const Communicator& comm, const std::vector<std::string>& paths,
                                  const ReadOptions& options);

/// Collective, as `read` is. Runs it, and throws an input error if a file is no longer as it was when it was
/// inspected. That error replaces any from `read`, which the change may have caused.
void read_unchanged(const Communicator& comm, std::span<const Source> sources,
                    const std::function<void()>& read);
Error changed_file_error(const std::string& path);

Source inspect_hdf5(const std::string& path, const ReadOptions& options);
/// `first_byte` is past the byte-order mark.
Source inspect_text(const std::string& path, const Coding& coding, std::int64_t first_byte,
                    const ReadOptions& options);

/// Throws an input error past `kMostColumns`. `place` starts the message.
void check_column_count(const std::string& place, std::size_t columns);

}  // namespace wearcast::io
