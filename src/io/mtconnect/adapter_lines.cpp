#include "mtconnect/adapter_lines.hpp"

#include <algorithm>

#include "text/format.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::io {
namespace {

bool is_number_cell(std::string_view text) {
  return parse_cell(text, Decimal::point).type == CellType::number;
}

bool is_among(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(
      words, [&](std::string_view word) { return std::ranges::equal(text, word, {}, lower_letter); });
}

}  // namespace

void split_adapter_line(std::string_view line, std::vector<std::string_view>& cells) {
  cells.clear();
  for (std::size_t start = 0; start <= line.size();) {
    std::size_t end = std::min(line.find('|', start), line.size());
    // Outside quotes, a backslash may as well end the name of a folder.
    while (end < line.size() && line[start] == '"' && line[end - 1] == '\\')
      end = std::min(line.find('|', end + 1), line.size());
    const std::string_view cell = trim(line.substr(start, end - start));
    const bool is_quoted = cell.size() > 1 && cell.starts_with('"') && cell.ends_with('"');
    cells.push_back(is_quoted ? cell.substr(1, cell.size() - 2) : cell);
    start = end + 1;
  }
}

AdapterLines::AdapterLines(const Source& source, const AdapterPosition& start)
    : source_(source), lines_(source.path, source.coding, start.byte, start.byte), position_(start) {}

bool AdapterLines::next() {
  readings_.clear();
  while (readings_.empty()) {
    const std::optional<std::string_view> text = lines_.next();
    if (lines_.met_overlong_line()) throw overlong_line_error(source_.path, position_.lines + 1);
    if (!text) return false;
    ++position_.lines;
    const std::string_view line = trim(*text);
    if (!document_end_.empty()) {
      if (line == document_end_) document_end_.clear();
    } else if (!line.empty() && !line.starts_with('*') && !line.starts_with('#')) {
      split_adapter_line(line, cells_);
      find_readings();
    }
  }
  position_.byte = lines_.offset();
  position_.readings += std::ssize(readings_);
  return true;
}

/// A statistic's time is followed by @ and its duration.
std::string_view AdapterLines::time() const { return cells_[0].substr(0, cells_[0].find('@')); }

void AdapterLines::find_readings() {
  const std::size_t count = cells_.size();
  if (count > 1 && cells_[1].starts_with('@')) {
    if (cells_.back().starts_with("--multiline--")) document_end_ = cells_.back();
    return;
  }
  // A time series has the count of its samples, their rate or nothing, and the samples.
  if (count == 5 && is_number_cell(cells_[2]) && !cells_[4].empty() &&
      (cells_[3].empty() || is_number_cell(cells_[3])))
    return;
  // A message has a code before its text. A logger that was stopped may leave a name in that place.
  if (count == 4 && !cells_[3].empty() && !lines_.lacked_line_ending())
    return readings_.push_back({cells_[1], cells_[3]});
  const auto is_empty = [](std::string_view cell) { return cell.empty(); };
  constexpr std::size_t kConditionCells = 6;
  for (std::size_t name = 1; name < count; name += is_condition(name) ? kConditionCells : 2) {
    if (std::ranges::all_of(std::span(cells_).subspan(name), is_empty)) return;
    if (name + 1 == count || cells_[name].empty()) throw malformed_line_error();
    readings_.push_back({cells_[name], cells_[name + 1]});
  }
  if (count == 1) throw malformed_line_error();
}

/// A condition's level is followed by a code, a severity, a qualifier and a text. In a line of plain pairs,
/// there would be a name in the qualifier's place.
bool AdapterLines::is_condition(std::size_t name) const {
  return name + 5 < cells_.size() && is_among(cells_[name + 4], {"", "high", "low"}) &&
         is_among(cells_[name + 1], {"normal", "warning", "fault", "unavailable"});
}

Error AdapterLines::malformed_line_error() const {
  return input_error(
      "{}, line {}: it is not a time and then pairs of name and value, with | between them. {}.",
      source_.path, position_.lines, lines_.lacked_line_ending() ? kCutOff : "Correct or remove it");
}

}  // namespace wearcast::io
