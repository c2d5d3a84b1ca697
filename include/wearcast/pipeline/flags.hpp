#pragma once

// Flags mark the predictions that should not be trusted. `predict`, `evaluate` and `stream` share these
// rules.

#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "wearcast/pipeline/result_columns.hpp"

namespace wearcast {

/// A tool's latest value of one sensor, and how many rows in a row have had it.
struct Repeats {
  double value = kMissing;
  std::int64_t rows = 0;

  void add(double next) {
    if (!is_missing(next)) *this = {next, next == value ? rows + 1 : 1};
  }
};

/// What a working sensor gives, by how it behaved in training.
struct SensorRule {
  std::string column;
  double least;
  double most;
  /// A value other than 0 that is closer to it is out of range too.
  double least_size;
  bool has_gaps;
  /// After so many equal values in a row it counts as stuck, or never if this is 0.
  std::int64_t stuck_after;
  // The texts of its flags.
  std::string out_of_range;
  std::string missing;
  std::string stuck;

  /// Calls `add(flag)`. `repeats` is the number of rows in a row that have had the value.
  template <class Add>
  void flag(double value, std::int64_t repeats, Add add) const {
    if (value < least || value > most || (value != 0 && std::abs(value) < least_size)) add(out_of_range);
    if (is_missing(value) && !has_gaps) add(missing);
    if (stuck_after > 0 && repeats >= stuck_after) add(stuck);
  }
};

std::vector<SensorRule> sensor_rules(const Pipeline& pipeline, const Extras& extras);

/// For a row with fewer earlier rows than the model looks back. It is given to any forecast, and otherwise to
/// a tool that was first seen in mid-life, since the model may take a short window for a new tool's.
inline constexpr const char* kShortWindow = "short_window";

using AddFlag = std::function<void(std::size_t row, const std::string& flag)>;

/// The flags that a row gets after those of its sensors. `ages` are by row, or empty if they are not known.
void flag_predictions(const Pipeline& pipeline, const Table& table, std::span<const double> ages,
                      std::span<const double> predictions, const AddFlag& add);

/// The flags of a whole table. They join it as columns, so that its rows can be filtered in between.
namespace table_flags {

/// Collective. Adds what depends on a tool's other rows. `problem` has the roles of this table's columns.
void prepare(const Communicator& comm, const Pipeline& pipeline, const Problem& problem, const Extras& extras,
             Table& table);
/// Collective. The column `flags`, with each row's joined by semicolons.
Column finish(const Communicator& comm, const Pipeline& pipeline, const Table& table,
              std::span<const double> predictions);

struct Counts {
  std::int64_t rows = 0;
  /// The rows that have each flag, the commonest first.
  std::vector<std::pair<std::string, std::int64_t>> by_flag;

  /// A sentence for the user, or nothing.
  std::string warning(Task task) const;
};

/// Collective.
Counts count(const Communicator& comm, const Column& flags, const RowMask& rows);

}  // namespace table_flags

/// Collective. Throws an input error if a column that the model uses is empty or far from its training values
/// in all rows, or very far in all rows of one file. That is a fault of the file rather than of a tool.
void check_inputs(const Communicator& comm, const Pipeline& pipeline, const Problem& problem,
                  const Table& table);

}  // namespace wearcast
