#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wearcast {

/// The cells of a column as their file writes them, except that numbers have a decimal point and no thousands
/// separators. A row has no spelling if its value says as much: if it was binary, a number in its shortest
/// form, or a time that needs the file's date order or zone.
class Spellings {
 public:
  /// Rows must come in ascending order.
  void set(std::size_t row, std::string_view text);
  void erase(std::size_t row);
  std::optional<std::string_view> at(std::size_t row) const;

 private:
  /// Covers 64 rows, so that rows without a spelling take next to no memory.
  struct Block {
    /// A bit for each row that has a place in `starts_`.
    std::uint64_t rows = 0;
    std::size_t first_place = 0;
  };

  std::optional<std::size_t> place_of(std::size_t row) const;

  std::vector<Block> blocks_;
  std::vector<std::size_t> starts_;
  std::string bytes_;
};

}  // namespace wearcast
