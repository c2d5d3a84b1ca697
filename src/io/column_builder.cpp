#include "io/column_builder.hpp"

#include "wearcast/core/format.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace wearcast::io {
namespace {

constexpr std::string_view kInfinite = "is infinite or too large. Leave the value out, or correct it";

std::string_view complaint_about(std::string_view text, CellType type, Decimal decimal) {
  if (type == CellType::infinite) return kInfinite;
  if (type == CellType::word || type == CellType::quantity) return "is not a number";
  if (has_ambiguous_mark(text)) {
    return "could have a thousands separator or a decimal mark. Save the file with decimal points, commas "
           "between cells and no thousands separators";
  }
  return decimal == Decimal::comma
             ? "is not a plain number with a decimal comma, like the others in this file. Remove thousands "
               "separators and symbols"
             : "is not a plain number. Use a decimal point, and no thousands separators or symbols";
}

/// Makes a column of identifiers numeric if each number is spelled as it was written, but for a final ".0".
/// pandas adds that to the whole numbers of any file that has a gap, so 3 and 3.0 are the same tool.
void convert_identifiers(Column& column) {
  const Column numeric;
  std::vector<double> numbers;
  for (const std::string& level : column.levels) {
    const Cell cell = parse_cell(level, Decimal::point);
    const std::string spelling = numeric.spell(cell.value);
    if (cell.type != CellType::number || (level != spelling && level != spelling + ".0")) return;
    numbers.push_back(cell.value);
  }
  for (double& value : column.values) {
    if (!is_missing(value)) value = numbers[static_cast<std::size_t>(value)];
  }
  column.levels.clear();
  column.is_text = false;
}

}  // namespace

ColumnBuilder::ColumnBuilder(const ColumnRequest& request, std::size_t rows)
    : kind_(request.kind), column_{.name = request.name, .values = Buffer<double>(rows)} {}

void ColumnBuilder::set_cell(std::size_t row, std::string_view text, Decimal decimal) {
  double& value = column_.values[row];
  if (reads_text()) {
    value = spells_missing(text) ? kMissing : level_of(row, text);
    return;
  }
  // A run of one word, such as a tool's name, is parsed once.
  const bool repeats = !column_.levels.empty() && text == column_.levels[last_level_];
  const Cell cell = repeats ? Cell{CellType::word} : parse_cell(text, decimal);
  value = cell.value;
  switch (cell.type) {
    case CellType::missing:
      break;
    case CellType::number:
      ++numbers_;
      break;
    case CellType::placeholder:
      ++placeholders_;
      break;
    case CellType::truth:
      ++numbers_;
      ++truths_;
      note(first_truth_, row, text, "is not a number");
      break;
    case CellType::infinite:
    case CellType::formatted_number:
    case CellType::quantity:
      ++numbers_;
      note(first_non_number_, row, text, complaint_about(text, cell.type, decimal));
      break;
    case CellType::word:
      ++words_;
      note(first_non_number_, row, text, complaint_about(text, cell.type, decimal));
      value = level_of(row, text);
      break;
  }
}

void ColumnBuilder::set_numbers(RowRange rows, const std::function<void(std::span<double>)>& fill) {
  const auto values = std::span(column_.values).subspan(rows.first, rows.count);
  fill(values);
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (std::isfinite(values[row])) [[likely]] {
      ++numbers_;
      continue;
    }
    if (!is_missing(values[row])) refuse_infinity(rows.first + row);
    // NaNs differ in their bits, which would show in the files we write.
    values[row] = kMissing;
  }
}

void ColumnBuilder::refuse_infinity(std::size_t row) { note(fault_, row, "inf", kInfinite); }

bool ColumnBuilder::settle(const Communicator& comm) {
  std::array totals{numbers_, words_, truths_};
  comm.sum(totals);
  const auto [numbers, words, truths] = totals;
  if (kind_ == ColumnKind::inferred) kind_ = words > numbers ? ColumnKind::text : ColumnKind::number;
  if (reads_text()) {
    fault_.merge(first_invalid_text_);
    return numbers_ + placeholders_ > 0;
  }
  fault_.merge(first_non_number_);
  // TRUE goes with 0 and 1. Among measurements it is a stray word.
  if (truths > 0 && words == 0) {
    const std::int64_t others = std::ranges::count_if(
        column_.values, [](double value) { return value != 0 && value != 1 && !is_missing(value); });
    if (comm.sum(others) > 0) fault_.merge(first_truth_);
  }
  return false;
}

Column ColumnBuilder::finish(const Communicator& comm) && {
  column_.is_text = reads_text();
  if (column_.is_text) share_levels(comm, column_);
  if (kind_ == ColumnKind::identifier) convert_identifiers(column_);
  return std::move(column_);
}

double ColumnBuilder::level_of(std::size_t row, std::string_view text) {
  if (column_.levels.empty() || text != column_.levels[last_level_]) {
    auto found = level_positions_.find(text);
    if (found == level_positions_.end()) {
      if (!is_valid_text(text)) note(first_invalid_text_, row, text, "is not UTF-8. Save the file as UTF-8");
      found = level_positions_.emplace(text, column_.levels.size()).first;
      column_.levels.emplace_back(text);
    }
    last_level_ = found->second;
  }
  return static_cast<double>(last_level_);
}

void ColumnBuilder::note(Fault& fault, std::size_t row, std::string_view text,
                         std::string_view complaint) const {
  if (row >= fault.row) return;
  fault = {row, fmt::format(", column \"{}\": {} {}.", column_.name, in_quotes(text), complaint)};
}

}  // namespace wearcast::io
