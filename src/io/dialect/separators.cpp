
#include <algorithm>
#include <tuple>

#include "dialect/dialect.hpp"

namespace wearcast::io {
namespace {

bool has(std::string_view text, char letter) { return text.find(letter) != std::string_view::npos; }

bool is_comma_number(std::string_view text) {
  return parse_cell(text, Decimal::comma).type == CellType::number && !text.starts_with(',');
}

bool splits_most(Lines lines, char separator) {
  const auto is_split = [&](const SampleLine& line) {
    // In "1, 2" the space is only padding, and a timestamp has one of its own.
    return line.cells.size() > 1 &&
           (separator != ' ' || (!line.cells[0].ends_with(',') && !line.cells[0].ends_with(';') &&
                                 !parse_timestamp(trim(line.text))));
  };
  return 2 * std::ranges::count_if(lines, is_split) > std::ssize(lines);
}

/// A comma comes late because it may be a decimal mark, and after a space in "1,5 2,5".
std::string_view usual_order(SampleLine last) {
  split_line(last, ' ');
  return std::ranges::count_if(last.cells, is_comma_number) > 1 &&
                 std::ranges::none_of(last.cells,
                                      [](auto& cell) { return has(cell, ',') && !is_comma_number(cell); })
             ? "\t;| ,"
             : "\t;,| ";
}

/// One name above 1,5 and 2,25 may also be a title above two columns of whole numbers.
bool is_one_column_with_commas(const std::string& path, const Sample& sample) {
  const Lines rows = std::span(sample.lines).subspan(1);
  const auto has_comma = [](const SampleLine& line) { return has(line.text, ','); };
  const auto is_value = [](const SampleLine& line) {
    return is_comma_number(trim(line.text)) || spells_missing(trim(line.text));
  };
  if (has_comma(sample.lines[0]) ||
      parse_cell(trim(sample.lines[0].text), Decimal::comma).type != CellType::word ||
      !std::ranges::all_of(rows, is_value) || std::ranges::none_of(rows, has_comma))
    return false;
  const auto proves_it = [&](const SampleLine& line) {
    return !has_comma(line) || has_leading_zero(std::string_view(line.text).substr(line.text.find(',') + 1));
  };
  if (std::ranges::any_of(rows, proves_it)) return true;
  throw input_error(
      "{}, line {}: {} could be one number or two. Add [[decimal comma]] for one, or [[skip {}]] for two.",
      path, rows[0].number, in_quotes(rows[0].text), rows[0].number - 1);
}

}  // namespace

std::vector<char> possible_separators(const std::string& path, const Sample& sample,
                                      const ReadOptions& options) {
  if (options.separator) return {*options.separator};
  if (sample.stated_separator) return {*sample.stated_separator};
  if (sample.lines.empty()) return {','};
  const bool comma_is_decimal = options.decimal_mark == ',';
  if (!options.decimal_mark && is_one_column_with_commas(path, sample)) return {';'};

  struct Candidate {
    std::ptrdiff_t stray_quotes;
    int doubt;
    char separator;
  };
  std::vector<Candidate> candidates;
  const bool has_quotes = std::ranges::any_of(sample.lines, [](auto& line) { return has(line.text, '"'); });
  const std::string_view order = usual_order(sample.lines.back());
  for (const char separator : order) {
    if (separator == ',' && comma_is_decimal && !has_quotes) continue;
    if (std::ranges::none_of(sample.lines, [&](auto& line) { return has(line.text, separator); })) continue;
    const std::vector<SampleLine> lines = sample.split(separator);
    constexpr std::size_t kLastLines = 5;
    const bool splits_all = splits_most(lines, separator);
    // A long preamble may outnumber the rows, and it has spaces.
    if (!splits_all && (separator == ' ' ||
                        !splits_most(std::span(lines).last(std::min(kLastLines, lines.size())), separator)))
      continue;
    const int doubt = separator == order.back() && separator == ' ' ? 2 : splits_all ? 0 : 1;
    candidates.push_back({std::ranges::count_if(lines, &SampleLine::has_stray_quote), doubt, separator});
  }
  std::ranges::stable_sort(candidates, {},
                           [](const Candidate& one) { return std::tuple(one.stray_quotes > 0, one.doubt); });
  std::vector<char> separators(candidates.size());
  std::ranges::transform(candidates, separators.begin(), &Candidate::separator);
  // Even with decimal commas, those of 1,2,3 can only be separators.
  const std::string_view last = trim(sample.lines.back().text);
  if (separators.empty())
    separators.push_back(comma_is_decimal && (!has(last, ',') || is_comma_number(last)) ? ';' : ',');
  return separators;
}

}  // namespace wearcast::io
