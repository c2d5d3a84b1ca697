#include "wearcast/io/gaps.hpp"

#include <limits>

#include "wearcast/core/names.hpp"
#include "wearcast/io/cells.hpp"

namespace wearcast {

GapMark parse_gap_mark(const std::string& entry) {
  const std::size_t sign = entry.rfind('=');
  if (sign == std::string::npos || entry.starts_with('=')) return {"", entry};
  return {entry.substr(0, sign), entry.substr(sign + 1)};
}

GapMarks GapMarks::of_column(const std::vector<std::string>& entries, const std::vector<std::string>& columns,
                             const std::string& column) {
  std::vector<std::string> marks;
  for (const std::string& entry : entries) {
    const auto [name, mark] = parse_gap_mark(entry);
    // Most columns are ruled out without a search of all names.
    if (name.empty() || (same_name(name, column) && find_name(columns, name) == find_name(columns, column)))
      marks.push_back(mark);
  }
  return GapMarks(marks);
}

GapMarks::GapMarks(const std::vector<std::string>& further) : words_(further) {
  for (const std::string& word : further) {
    if (word.empty()) has_usual_ = false;
    const io::Cell cell = io::parse_cell(word, io::Decimal::point);
    if (cell.type != io::CellType::number && cell.type != io::CellType::infinite) continue;
    numbers_.push_back(cell.value);
    // As a file of single precision holds it.
    if (std::abs(cell.value) <= std::numeric_limits<float>::max())
      numbers_.push_back(static_cast<float>(cell.value));
  }
}

bool GapMarks::marks(std::string_view text) const {
  return text.empty() || (has_usual_ && io::spells_missing(text)) ||
         std::ranges::any_of(words_, [&](const std::string& word) { return same_name(word, text); });
}

}  // namespace wearcast
