// What the columns of a log of names and values are for.
#pragma once

#include <string>
#include <vector>

#include "combine/stage.hpp"

namespace wearcast::io {

struct LogLayout {
  /// The log's lines, without columns.
  Table lines;
  /// Each line's name, and the column that has its value.
  Column names;
  std::string value_column;
  /// Each line's time, in UTC if its zone is known.
  Buffer<double> times;
  bool time_has_no_date = false;
  /// These tell machines apart, so that none takes another's values.
  std::vector<Column> keys;
  /// Whether a value holds beyond the end of its file.
  bool spans_files = false;
  /// The columns that stay beside the new ones.
  std::vector<std::string> kept;
  /// Says how the columns were taken.
  std::string description;
};

/// Collective. `given` is `ReadOptions::pivot`. `own_columns` are those that the files themselves have.
LogLayout read_log_layout(const Stage& log, const std::vector<std::string>& given,
                          const std::vector<std::string>& own_columns);

/// Collective. The value that follows this rank's last, or missing.
double value_after(const Communicator& comm, std::span<const double> values);

}  // namespace wearcast::io
