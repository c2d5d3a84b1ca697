#pragma once

#include <optional>
#include <string>
#include <vector>

#include "wearcast/extraction/options.hpp"
#include "wearcast/io/read.hpp"

namespace wearcast::extraction {

/// The columns that are read from every raw file, and their roles as positions among those.
struct RawColumns {
  std::vector<ColumnRequest> requests;
  /// By request, as in the first file.
  std::vector<TimeFormat> time_formats;
  std::vector<std::string> units;
  /// The names of all of that file's columns.
  std::vector<std::string> all_names;

  std::vector<std::size_t> by;
  std::vector<std::size_t> signals;
  std::optional<std::size_t> time;
  /// Copied to the table. The first `kept` were asked for, and the rows decide whether the others stay.
  std::vector<std::size_t> copied;
  std::size_t kept = 0;
  /// Those of the copied columns that name the machine or the tool, so that no cut may have two values.
  std::vector<std::size_t> tools;
  /// The names of the columns that only count the rows. They are not read.
  std::vector<std::string> row_numbers;
  /// Whether the signals were guessed, so that some may turn out to be settings.
  bool are_signals_guessed = false;

  const std::string& name(std::size_t position) const { return requests[position].name; }
  bool is_text(std::size_t position) const { return requests[position].kind == ColumnKind::text; }
  std::optional<std::size_t> find(const std::string& wanted) const;
};

/// Collective. Goes by the start of one file. If the options `are_saved`, nothing is guessed, and columns to
/// keep may be absent.
RawColumns choose_columns(const DataFiles& file, const ExtractOptions& options, bool are_saved);

/// Throws an input error if the file gives a signal another unit than `columns` has.
void check_units(const DataFiles& file, const RawColumns& columns);

}  // namespace wearcast::extraction
