#pragma once

#include <span>
#include <vector>

#include "dialect/sample.hpp"
#include "wearcast/io/units.hpp"

namespace wearcast::io {

/// What a line has in the columns of numbers or times. Only those tell names from values.
struct Evidence {
  std::size_t values = 0;
  std::size_t words = 0;
  std::size_t first_word = 0;
  /// Among the words.
  std::size_t units = 0;
  /// In the other columns, and not in brackets.
  std::size_t texts = 0;

  bool of_header() const { return words > values; }
  bool of_row() const { return words == 0 && values > 0; }
  /// A stray word in the first row must not pass for a unit.
  bool of_units() const { return of_header() && 2 * units >= words && (units > 1 || texts == 0); }
};

/// What the rows of a sample are like. The header and the rows need not agree on trailing separators.
class Profile {
 public:
  explicit Profile(std::span<const SampleLine> lines);

  std::size_t width() const { return width_; }
  /// Without the cells at the end that are always empty.
  std::size_t filled() const { return filled_; }
  bool has_values() const;

  bool fits(const SampleLine& line) const {
    return line.cells.size() >= filled_ && extent(line.cells) <= width_;
  }
  /// A spreadsheet fills a title's line up with separators.
  bool is_mostly_filled(const SampleLine& line) const {
    return fits(line) && 2 * extent(line.cells) > filled_;
  }
  Evidence weigh(const SampleLine& line) const;

 private:
  std::size_t width_;
  std::size_t filled_ = 0;
  std::vector<bool> holds_values_;
};

}  // namespace wearcast::io
