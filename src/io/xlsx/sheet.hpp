#pragma once

#include <deque>
#include <string>
#include <vector>

#include "wearcast/core/timestamps.hpp"
#include "xlsx/workbook.hpp"

namespace wearcast::io {

/// A cell that is not empty.
struct SheetCell {
  enum class Type : std::uint8_t { number, date, time_of_day, shared_text, own_text, no_result };
  enum class Formula : std::uint8_t { none, total, other };

  /// A number, or seconds.
  double value = 0;
  /// The position of a text among the workbook's strings, or the sheet's own.
  std::uint32_t text = 0;
  std::uint16_t column = 0;
  Type type = Type::number;
  Formula formula = Formula::none;

  bool is_text() const { return type == Type::shared_text || type == Type::own_text; }
  Clock clock() const {
    return type == Type::date ? Clock::local : type == Type::time_of_day ? Clock::time_of_day : Clock::none;
  }
};

/// Cells of one column that are merged into one. Only the first holds the value.
struct MergedCells {
  std::size_t column = 0;
  std::int64_t first_line = 0;
  std::int64_t last_line = 0;

  auto operator<=>(const MergedCells&) const = default;
};

/// Gives a sheet's rows one by one. Like a text file's reader, it skips empty ones and comments.
class SheetReader {
 public:
  SheetReader(Workbook& book, const SheetName& sheet);

  /// Returns false after the last row.
  bool next();
  /// The number of the row, as a spreadsheet shows it.
  std::int64_t line() const { return line_; }
  /// From left to right. There is at least one.
  const std::vector<SheetCell>& cells() const { return cells_; }

  /// As a text file would have it. These also take the cells of earlier rows.
  std::string spell(const SheetCell& cell) const;
  const std::string& text(const SheetCell& cell) const;

  /// Call it after the last row. They are sorted.
  std::vector<MergedCells> merged_cells();

 private:
  void add_cell(pugi::xml_node node, std::size_t& column);
  void set_number(SheetCell& cell, std::string_view written, std::size_t style);
  void set_text(SheetCell& cell, std::string text);
  Error damaged() const { return damaged_workbook_error(book_.archive().path()); }

  Workbook& book_;
  ElementReader rows_;
  std::int64_t line_ = 0;
  std::vector<SheetCell> cells_;
  std::deque<std::string> own_texts_;
};

/// A for the first, and AA for the 27th.
std::string column_letters(std::size_t column);

}  // namespace wearcast::io
