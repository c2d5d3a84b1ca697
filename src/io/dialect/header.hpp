#pragma once

#include <optional>
#include <span>
#include <string>

#include "dialect/sample.hpp"
#include "wearcast/io/read.hpp"

namespace wearcast::io {

/// Where a table starts among the first lines of a file.
struct TableStart {
  /// The position of the header, or of the first row if there is none.
  std::size_t line = 0;
  Header header = Header::absent;
  std::size_t columns = 0;
  /// Empty cells after the last column, from trailing separators.
  std::size_t spare_cells = 0;
  bool has_second_units = false;

  std::size_t first_row() const {
    return line + static_cast<std::size_t>(header) + (has_second_units ? 1 : 0);
  }
};

/// `lines` holds at least one line, and no empty ones. Throws an input error where there is doubt.
TableStart find_table(const std::string& path, std::span<const SampleLine> lines,
                      std::optional<Header> stated);

/// Whether it starts with a key such as "Sampling rate:", as the lines of an instrument's preamble do.
bool is_setting(const SampleLine& line);

}  // namespace wearcast::io
