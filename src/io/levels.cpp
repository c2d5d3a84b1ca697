#include "io/levels.hpp"

#include <utility>

#include "wearcast/io/read.hpp"

namespace wearcast::io {

double Levels::position_of(std::size_t row, std::string_view text) {
  auto found = positions_.find(text);
  if (found == positions_.end()) {
    if (texts_.size() > kMostDistinctTexts) return 0;
    if (!is_valid_text(text)) first_invalid_.note(row, text);
    found = positions_.emplace(text, texts_.size()).first;
    texts_.emplace_back(text);
  }
  last_ = found->second;
  return last();
}

std::vector<std::string> Levels::release() && {
  positions_ = {};
  return std::move(texts_);
}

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

}  // namespace wearcast::io
