#include "cells/levels.hpp"

#include <algorithm>
#include <utility>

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

void share_categories(const Communicator& comm, const CellConverter& cells, Column& column) {
  std::string scratch;
  for (std::string& level : column.levels) level = std::string(cells.category(level, scratch));
  share_levels(comm, column);
}

void join_decimal_spellings(const Communicator& comm, Column& column) {
  std::vector<std::pair<std::string*, std::string>> changes;
  for (std::string& level : column.levels) {
    if (level.find(',') == std::string::npos || parse_cell(level, Decimal::comma).type != CellType::number)
      continue;
    std::string plain = plain_spelling(level, Decimal::comma);
    if (std::ranges::binary_search(column.levels, plain)) changes.emplace_back(&level, std::move(plain));
  }
  for (auto& [level, plain] : changes) *level = std::move(plain);
  if (!changes.empty()) share_levels(comm, column);
}

void convert_identifiers(Column& column) {
  std::vector<double> numbers;
  for (const std::string& level : column.levels) {
    const std::optional<double> number = identifier_number(level);
    if (!number) return;
    numbers.push_back(*number);
  }
  for (double& value : column.values) {
    if (!is_missing(value)) value = numbers[static_cast<std::size_t>(value)];
  }
  column.levels.clear();
  column.is_text = false;
}

}  // namespace wearcast::io
