#pragma once

// Parses runs of cells that are just numbers, which most cells of most files are.

#include <cstddef>
#include <string_view>

namespace wearcast::io {

struct NumberCellFormat {
  char separator = ',';
  /// It differs from the separator.
  char decimal_mark = '.';
  /// Whether a cell such as 007 ends a run.
  bool keeps_leading_zeros = false;
};

struct NumberRun {
  std::size_t cells = 0;
  /// Where the last of them ends.
  const char* end = nullptr;
};

/// Parses the first cells of `text` into `columns[0][row]`, `columns[1][row]` and so on. It stops at a null
/// column, and at a cell that is anything but a number, perhaps in quotes, with no digits that a double
/// drops. `kLinePadding` bytes must follow the text.
NumberRun parse_number_cells(std::string_view text, NumberCellFormat format, double* const* columns,
                             std::size_t row);

}  // namespace wearcast::io
