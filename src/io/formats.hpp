// What a file format has to provide. The table of formats is in formats.cpp.
#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "cells/column_builder.hpp"
#include "source.hpp"
#include "wearcast/io/files.hpp"

namespace wearcast::io {

struct Sample;

/// A file whose format is not known yet.
struct FileStart {
  const std::string& path;
  const ReadOptions& options;
  bool gzip = false;
  /// The first 8 kB, unpacked.
  std::string bytes;
  /// Set by `text_sample`.
  std::shared_ptr<const Sample> sample;
};

struct WantedColumn {
  /// Among the source's names.
  std::size_t position;
  ColumnBuilder* builder;
};

/// The rows of one source that lie in this rank's share.
struct RowRequest {
  const Source& source;

  /// Counted from the start of the source.
  std::int64_t first = 0;
  /// The same rows as the builders count them.
  RowRange in_share;
  std::vector<WantedColumn> columns;
};

/// What a format of lines reports beside the cells.
struct RowNotes {
  /// Their rows are counted from the start of the source.
  std::vector<LineAnchor> anchors;
  /// The first malformed line.
  Fault fault;

  /// Call it for each row in turn.
  void add_row(std::int64_t row, std::int64_t line) {
    if (anchors.empty() || line - anchors.back().line != row - anchors.back().row)
      anchors.push_back({row, line});
  }
};

struct RowCount {
  std::int64_t rows = 0;
  // As in `RowIndex`.
  std::int64_t open_line = 0;
  std::string remark;
};

struct TableOutput {
  const Table& table;
  /// For messages.
  std::string path;
  /// Null except on rank 0.
  PendingFile* file;
  std::span<const std::string> spelled_numbers;
  const std::string& extraction;
};

/// The functions throw input errors for bad files. Only those that take a communicator are collective.
struct Format {
  /// As in "a.npy is a NumPy array".
  std::string_view name;
  /// Of the files that are read from a folder, as in ".h5, .hdf5".
  std::string_view extensions;
  /// Such files often lie beside their export. A folder stands for the formats with the lowest number in it.
  int folder_priority = 0;
  /// Whether it cannot be read from inside gzip.
  bool needs_seeking = false;
  /// Whether its library allows only one thread at a time.
  bool needs_lock = false;
  /// Set if this build lacks the format's library: the end of a message that says how to get it.
  std::string_view unavailable;
  bool (*recognizes)(FileStart&) = nullptr;
  /// Finds the names of the columns, and the number of rows unless `has_lines` or `count_rows` does.
  Source (*inspect)(FileStart&) = nullptr;
  /// Optional. For a file that only a pass from its start can count. `index_rows` calls it.
  RowCount (*count_rows)(const Source&) = nullptr;
  /// Optional. Adds the names that depend on all files of this format.
  void (*complete_names)(const Communicator&, std::span<Source>, const ReadOptions&, SavedReading&) = nullptr;
  /// Sets every row of every wanted column.
  RowNotes (*read)(const RowRequest&) = nullptr;
  /// Whether rows are lines of text, which `index_rows` counts.
  bool has_lines = false;
  /// Whether the lines have a separator and quotes, as the source's `Dialect` describes.
  bool is_delimited = false;

  /// Empty if it cannot be written.
  std::string_view output_extensions;
  void (*write)(const Communicator&, const TableOutput&) = nullptr;
  /// Whether a file holds the record of its extraction, which otherwise lies beside it.
  bool holds_record = false;
};

/// In the order in which they are tried on a file.
std::span<const Format> formats();

/// To hold around calls of the format's functions.
std::unique_lock<std::mutex> lock_of(const Format& format);

/// Throws an input error if the format is `unavailable`.
void check_available(const Format& format, const std::string& path);

/// Null if no format has the path's extension in that list.
const Format* format_by_extension(const std::filesystem::path& path, std::string_view Format::*list);
/// With its dot, in lower case.
std::string extension_of(const std::filesystem::path& path);
/// ".csv, .tsv or .h5": the first `most_each` in that list of each format.
std::string list_extensions(std::string_view Format::*list, std::size_t most_each = SIZE_MAX);

}  // namespace wearcast::io
