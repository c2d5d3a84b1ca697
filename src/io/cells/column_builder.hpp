#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "cells/levels.hpp"
#include "cells/time_cells.hpp"
#include "wearcast/io/gaps.hpp"
#include "wearcast/io/read.hpp"

namespace wearcast::io {

/// Fills one column of a share, and finds out whether it is numbers, times or text.
class ColumnBuilder {
 public:
  ColumnBuilder(const ColumnRequest& request, std::size_t rows, const GapMarks& gaps, DateRules dates);

  // These say when numbers must come as text, through `set_cell`: all, those of text files, or such as 007.
  bool reads_text() const { return kind_ == ColumnKind::text || kind_ == ColumnKind::identifier; }
  bool keeps_spellings() const { return keep_.spellings; }
  bool keeps_leading_zeros() const { return keep_.leading_zeros; }

  /// A number is then an error, whose message should show the cell as it is written.
  bool reads_times() const { return kind_ == ColumnKind::time; }

  void start_file(std::size_t file) {
    file_ = file;
    levels_.start_file();
  }
  void set_number(std::size_t row, double finite_value) {
    if (checks_numbers_) [[unlikely]]
      return set_checked_number(row, finite_value);
    column_.values[row] = finite_value;
    ++counts_[kNumbers];
  }
  // Unless it `checks_numbers`, a reader may write finite numbers to the `values` itself, and count them
  // afterwards.
  bool checks_numbers() const { return checks_numbers_; }
  double* values() { return column_.values.data(); }
  void count_numbers(std::size_t count) { counts_[kNumbers] += static_cast<std::int64_t>(count); }

  void set_cell(std::size_t row, std::string_view text, Notation notation = {});
  /// `fill` writes numbers straight into the column. NaN is a missing value.
  void set_numbers(RowRange rows, bool are_integers, const std::function<void(std::span<double>)>& fill);
  void set_time(std::size_t row, double seconds, Clock clock);
  void set_infinite(std::size_t row, double infinity);

  /// Collective, after all rows are set. Returns true if this rank read some cells as another kind, and so
  /// has to set its rows again.
  bool decide_kind(const Communicator& comm, std::size_t files);
  Fault fault() const;
  /// Whether the column is text only to keep its digits.
  bool is_spelled_numbers() const { return is_spelled_numbers_; }
  const TimeCells& times() const { return times_; }
  void forget_spellings() { spellings_ = {}; }
  /// Call it before `finish`. `has_zone` says that local times will be converted.
  Spellings take_spellings(bool has_zone);
  /// Collective.
  Column finish(const Communicator& comm) &&;

 private:
  /// The first four add up to the filled cells. Truth words count as words too, and the last three as
  /// numbers.
  enum Count {
    kNumbers,
    kWords,
    kTimes,
    kPlaceholders,
    kTruthWords,
    kTruths,
    kMalformed,
    kDigitRuns,
    kCounts
  };
  using Counts = std::array<std::int64_t, kCounts>;

  void set_checked_number(std::size_t row, double value);
  /// Counts a cell of a column that is not known to be text, and returns its value.
  double take(std::size_t row, std::string_view text, Notation notation);
  void keep_spelling(std::size_t row, std::string_view text, Notation notation);
  void note_non_number(std::size_t row, std::string_view text, CellType flaw, Notation notation);
  /// Collective.
  bool has_one_truth_pair(const Communicator& comm) const;
  bool any_value(const Communicator& comm, bool (*holds)(double)) const;
  bool confirm_numbers(const Communicator& comm, const Counts& totals, bool was_inferred);

  ColumnKind kind_;
  KeepAsText keep_;
  CellConverter cells_;
  Column column_;
  Levels levels_;
  TimeCells times_;
  std::size_t file_ = 0;
  /// Set if a number could mark a gap, or be an error among times.
  bool checks_numbers_;
  bool may_join_spellings_;
  Spellings spellings_;
  /// 1 for each word of `kTruthPairs` that occurs.
  std::array<std::int64_t, 2 * kTruthPairs.size()> truth_words_{};
  bool is_spelled_numbers_ = false;
  Counts counts_{};

  Fault fault_;
  Fault first_non_number_;
  FirstCell first_non_time_;
  FirstCell first_truth_;
};

}  // namespace wearcast::io
