#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "wearcast/core/buffer.hpp"
#include "wearcast/core/timestamps.hpp"
#include "wearcast/table/share.hpp"

namespace wearcast {

inline constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();
inline bool is_missing(double value) { return std::isnan(value); }

struct Column {
  std::string name;
  /// One per row of the share: a finite number, the position of the text in `levels`, or `kMissing`.
  Buffer<double> values;
  bool is_text = false;
  /// The distinct texts of all ranks' rows in byte order, the same on every rank.
  std::vector<std::string> levels;
  /// Set for timestamps, whose values are seconds.
  TimeFormat time;

  /// One of `values` as users write it; empty if it is missing.
  std::string spell(double value) const;
  /// A copy of the column with other rows.
  Column with(Buffer<double> other_values) const {
    return {name, std::move(other_values), is_text, levels, time};
  }
};

/// Replaces each position in a list of levels by that level's value. Missing ones stay missing.
void recode(std::span<double> codes, std::span<const double> by_level);

/// Collective. Replaces this rank's own `levels` of a text column, in any order, by the shared ones.
void share_levels(const Communicator& comm, Column& column);

struct SourceFile {
  std::string path;
  std::int64_t first_row = 0;
};

/// Row `row` stands on line `line` of a text file, and the rows up to the next anchor on the lines that
/// follow.
struct LineAnchor {
  std::int64_t row = 0;
  std::int64_t line = 0;
};

/// One rank's share of the concatenated input.
struct Table {
  Share share;
  std::vector<Column> columns;
  /// Every input file, in order, on every rank.
  std::vector<SourceFile> files;
  /// Locates this share's rows from text files, in order.
  std::vector<LineAnchor> lines;
  /// Takes the place of `lines` in a table of only some of the input's rows: the `place_of` each.
  std::optional<Buffer<double>> places;
  /// Where `find` last saw the names of a wide table. It checks each before use, so `columns` may change
  /// freely. Two threads must not search one table at once.
  mutable std::unordered_map<std::string, std::size_t> known_positions;

  std::vector<std::string> names() const;
  /// Matches as `find_name` does. Null if there is none.
  const Column* find(std::string_view name) const;
  /// Throws an input error that suggests a similar name.
  const Column& column(std::string_view name) const;

  /// The position in `files` of a row of this share.
  std::size_t file_of(std::size_t row) const;
  /// The line of a row of this share or, in a file without lines, minus its number there.
  std::int64_t place_of(std::size_t row) const;

  /// "machine3.csv, line 5121" or "machine3.h5, row 5120", for a row of this share.
  std::string locate(std::size_t row) const;
};

/// The rows of `wanted`, fetched from the ranks that hold them. Ranks may want the same rows.
/// The copy does not know line numbers.
Table fetch_share(const Communicator& comm, const Table& table, const Share& wanted);

}  // namespace wearcast
