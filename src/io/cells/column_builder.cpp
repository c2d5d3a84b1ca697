// Setting a column's cells. column_kind.cpp then decides its kind.

#include "cells/column_builder.hpp"

#include <algorithm>
#include <bit>

namespace wearcast::io {
namespace {

bool has_digits_to_keep(std::string_view text, double value, KeepAsText keep) {
  return ((keep.long_digits && value >= kExactIntegers) || (keep.leading_zeros && has_leading_zero(text))) &&
         count_digits(text) == text.size();
}

/// Whether a number is written as its value would be, like 12.5 and unlike 12.50, 012.5 or 1.25e1.
bool is_shortest_number(std::string_view text, Decimal decimal) {
  // A double keeps 15 digits, and below 0.0001 it is written with an exponent.
  constexpr std::size_t kMostDigits = 15;
  if (text == "-0") return false;
  if (text.starts_with('-')) text.remove_prefix(1);
  const auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
  const auto mark = std::ranges::find_if_not(text, is_digit);
  if (mark == text.begin() || text.size() > kMostDigits || has_leading_zero(text)) return false;
  if (mark == text.end()) return true;
  const std::string_view fraction(mark + 1, text.end());
  return *mark == (decimal == Decimal::comma ? ',' : '.') && !fraction.empty() && fraction.back() != '0' &&
         std::ranges::all_of(fraction, is_digit) && !(text[0] == '0' && fraction.starts_with("0000"));
}

/// Whether all are finite, and smaller in size than `kExactIntegers`. Sizes are in the order of their bits,
/// and compilers vectorise the loop only in that form.
bool are_ordinary(std::span<const double> values) {
  constexpr std::uint64_t kSign = std::uint64_t{1} << 63;
  constexpr std::uint64_t kLargest = std::bit_cast<std::uint64_t>(kExactIntegers) - 1;
  std::uint64_t borrows = 0;
  for (const double value : values) borrows |= kLargest - (std::bit_cast<std::uint64_t>(value) & ~kSign);
  return (borrows & kSign) == 0;
}

}  // namespace

ColumnBuilder::ColumnBuilder(const ColumnRequest& request, std::size_t rows, const GapMarks& gaps,
                             DateRules dates)
    : kind_(request.kind),
      keep_(request.keep),
      cells_(request, gaps, dates),
      column_{.name = request.name, .values = Buffer<double>(rows)},
      times_(dates),
      checks_numbers_(gaps.has_numbers() || kind_ == ColumnKind::time),
      may_join_spellings_(kind_ == ColumnKind::inferred && request.known_texts.empty() && !keep_.spellings) {}

void ColumnBuilder::set_checked_number(std::size_t row, double value) {
  column_.values[row] = cells_.number(value);
  if (is_missing(column_.values[row])) return;
  ++counts_[kNumbers];
  if (kind_ == ColumnKind::time && row < first_non_time_.row)
    first_non_time_.note(row, fmt::format("{}", value));
}

void ColumnBuilder::set_cell(std::size_t row, std::string_view text, Notation notation) {
  double& value = column_.values[row];
  if (keep_.spellings) [[unlikely]] {
    if (double number = 0; !reads_text() && kind_ != ColumnKind::time &&
                           is_shortest_number(text, notation.decimal) &&
                           cells_.take_plain_number(text, notation, number)) {
      value = number;
      counts_[kNumbers] += is_missing(number) ? 0 : 1;
      return;
    }
    keep_spelling(row, text, notation);
  }
  if (const std::optional<double> level = levels_.find_in_file(text)) {
    ++counts_[kWords];
    value = *level;
  } else if (reads_text()) {
    value = cells_.is_gap(text, notation) ? kMissing : levels_.position_of(row, text);
  } else {
    value = take(row, text, notation);
  }
}

double ColumnBuilder::take(std::size_t row, std::string_view text, Notation notation) {
  using enum CellValue::Type;
  const CellValue cell = cells_.value(text, notation, counts_[kTimes] > 0);
  if (cell.type == gap) return kMissing;
  if (cell.type == placeholder) {
    ++counts_[kPlaceholders];
    return kMissing;
  }
  if (cell.type != number && cell.type != truth) note_non_number(row, text, cell.flaw, notation);
  if (cell.type == time) {
    ++counts_[kTimes];
    return times_.take(file_, row, text, cell.stamp);
  }
  if (cell.type != number || kind_ == ColumnKind::time) first_non_time_.note(row, text);
  ++counts_[cell.type == word || cell.type == truth_word ? kWords : kNumbers];
  if (cell.type == word) return levels_.position_of(row, text);
  if (cell.type == number) {
    counts_[kDigitRuns] += has_digits_to_keep(text, cell.number, keep_) ? 1 : 0;
  } else if (cell.type == truth) {
    ++counts_[kTruths];
    first_truth_.note(row, text);
  } else if (cell.type == truth_word) {
    ++counts_[kTruthWords];
    truth_words_[2 * cell.pair + (cell.number == 1 ? 1 : 0)] = 1;
  } else {
    ++counts_[kMalformed];
  }
  return cell.number;
}

void ColumnBuilder::keep_spelling(std::size_t row, std::string_view text, Notation notation) {
  if (double number = 0;
      notation.decimal == Decimal::point && cells_.take_plain_number(text, notation, number))
    return spellings_.set(row, is_missing(number) ? "" : text);
  // The usual spellings of a gap are categories to some models.
  if (cells_.is_gap(text, notation) && !spells_missing(text)) return spellings_.set(row, "");
  // A model may take numbers from a column that is mostly words, and 1,500 means nothing without its file.
  const bool may_be_number = reads_text() ? kind_ == ColumnKind::text && has_ambiguous_mark(text)
                                          : text.find(':') == std::string_view::npos;
  if (may_be_number && parse_cell(text, notation.decimal, notation.grouped).type == CellType::number)
    return spellings_.set(row, plain_spelling(text, notation.decimal));
  spellings_.set(row, text);
}

void ColumnBuilder::note_non_number(std::size_t row, std::string_view text, CellType flaw,
                                    Notation notation) {
  // The user of the spellings may take a word as a gap, but cannot know this file's decimal mark.
  if (row >= first_non_number_.row || (keep_.spellings && flaw != CellType::formatted_number)) return;
  first_non_number_ =
      FirstCell{row, in_quotes(text)}.fault(column_.name, complaint_about(text, flaw, notation.decimal));
}

void ColumnBuilder::set_numbers(RowRange rows, bool are_integers,
                                const std::function<void(std::span<double>)>& fill) {
  const auto values = std::span(column_.values).subspan(rows.first, rows.count);
  fill(values);
  if (!checks_numbers_ && are_ordinary(values)) {
    counts_[kNumbers] += std::ssize(values);
    return;
  }
  for (std::size_t row = 0; row < values.size(); ++row) {
    const double value = values[row];
    if (std::isfinite(value)) {
      counts_[kDigitRuns] +=
          are_integers && keep_.long_digits && value >= kExactIntegers && !is_missing(cells_.number(value))
              ? 1
              : 0;
      set_number(rows.first + row, value);
    } else if (is_missing(value)) {
      // NaNs differ in their bits, which would show in the files we write.
      values[row] = kMissing;
    } else {
      set_infinite(rows.first + row, value);
    }
  }
}

void ColumnBuilder::set_time(std::size_t row, double seconds, Clock clock) {
  const bool is_first = row < first_non_number_.row || counts_[kTimes] == 0;
  const std::string text =
      reads_text() || is_first ? spell_time(seconds, {clock, digits_needed(seconds)}) : "";
  if (reads_text()) return set_cell(row, text);
  note_non_number(row, text, CellType::word, {});
  ++counts_[kTimes];
  column_.values[row] = times_.take(file_, row, text, {clock, {seconds, seconds, seconds}});
}

void ColumnBuilder::set_infinite(std::size_t row, double infinity) {
  column_.values[row] = kMissing;
  if (is_missing(cells_.number(infinity)) || row >= fault_.row) return;
  fault_ = FirstCell{row, in_quotes(infinity < 0 ? "-inf" : "inf")}.fault(
      column_.name, complaint_about("", CellType::infinite, {}));
}

}  // namespace wearcast::io
