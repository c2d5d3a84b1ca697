#include "lvm/segments.hpp"

#include <absl/strings/str_join.h>

#include <algorithm>

#include "dialect/sample.hpp"
#include "text/rows.hpp"

namespace wearcast::io {
namespace {

/// A line that starts with another word is a row, so that a damaged one is reported.
constexpr std::string_view kHeaderStarts[] = {kLvmSignature, "Channels",     "Notes",    "Test_Name",
                                              "Test_Series", "Test_Numbers", "UUT_Name", "UUT_M/N",
                                              "UUT_S/N",     "X_Value"};
constexpr std::string_view kUsedTags[] = {
    "X_Columns", "Decimal_Separator", "X_Value", "Y_Unit_Label", "Samples", "X0", "Delta_X"};

/// Words such as NaN and Inf are values too, but no header starts with them.
bool starts_like_value(std::string_view cell) {
  return cell.empty() || count_digits(cell) > 0 || cell[0] == '-';
}

}  // namespace

LvmRows::LvmRows(const Source& source, const LvmPosition& start)
    : source_(source), lines_(source.path, source.coding, start.byte, start.byte), position_(start) {}

std::optional<std::string_view> LvmRows::next() {
  const char separator = source_.dialect.separator;
  while (const auto line = lines_.next()) {
    ++position_.lines;
    if (is_empty_line(*line, separator)) continue;
    const std::string_view first = line->substr(0, line->find(separator));
    if (in_special_block_ || first.starts_with("***Start_Special")) {
      in_special_block_ = !first.starts_with("***End_Special");
    } else if (!starts_like_value(first) &&
               (in_header_ || std::ranges::count(kHeaderStarts, trim(first)) > 0)) {
      take_header_line(*line, trim(first));
    } else if (in_header_) {
      throw input_error(
          "{}, line {}: a row comes before the line of names, which starts with X_Value. Add that line.",
          source_.path, position_.lines);
    } else {
      position_.byte = lines_.offset();
      ++position_.rows;
      ++position_.samples;
      return line;
    }
  }
  if (lines_.met_overlong_line()) throw overlong_line_error(source_.path, position_.lines + 1);
  if (in_special_block_) throw damaged_file_error(source_.path, "a LabVIEW measurement file");
  return std::nullopt;
}

double LvmRows::x_value() const {
  return position_.x0 + static_cast<double>(position_.samples - 1) * position_.delta_x;
}

std::string LvmRows::value(std::string_view name) {
  const std::vector<std::string>& cells = tag(name).cells;
  return cells.size() > 1 ? cells[1] : "";
}

std::vector<std::string> LvmRows::heading() {
  std::vector<std::string> lines;
  for (const char* name : {"X_Value", "Y_Unit_Label"}) {
    const std::span<const std::string> cells = tag(name).cells;
    lines.push_back(absl::StrJoin(cells.first(extent(cells)), ", "));
  }
  return lines;
}

void LvmRows::take_header_line(std::string_view line, std::string_view name) {
  in_header_ = name != "X_Value";
  if (std::ranges::count(kUsedTags, name) == 0) return;
  SampleLine split{.text = std::string(line)};
  split_line(split, source_.dialect.separator);
  tags_[std::string(name)] = {position_.lines, std::move(split.cells)};
  if (!in_header_) start_segment();
}

void LvmRows::start_segment() {
  ++position_.segments;
  const std::vector<std::string> own = heading();
  for (std::size_t i = 0; i < source_.heading.size(); ++i) {
    if (own[i].empty() || own[i] == source_.heading[i]) continue;
    throw input_error("{}, line {}: this segment has {}, but the first has {}. Save them as separate files.",
                      source_.path, position_.lines, in_quotes(own[i]), in_quotes(source_.heading[i]));
  }
  // The X values go with the longest channel. One of a single sample is a setting, and has no rate.
  std::size_t longest = 1;
  const std::vector<std::string>& names = tag("X_Value").cells;
  for (std::size_t column = 2; column < names.size(); ++column) {
    if (number("Samples", column) > number("Samples", longest)) longest = column;
  }
  const bool has_one_time = std::ranges::count(names, "X_Value") == 1;
  for (std::size_t column = 1; has_one_time && column < names.size(); ++column) {
    if (!(number("Samples", column) > 1 &&
          std::abs(number("Delta_X", column) - number("Delta_X", longest)) > 0))
      continue;
    throw input_error(
        "{}, line {}: {} and {} were sampled at different rates, so a row's values are not from one time. "
        "Save them as separate files, or with an X column for each channel.",
        source_.path, tag("Delta_X").line, in_quotes(names[longest]), in_quotes(names[column]));
  }
  if (is_missing(number("Delta_X", longest))) return;
  position_.samples = 0;
  position_.x0 = is_missing(number("X0", longest)) ? 0 : number("X0", longest);
  position_.delta_x = number("Delta_X", longest);
  // A line of names without a header of its own does not start the count again.
  tags_.erase("Delta_X");
}

double LvmRows::number(std::string_view name, std::size_t column) {
  const std::vector<std::string>& cells = tag(name).cells;
  std::string text = column < cells.size() ? cells[column] : "";
  std::ranges::replace(text, ',', '.');
  const Cell cell = parse_cell(text, Decimal::point);
  return cell.type == CellType::number ? cell.value : kMissing;
}

}  // namespace wearcast::io
