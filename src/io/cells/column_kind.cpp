// Deciding from all ranks' cells what a column is.

#include <algorithm>
#include <bit>
#include <utility>

#include "cells/column_builder.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::io {
namespace {

bool is_no_flag(double value) { return value != 0 && value != 1; }
bool is_no_digit_run(double value) { return value < 0 || value != std::floor(value); }

}  // namespace

bool ColumnBuilder::decide_kind(const Communicator& comm, std::size_t files) {
  Counts totals = counts_;
  comm.sum(totals);
  const bool was_inferred = kind_ == ColumnKind::inferred;
  may_join_spellings_ = may_join_spellings_ && files > 1;
  // Strings may still be timestamps, or words for true and false.
  if (was_inferred && keep_.numbers && totals[kNumbers] > totals[kTruths] &&
      totals[kTimes] <= totals[kNumbers]) {
    kind_ = ColumnKind::text;
    return true;
  }
  const bool has_truth_words_alone = totals[kTruthWords] > 0 && totals[kTruthWords] == totals[kWords] &&
                                     totals[kTimes] + totals[kMalformed] == 0;
  if ((was_inferred || kind_ == ColumnKind::number) && has_truth_words_alone && has_one_truth_pair(comm) &&
      !any_value(comm, is_no_flag)) {
    kind_ = ColumnKind::number;
    first_non_number_ = {};
    return false;
  }
  if (was_inferred) {
    kind_ = totals[kNumbers] >= std::max(totals[kWords], totals[kTimes]) ? ColumnKind::number
            : totals[kTimes] >= totals[kWords]                           ? ColumnKind::time
                                                                         : ColumnKind::text;
  }
  if (kind_ == ColumnKind::number) return confirm_numbers(comm, totals, was_inferred);
  if (reads_text())
    return counts_[kNumbers] + counts_[kTimes] + counts_[kPlaceholders] + counts_[kTruthWords] > 0;
  // Numbers were not checked, so another pass must find the first of them.
  const bool has_unnoted_numbers = was_inferred && counts_[kNumbers] > 0;
  checks_numbers_ = true;
  return times_.decide_orders(comm, files) || has_unnoted_numbers;
}

bool ColumnBuilder::confirm_numbers(const Communicator& comm, const Counts& totals, bool was_inferred) {
  if (totals[kWords] + totals[kTimes] > 0) return false;
  // TRUE goes with 0 and 1. Among measurements it is a stray word.
  if (totals[kTruths] > 0 && !keep_.spellings && any_value(comm, is_no_flag))
    fault_.merge(first_truth_.fault(column_.name,
                                    message("is not a number. Correct it, or name it with [[missing]]")));
  is_spelled_numbers_ = was_inferred && totals[kDigitRuns] > 0 && totals[kTruths] + totals[kMalformed] == 0 &&
                        !any_value(comm, is_no_digit_run);
  if (is_spelled_numbers_) kind_ = ColumnKind::text;
  return is_spelled_numbers_;
}

bool ColumnBuilder::has_one_truth_pair(const Communicator& comm) const {
  auto seen = truth_words_;
  comm.max(seen);
  unsigned pairs = 0;
  bool has_lone_letter = false;
  for (std::size_t pair = 0; pair < kTruthPairs.size(); ++pair) {
    const std::int64_t words = seen[2 * pair] + seen[2 * pair + 1];
    pairs |= words > 0 ? 1U << pair : 0;
    has_lone_letter = has_lone_letter || (words == 1 && kTruthPairs[pair][0].size() == 1);
  }
  // Y may be an axis, and N, T and F may be three grades.
  return std::has_single_bit(pairs) && !(has_lone_letter && kind_ == ColumnKind::inferred);
}

bool ColumnBuilder::any_value(const Communicator& comm, bool (*holds)(double)) const {
  return comm.sum(std::ranges::count_if(
             column_.values, [&](double value) { return !is_missing(value) && holds(value); })) > 0;
}

Fault ColumnBuilder::fault() const {
  Fault fault = fault_;
  if (reads_text()) {
    fault.merge(levels_.first_invalid().fault(column_.name, complaint_about_encoding()));
  } else if (kind_ == ColumnKind::number) {
    fault.merge(first_non_number_);
  } else if (keep_.spellings) {
    fault.merge(times_.mismatch(column_.name));
  } else {
    fault.merge(first_non_time_.fault(column_.name, complaint_about_time()));
    fault.merge(times_.fault(column_.name));
  }
  return fault;
}

Spellings ColumnBuilder::take_spellings(bool has_zone) {
  for (std::size_t row = 0; row < column_.values.size() && !reads_text(); ++row) {
    const std::optional<std::string_view> text = spellings_.at(row);
    const std::optional<Timestamp> stamp =
        text && kind_ == ColumnKind::time ? parse_timestamp(*text) : std::nullopt;
    const bool needs_rules =
        stamp && (depends_on_order(*stamp) || (has_zone && stamp->clock == Clock::local));
    if (needs_rules && !is_missing(column_.values[row])) {
      spellings_.erase(row);
    } else if (text && kind_ == ColumnKind::time && !stamp) {
      // A stray word or number is no time.
      column_.values[row] = kMissing;
    }
  }
  return std::move(spellings_);
}

Column ColumnBuilder::finish(const Communicator& comm) && {
  if (kind_ == ColumnKind::time) {
    std::array<std::int64_t, 1> digits{TimeFormat::kDateOnly};
    for (const double value : column_.values) {
      if (!is_missing(value)) digits[0] = std::max<std::int64_t>(digits[0], digits_needed(value));
    }
    comm.max(digits);
    column_.time = {times_.clock(), static_cast<int>(digits[0])};
  }
  column_.is_text = reads_text();
  if (!column_.is_text) return std::move(column_);
  const auto too_many = [&] {
    return input_error("The column \"{}\" has more than the limit of {}. Leave it out.", column_.name,
                       counted(kMostDistinctTexts, "distinct text"));
  };
  if (levels_.are_too_many(comm, cells_)) throw too_many();
  column_.levels = std::move(levels_).release();
  share_categories(comm, cells_, column_);
  if (may_join_spellings_) join_decimal_spellings(comm, column_);
  if (column_.levels.size() > kMostDistinctTexts) throw too_many();
  if (kind_ == ColumnKind::identifier) convert_identifiers(column_);
  return std::move(column_);
}

}  // namespace wearcast::io
