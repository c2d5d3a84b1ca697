
#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <map>
#include <set>

#include "dialect/dialect.hpp"

namespace wearcast::io {
namespace {

/// Fewer rows say too little of what is usual in a column.
constexpr std::size_t kLeastRows = 3;

std::string_view cell_at(const SampleLine& line, std::size_t column) {
  return column < line.cells.size() ? std::string_view(line.cells[column]) : std::string_view();
}

/// Missing unless the cell is a number. 1,500 and 1.500 count as 1.5, which will do for comparing lines.
double number_at(const SampleLine& line, std::size_t column) {
  const std::string_view text = cell_at(line, column);
  Cell cell = parse_cell(text, Decimal::unsettled);
  if (has_ambiguous_mark(text))
    cell = parse_cell(text, text.find(',') == std::string_view::npos ? Decimal::point : Decimal::comma);
  return cell.type == CellType::number ? cell.value : kMissing;
}

std::vector<double> numbers_in(const SampleLine& line, std::span<const std::size_t> columns) {
  std::vector<double> numbers;
  for (const std::size_t column : columns) numbers.push_back(number_at(line, column));
  return numbers;
}

bool rises(std::span<const double> numbers) {
  return std::ranges::adjacent_find(numbers, std::not_fn(std::less())) == numbers.end();
}

bool is_in_order(std::span<const double> numbers) {
  return rises(numbers) || std::ranges::adjacent_find(numbers, std::not_fn(std::greater())) == numbers.end();
}

/// Whether the numbers are in order, and too many or too evenly spaced for chance.
bool form_scale(std::span<const double> numbers) {
  constexpr std::size_t kLeastEven = 4;
  constexpr std::size_t kLeastUneven = 7;
  if (numbers.size() < kLeastEven || !is_in_order(numbers)) return false;
  const double step = numbers[1] - numbers[0];
  const auto is_uneven = [&](double one, double next) {
    return std::abs(next - one - step) > 0.02 * std::abs(step);
  };
  return numbers.size() >= kLeastUneven || std::ranges::adjacent_find(numbers, is_uneven) == numbers.end();
}

bool has_fractions_below(Lines lines, std::size_t column) {
  constexpr std::size_t kLinesCompared = 5;
  return count_decimals(lines[0].cells[column]) == 0 &&
         std::ranges::all_of(
             lines.subspan(1, std::min(kLinesCompared, lines.size() - 1)),
             [&](const SampleLine& line) { return count_decimals(cell_at(line, column)) > 0; });
}

/// How far the first line's number is outside the range of those below, in multiples of that range.
double distance_from_rows(Lines lines, std::size_t column) {
  const double first = number_at(lines[0], column);
  double lowest = std::numeric_limits<double>::infinity();
  double highest = -lowest;
  std::size_t below = 0;
  for (const SampleLine& line : lines.subspan(1)) {
    const double number = number_at(line, column);
    if (is_missing(number)) continue;
    lowest = std::min(lowest, number);
    highest = std::max(highest, number);
    ++below;
    if (lowest <= first && first <= highest) return 0;
  }
  if (below < kLeastRows) return 0;
  const double gap = std::max(lowest - first, first - highest);
  // The range of a few rows is smaller than the column's.
  constexpr double kEnoughRows = 20;
  return gap / (highest - lowest) * std::min(1.0, static_cast<double>(below) / kEnoughRows);
}

/// Whether the outlying numbers are nearly 0, as in the first row of a machine at rest.
bool is_at_rest(Lines lines, std::span<const std::size_t> columns, std::span<const std::size_t> far) {
  const auto is_near_zero = [&](std::size_t column) {
    return std::abs(number_at(lines[0], column)) < std::min(1.0, std::abs(number_at(lines[1], column)) / 100);
  };
  const auto is_time = [&](std::size_t column) {
    std::vector<double> numbers;
    for (const SampleLine& line : lines) numbers.push_back(number_at(line, column));
    return std::ranges::count(far, column) == 0 && rises(numbers);
  };
  // Positions may be as small, but they are in order, and have no time beside them.
  const std::vector<double> numbers = numbers_in(lines[0], columns);
  return !far.empty() && std::ranges::all_of(far, is_near_zero) &&
         (numbers == std::vector{0.0} || !is_in_order(numbers) || std::ranges::any_of(columns, is_time));
}

/// As 0.1 above numbers that all have three decimals, or 50 above whole numbers that seldom end in 0.
bool is_rounder_than_rows(Lines lines, std::size_t column) {
  constexpr std::size_t kRows = 20;
  if (lines.size() <= kRows) return false;
  const Lines rows = lines.subspan(1, kRows);
  const auto decimals_in = [&](const SampleLine& line) { return count_decimals(cell_at(line, column)); };
  const auto is_round = [&](const SampleLine& line) { return cell_at(line, column).ends_with('0'); };
  const std::size_t decimals = decimals_in(rows[0]);
  if (std::ranges::count(rows, decimals, decimals_in) < std::ssize(rows)) return false;
  if (decimals > 0) return decimals_in(lines[0]) < decimals;
  return is_round(lines[0]) && 3 * std::ranges::count_if(rows, is_round) < std::ssize(rows);
}

/// As "sample" above S1 and S2, "tool" above a few names that repeat, or nothing above pandas' index.
bool is_named_above_labels(Lines lines, std::size_t column) {
  const std::string& first = lines[0].cells[column];
  const auto has_digit = [](std::string_view text) {
    return text.find_first_of("0123456789") != std::string_view::npos;
  };
  std::map<std::string_view, int> uses;
  for (const SampleLine& line : lines.subspan(1)) ++uses[cell_at(line, column)];
  if (uses.contains(first) || (first.empty() && column > 0)) return false;
  if (first.empty()) return true;
  if (parse_cell(first, Decimal::unsettled).type != CellType::word || has_digit(first)) return false;
  return std::ranges::all_of(uses, [&](const auto& use) { return has_digit(use.first); }) ||
         std::ranges::all_of(uses, [](const auto& use) { return use.second > 1; });
}

bool has_date_above_numbers(Lines lines, std::size_t column) {
  return is_missing(number_at(lines[0], column)) && parse_timestamp(lines[0].cells[column]) &&
         !is_missing(number_at(lines[1], column));
}

}  // namespace

const char* sign_of_numeric_names(Lines lines) {
  if (lines.size() < 2) return nullptr;
  std::vector<std::size_t> columns;
  bool has_label_name = false;
  for (std::size_t column = 0; column < lines[0].cells.size(); ++column) {
    if (has_date_above_numbers(lines, column)) return "dates above numbers";
    if (!is_missing(number_at(lines[0], column))) {
      columns.push_back(column);
    } else {
      has_label_name = has_label_name || is_named_above_labels(lines, column);
    }
  }
  const std::vector<double> names = numbers_in(lines[0], columns);
  // Names differ, where a logger's first row may be all zeros.
  if (names.empty() || std::set(names.begin(), names.end()).size() < names.size()) return nullptr;
  if (names.size() > 1 && names[0] >= 0 && rises(names) &&
      std::ranges::all_of(columns, std::bind_front(has_fractions_below, lines)))
    return "whole numbers above fractions";
  if (lines.size() <= kLeastRows) return nullptr;

  const double least_distance = names.size() > 1 ? 1 : 10;
  const auto is_far = [&](std::size_t column) { return distance_from_rows(lines, column) > least_distance; };
  std::vector<std::size_t> far;
  std::ranges::copy_if(columns, std::back_inserter(far), is_far);
  if (!has_label_name && is_at_rest(lines, columns, far)) return nullptr;
  if (2 * far.size() > columns.size()) return "numbers far from those below them";
  if (names.size() > 2 && names[0] > 0 && rises(names) &&
      std::ranges::all_of(columns, std::bind_front(is_rounder_than_rows, lines)))
    return "round numbers above ones that are not";
  if (has_label_name && is_in_order(names)) return "numbers beside the name of a column";
  const auto are_scale = [&](const SampleLine& line) { return form_scale(numbers_in(line, columns)); };
  if (form_scale(names) && std::ranges::none_of(lines.subspan(1), are_scale))
    return "numbers in order above ones that are not";
  return nullptr;
}

}  // namespace wearcast::io
