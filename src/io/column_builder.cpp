// Taking a column's cells. What the column is comes afterwards, in column_kind.cpp.

#include "io/column_builder.hpp"

#include <algorithm>

namespace wearcast::io {
namespace {

std::string_view complaint_about(std::string_view text, CellType type, Decimal decimal) {
  if (type == CellType::infinite) return "is infinite or too large. Correct it, or name it with --missing";
  if (type == CellType::word || type == CellType::quantity)
    return "is not a number. Correct it, name it with --missing if it marks a gap, or name the column with "
           "--text";
  if (has_ambiguous_mark(text))
    return "could have a thousands separator or a decimal mark. Add --decimal point or --decimal comma";
  return decimal == Decimal::comma ? "is not a plain number with a decimal comma, like the others in this "
                                     "file. Remove symbols, give "
                                     "--decimal, or name the column with --text"
                                   : "is not a plain number with a decimal point. Remove symbols, give "
                                     "--decimal, or name the column "
                                     "with --text";
}

bool has_digits_to_keep(std::string_view text, double value, KeepAsText keep) {
  return ((keep.long_digits && value >= kExactIntegers) || (keep.leading_zeros && has_leading_zero(text))) &&
         count_digits(text) == text.size();
}

}  // namespace

ColumnBuilder::ColumnBuilder(const ColumnRequest& request, std::size_t rows, const GapMarks& gaps,
                             std::optional<DateOrder> date_order)
    : kind_(request.kind),
      keep_(request.keep),
      gaps_(&gaps),
      column_{.name = request.name, .values = Buffer<double>(rows)},
      times_(date_order),
      is_watchful_(gaps.has_numbers() || kind_ == ColumnKind::time) {}

void ColumnBuilder::set_watched_number(std::size_t row, double value) {
  column_.values[row] = gaps_->marks(value) ? kMissing : value;
  if (is_missing(column_.values[row])) return;
  ++counts_[kNumbers];
  if (kind_ == ColumnKind::time && row < first_non_time_.row)
    first_non_time_.note(row, fmt::format("{}", value));
}

void ColumnBuilder::set_cell(std::size_t row, std::string_view text, Notation notation) {
  double& value = column_.values[row];
  if (levels_.repeats(text)) {
    ++counts_[kWords];
    value = levels_.last();
    return;
  }
  value = kMissing;
  if (gaps_->marks(text)) return;
  if (reads_text()) {
    value = text_value(row, text, notation);
    return;
  }
  if (const auto stamp = follows_time_ ? parse_timestamp(text) : std::nullopt) {
    ++counts_[kTimes];
    value = times_.take(file_, row, text, *stamp);
    return;
  }
  const Cell cell = parse_cell(text, notation.decimal, notation.grouped);
  switch (cell.type) {
    case CellType::number:
      counts_[kDigitRuns] += has_digits_to_keep(text, cell.value, keep_) ? 1 : 0;
      return set_number(row, cell.value);
    case CellType::truth:
      ++counts_[kTruths];
      first_truth_.note(row, text);
      return set_number(row, cell.value);
    case CellType::missing:
    case CellType::placeholder:
      if (!gaps_->has_usual()) break;
      ++counts_[kPlaceholders];
      return;
    case CellType::infinite:
    case CellType::formatted_number:
    case CellType::quantity:
      if (cell.type == CellType::infinite && gaps_->marks(cell.value)) return;
      ++counts_[kNumbers];
      ++counts_[kMalformed];
      first_non_time_.note(row, text);
      return note_non_number(row, text, cell.type, notation);
    case CellType::word:
      break;
  }
  value = word_value(row, text, notation);
}

double ColumnBuilder::text_value(std::size_t row, std::string_view text, Notation notation) {
  // The level 0,5 of one file is the 0.5 of another.
  const std::size_t comma = notation.decimal == Decimal::comma ? text.find(',') : std::string_view::npos;
  if (comma == std::string_view::npos || text.find('.') != std::string_view::npos ||
      parse_cell(text, Decimal::comma).type != CellType::number)
    return levels_.position_of(row, text);
  return levels_.position_of(row, std::string(text).replace(comma, 1, 1, '.'));
}

double ColumnBuilder::word_value(std::size_t row, std::string_view text, Notation notation) {
  note_non_number(row, text, CellType::word, notation);
  const bool is_inferred = kind_ == ColumnKind::inferred;
  if (const auto stamp = is_inferred && keep_.timestamps ? std::nullopt : parse_timestamp(text)) {
    follows_time_ = true;
    ++counts_[kTimes];
    return times_.take(file_, row, text, *stamp);
  }
  ++counts_[kWords];
  first_non_time_.note(row, text);
  const auto word = is_inferred && keep_.yes_and_no ? std::nullopt : find_truth_word(text);
  if (!word) return levels_.position_of(row, text);
  ++counts_[kTruthWords];
  truth_words_[2 * word->pair + (word->value == 1 ? 1 : 0)] = 1;
  return word->value;
}

void ColumnBuilder::note_non_number(std::size_t row, std::string_view text, CellType type,
                                    Notation notation) {
  if (row >= first_non_number_.row) return;
  first_non_number_ =
      FirstCell{row, in_quotes(text)}.fault(column_.name, complaint_about(text, type, notation.decimal));
}

void ColumnBuilder::set_numbers(RowRange rows, bool are_integers,
                                const std::function<void(std::span<double>)>& fill) {
  const auto values = std::span(column_.values).subspan(rows.first, rows.count);
  fill(values);
  const auto is_ordinary = [](double value) { return std::abs(value) < kExactIntegers; };
  if (!is_watchful_ && std::ranges::all_of(values, is_ordinary)) {
    counts_[kNumbers] += std::ssize(values);
    return;
  }
  for (std::size_t row = 0; row < values.size(); ++row) {
    const double value = values[row];
    if (std::isfinite(value)) {
      counts_[kDigitRuns] +=
          are_integers && keep_.long_digits && value >= kExactIntegers && !gaps_->marks(value) ? 1 : 0;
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
  if (gaps_->marks(infinity) || row >= fault_.row) return;
  fault_ = FirstCell{row, in_quotes(infinity < 0 ? "-inf" : "inf")}.fault(
      column_.name, complaint_about("", CellType::infinite, {}));
}

}  // namespace wearcast::io
