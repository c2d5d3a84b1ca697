#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "cells/cell_text.hpp"
#include "file_stamp.hpp"
#include "open_files.hpp"
#include "text/text_stream.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/io/read.hpp"

namespace wearcast::io {

/// How a text file is written, and where its rows are. The rows of a sheet count as its lines.
struct Dialect {
  /// A space stands for any run of spaces and tabs.
  char separator = ',';
  Notation notation;
  /// Empty cells that a line may have after the last column.
  std::size_t spare_cells = 0;
  /// Whether any text may follow the last column.
  bool has_comments = false;
  /// Whether the first cells are empty, and their values follow from a header.
  bool lacks_first_column = false;
  /// The digits after the decimal mark in a line's last cell, if all sampled rows agree on them.
  std::size_t last_decimals = 0;
  /// 0 without a header.
  std::int64_t header_line = 0;
  std::int64_t units_line = 0;
  /// The first byte and the first line after the header.
  std::int64_t first_byte = 0;
  std::int64_t first_line = 1;
  /// The empty columns to the left of a sheet's table.
  std::size_t first_column = 0;
  /// LIBSVM's first index.
  std::int64_t index_base = 1;
};

/// A place in a text file from which to read on: the first line that starts at or after the byte.
struct SeekPoint {
  std::int64_t byte = 0;
  /// How many rows start before that line.
  std::int64_t row = 0;
  std::int64_t line = 0;
  bool inside_quotes = false;
};

/// What a pass over all lines of a text file shows.
struct RowIndex {
  std::vector<SeekPoint> seek_points;
  /// The dialect's, or what the rest of the file shows where the first lines left it open.
  Notation notation;
  /// Whether any row takes up more than one line.
  bool has_line_breaks = false;
  /// The number of the last line if it is a row without a line ending, or else 0.
  std::int64_t open_line = 0;
  /// What users should know of the rest of the file.
  std::string remark;
};

struct Format;

/// One file, or the caller's columns, as far as it is known before its rows are read.
struct Source {
  std::string path;
  const Format* format = nullptr;
  std::vector<std::string> names;
  /// 1 for each column that the file itself declares to be text. It may be empty, as may `units`.
  std::vector<std::uint8_t> declared_text;
  std::vector<std::string> units;
  /// The format and layout in words, for users.
  std::string description;
  /// What users should know of how it is read.
  std::string remark;
  /// What was passed over in the folders. The first source has it for all.
  std::vector<std::string> folder_remarks;
  /// The record of how it was extracted, if it has one.
  std::string extraction;
  /// From before the file was first read.
  FileStamp stamp;

  std::int64_t rows = 0;
  /// The tables to read, in a file that may hold several.
  std::vector<std::string> datasets;
  /// Where each column lies, for a format in which that is costly to find again.
  std::vector<std::string> places;
  /// The values of the last columns, where the names of the file's folders give them.
  std::vector<std::string> partition_values;
  /// Shared by all sources that were inspected together.
  std::shared_ptr<OpenFiles> open_files = std::make_shared<OpenFiles>();

  // For formats of lines.
  Dialect dialect;
  Coding coding;
  RowIndex index;
  /// The lines of the header and units, which loggers write again when they restart.
  std::vector<std::string> heading;

  /// This rank's share of the caller's columns. Null for a file.
  std::shared_ptr<const MemoryTable> memory;

  /// What a format keeps of this file between reads. It is made from `arguments` when first needed.
  template <class Content>
  Content& opened(const auto&... arguments) const {
    std::shared_ptr<void>& content = open_files->of(path, stamp.bytes);
    if (!content) content = std::make_shared<Content>(arguments...);
    return *static_cast<Content*>(content.get());
  }
};

/// The files that this rank looks at when the ranks share them out.
template <class File>
std::span<const File> own_files(const Communicator& comm, std::span<const File> files) {
  const auto start_of = [&](int rank) {
    return files.size() * static_cast<std::size_t>(rank) / static_cast<std::size_t>(comm.size());
  };
  return files.first(start_of(comm.rank() + 1)).subspan(start_of(comm.rank()));
}

Source inspect_file(const std::string& path, const ReadOptions& options);
/// Collective. The ranks share the work, and each gets all sources.
std::vector<Source> inspect_files(const Communicator& comm, const FileList& list, const ReadOptions& options);

/// Applies `ReadOptions::names`, or those that a model remembers.
void give_names(Source& source, const ReadOptions& options);
/// Trims the names and makes them distinct. A repeated x becomes x.1, as in pandas and R.
void clean_names(Source& source);

/// Collective. Runs `read`, and throws an input error if a file has changed since it was inspected. That
/// error replaces any from `read`, which the change may have caused. It then closes the `open_files`.
void read_unchanged(const Communicator& comm, std::span<const Source> sources,
                    const std::function<void()>& read);
Error changed_file_error(const std::string& path);
/// `kind` is what it should have been, as in "a workbook".
Error damaged_file_error(const std::string& path, std::string_view kind);

/// Throws an input error past `kMostColumns`. `place` starts the message.
void check_column_count(const std::string& place, std::size_t columns);

}  // namespace wearcast::io
