#pragma once

#include <span>
#include <vector>

#include "dialect/sample.hpp"
#include "wearcast/io/units.hpp"

namespace wearcast::io {

/// Counts a line's cells in the columns of numbers or times, since only those tell a header from a row.
struct CellCounts {
  std::size_t values = 0;
  std::size_t words = 0;
  std::size_t first_word = 0;
  /// The words that are units.
  std::size_t units = 0;
  /// Filled cells in the columns of text, unless in brackets.
  std::size_t texts = 0;

  bool suggest_header() const { return words > values; }
  bool suggest_row() const { return words == 0 && values > 0; }
  /// A stray word in the first row must not pass for a unit.
  bool suggest_units() const { return suggest_header() && 2 * units >= words && (units > 1 || texts == 0); }
};

/// The usual width and column types of sampled rows. A header may differ in trailing separators.
class RowProfile {
 public:
  explicit RowProfile(std::span<const SampleLine> lines);

  std::size_t width() const { return width_; }
  /// The width without the last cells that are always empty.
  std::size_t filled() const { return filled_; }
  bool has_values() const;

  bool fits(const SampleLine& line) const {
    return line.cells.size() >= filled_ && extent(line.cells) <= width_;
  }
  /// A spreadsheet fills a title's line up with separators.
  bool is_mostly_filled(const SampleLine& line) const {
    return fits(line) && 2 * extent(line.cells) > filled_;
  }
  CellCounts count_cells(const SampleLine& line) const;

 private:
  std::size_t width_;
  std::size_t filled_ = 0;
  std::vector<bool> holds_values_;
};

}  // namespace wearcast::io
