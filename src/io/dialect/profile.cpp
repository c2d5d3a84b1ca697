#include "dialect/profile.hpp"

#include <algorithm>
#include <map>

#include "wearcast/io/cells.hpp"

namespace wearcast::io {
namespace {

enum class CellClass { absent, value, word };

CellClass classify(const std::string& cell) {
  if (is_dashes(cell)) return CellClass::absent;
  const CellType type = parse_cell(cell, Decimal::unsettled).type;
  if (type == CellType::missing || type == CellType::placeholder) return CellClass::absent;
  if (type == CellType::word) return parse_timestamp(cell) ? CellClass::value : CellClass::word;
  return type == CellType::quantity ? CellClass::word : CellClass::value;
}

/// Each cell has a vote, so that a long preamble of short lines counts for little.
std::size_t usual_width(std::span<const SampleLine> lines) {
  struct Votes {
    std::size_t lines = 0;
    std::size_t cells = 0;
  };
  std::map<std::size_t, Votes, std::greater<>> votes;
  for (const SampleLine& line : lines) {
    Votes& own = votes[line.cells.size()];
    // One line that has run into the next ones must not outvote the rest.
    own.cells += ++own.lines == 1 ? 1 : line.cells.size();
  }
  return std::ranges::max_element(votes, {}, [](const auto& entry) { return entry.second.cells; })->first;
}

}  // namespace

RowProfile::RowProfile(std::span<const SampleLine> lines) : width_(usual_width(lines)) {
  for (const SampleLine& line : lines) {
    if (line.cells.size() == width_) filled_ = std::max(filled_, extent(line.cells));
  }
  std::vector<std::size_t> values(width_);
  std::vector<std::size_t> words(width_);
  // Names and units would outvote the rows of a short table.
  int headings_left = 2;
  for (const SampleLine& line : lines) {
    if (!is_mostly_filled(line) && (headings_left > 0 || !fits(line))) continue;
    std::vector<CellClass> kinds(std::min(width_, line.cells.size()));
    for (std::size_t column = 0; column < kinds.size(); ++column)
      kinds[column] = classify(line.cells[column]);
    if (std::ranges::count(kinds, CellClass::value) > 0) headings_left = 0;
    if (headings_left > 0) {
      --headings_left;
      continue;
    }
    for (std::size_t column = 0; column < kinds.size(); ++column) {
      if (kinds[column] != CellClass::absent) ++(kinds[column] == CellClass::value ? values : words)[column];
    }
  }
  for (std::size_t column = 0; column < width_; ++column)
    holds_values_.push_back(values[column] > 0 && values[column] >= words[column]);
}

bool RowProfile::has_values() const { return std::ranges::count(holds_values_, true) > 0; }

CellCounts RowProfile::count_cells(const SampleLine& line) const {
  CellCounts counts;
  for (std::size_t column = 0; column < std::min(width_, line.cells.size()); ++column) {
    const std::string& cell = line.cells[column];
    const bool is_bracketed = without_brackets(cell) != cell;
    const CellClass kind = is_bracketed ? CellClass::word : classify(cell);
    const bool unit = kind == CellClass::word && (is_bracketed || is_unit(cell));
    if (!holds_values_[column]) {
      counts.texts += kind != CellClass::absent && !is_bracketed ? 1 : 0;
    } else if (kind == CellClass::value) {
      ++counts.values;
    } else if (kind == CellClass::word) {
      if (counts.words++ == 0) counts.first_word = column;
      counts.units += unit ? 1 : 0;
    }
  }
  return counts;
}

}  // namespace wearcast::io
