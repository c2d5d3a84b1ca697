#include "dialect/profile.hpp"

#include <algorithm>
#include <map>

#include "wearcast/io/cells.hpp"
#include "wearcast/io/units.hpp"

namespace wearcast::io {
namespace {

enum class Look { absent, value, word };

Look look_of(const std::string& cell) {
  if (is_dashes(cell)) return Look::absent;
  const CellType type = parse_cell(cell, Decimal::unsettled).type;
  if (type == CellType::missing || type == CellType::placeholder) return Look::absent;
  if (type == CellType::word) return parse_timestamp(cell) ? Look::value : Look::word;
  return type == CellType::quantity ? Look::word : Look::value;
}

/// That of most cells, so that a long preamble of short lines does not count for much.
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

Profile::Profile(std::span<const SampleLine> lines) : width_(usual_width(lines)) {
  for (const SampleLine& line : lines) {
    if (line.cells.size() == width_) filled_ = std::max(filled_, extent(line.cells));
  }
  std::vector<std::size_t> values(width_);
  std::vector<std::size_t> words(width_);
  // Names and units would outvote the rows of a short table.
  int headings_left = 2;
  for (const SampleLine& line : lines) {
    if (!is_mostly_filled(line) && (headings_left > 0 || !fits(line))) continue;
    std::vector<Look> looks(std::min(width_, line.cells.size()));
    for (std::size_t column = 0; column < looks.size(); ++column) looks[column] = look_of(line.cells[column]);
    if (std::ranges::count(looks, Look::value) > 0) headings_left = 0;
    if (headings_left > 0) {
      --headings_left;
      continue;
    }
    for (std::size_t column = 0; column < looks.size(); ++column) {
      if (looks[column] != Look::absent) ++(looks[column] == Look::value ? values : words)[column];
    }
  }
  for (std::size_t column = 0; column < width_; ++column)
    holds_values_.push_back(values[column] > 0 && values[column] >= words[column]);
}

bool Profile::has_values() const { return std::ranges::count(holds_values_, true) > 0; }

Evidence Profile::weigh(const SampleLine& line) const {
  Evidence evidence;
  for (std::size_t column = 0; column < std::min(width_, line.cells.size()); ++column) {
    const std::string& cell = line.cells[column];
    const bool is_bracketed = without_brackets(cell) != cell;
    const Look look = is_bracketed ? Look::word : look_of(cell);
    const bool unit = look == Look::word && (is_bracketed || is_unit(cell));
    if (!holds_values_[column]) {
      evidence.texts += look != Look::absent && !is_bracketed ? 1 : 0;
    } else if (look == Look::value) {
      ++evidence.values;
    } else if (look == Look::word) {
      if (evidence.words++ == 0) evidence.first_word = column;
      evidence.units += unit ? 1 : 0;
    }
  }
  return evidence;
}

}  // namespace wearcast::io
