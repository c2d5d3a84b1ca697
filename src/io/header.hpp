#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace wearcast::io {

/// One of the first lines of a file, cut into cells.
struct SampleLine {
  std::int64_t number = 0;
  std::int64_t first_byte = 0;
  /// Where the next line starts.
  std::int64_t end_byte = 0;
  std::string text;
  std::vector<std::string> cells;
  const char* quote_problem = nullptr;
};

/// Where a table starts among the first lines of a file.
struct TableStart {
  /// The position of the header, or of the first row if there is none.
  std::size_t line = 0;
  bool has_header = false;
  std::size_t columns = 0;
  /// Empty cells after the last column, from trailing separators.
  std::size_t spare_cells = 0;
};

/// `lines` holds at least one line, and no empty ones. Throws an input error where there is doubt.
TableStart find_table(const std::string& path, std::span<const SampleLine> lines);

}  // namespace wearcast::io
