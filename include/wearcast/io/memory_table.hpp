#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "wearcast/core/timestamps.hpp"

namespace wearcast {

/// Values that stay in the caller's memory, and are copied only if they are read. They must outlive the call.
struct ColumnView {
  /// NaN is a gap. The values need not be aligned.
  std::variant<const double*, const float*, const std::int64_t*, const std::int32_t*, const std::int16_t*,
               const std::int8_t*, const std::uint64_t*, const std::uint32_t*, const std::uint16_t*,
               const std::uint8_t*>
      first;
  std::size_t rows = 0;
  /// In bytes, from one value to the next.
  std::ptrdiff_t stride = 0;
  /// If set, the values are positions in these texts, or negative for a gap.
  std::shared_ptr<const std::vector<std::string>> levels;
  /// If set, the values are microseconds since 1970 in 64 bits, or the least such number for a gap.
  Clock clock = Clock::none;
  /// Whether `levels` that are numbers make this a column of numbers, as in a CSV file. Otherwise it is text.
  bool infers_type = false;

  std::size_t size() const { return rows; }
  bool has_numbers() const { return !levels && clock == Clock::none; }
  /// `numbers` has room for all rows.
  void copy_numbers(std::span<double> numbers) const;
  ColumnView slice(std::size_t start, std::size_t count) const;
};

struct MemoryColumn {
  std::string name;
  /// NaN and the empty string are gaps. Strings are UTF-8, and are read as the cells of a CSV file are, so
  /// they may be numbers or dates. Their decimal mark is a point unless `ReadOptions` gives another.
  std::variant<std::vector<double>, std::vector<std::string>, ColumnView> values;
};

/// One rank's rows. All ranks have the same names and types in the same order, except that a rank without
/// rows may have no columns.
struct MemoryTable {
  std::vector<MemoryColumn> columns;
  /// Stands for it in messages.
  std::string name = "the data";
  /// The files that it was computed from, which no output may replace.
  std::vector<std::string> raw_files;
  /// If `extract` made it, `TableNotes::extraction`.
  std::string extraction;
};

}  // namespace wearcast
