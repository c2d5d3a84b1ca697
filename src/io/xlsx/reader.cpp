#include <algorithm>
#include <utility>

#include "cells/typed_cells.hpp"
#include "text/format.hpp"
#include "wearcast/core/names.hpp"
#include "xlsx/format.hpp"
#include "xlsx/sheet.hpp"

namespace wearcast::io {
namespace {

const SheetName& sheet_of(const Workbook& book, const Source& source) {
  const auto sheet = std::ranges::find(book.sheets(), source.datasets.at(0), &SheetName::name);
  if (sheet == book.sheets().end()) throw changed_file_error(source.path);
  return *sheet;
}

/// The rows below a sheet's header. A packed sheet can be read only from its start, so all are kept.
class SheetTable {
 public:
  explicit SheetTable(const Source& source) : book_(source.path), reader_(book_, sheet_of(book_, source)) {
    constexpr std::size_t kMostCells = 50'000'000;
    while (reader_.next()) {
      if (reader_.line() < source.dialect.first_line || repeats_heading(source)) continue;
      lines_.push_back(reader_.line());
      cells_.insert(cells_.end(), reader_.cells().begin(), reader_.cells().end());
      starts_.push_back(cells_.size());
      if (cells_.size() > kMostCells) {
        throw input_error("{}: the sheet has more than the limit of {}. Save it as CSV.", source.path,
                          counted(kMostCells, "cell"));
      }
    }
    merged_ = reader_.merged_cells();
    book_.finish_strings();
    if (book_.asks_for_calculation()) mark_placeholders();
  }

  std::size_t rows() const { return lines_.size(); }
  std::int64_t line(std::size_t row) const { return lines_[row]; }
  std::span<const SheetCell> cells(std::size_t row) const {
    return std::span(cells_).first(starts_[row + 1]).subspan(starts_[row]);
  }
  const SheetReader& reader() const { return reader_; }

  /// Null for an empty cell.
  const SheetCell* cell_at(std::size_t row, std::size_t column) const {
    const auto all = cells(row);
    const auto cell = std::ranges::lower_bound(all, column, {},
                                               [](const SheetCell& one) { return std::size_t{one.column}; });
    return cell != all.end() && cell->column == column ? &*cell : nullptr;
  }

  /// For an empty cell, the one above that it is merged with, or null. A tool's name often spans its rows.
  const SheetCell* merged_with(std::size_t row, std::size_t column) const {
    const auto after = std::ranges::upper_bound(merged_, MergedCells{column, lines_[row], INT64_MAX});
    if (after == merged_.begin()) return nullptr;
    const MergedCells& merged = *std::prev(after);
    if (merged.column != column || merged.last_line < lines_[row]) return nullptr;
    const auto top = std::ranges::lower_bound(lines_, merged.first_line);
    return *top == merged.first_line ? cell_at(static_cast<std::size_t>(top - lines_.begin()), column)
                                     : nullptr;
  }

 private:
  bool repeats_heading(const Source& source) const {
    // Spelling numbers is slow, and a header seldom starts with one.
    if (source.heading.empty() || !reader_.cells()[0].is_text()) return false;
    return std::ranges::any_of(source.heading, [&](std::string_view rest) {
      std::size_t column = source.dialect.first_column;
      for (const SheetCell& cell : reader_.cells()) {
        for (; column < cell.column && rest.starts_with('\t'); ++column) rest.remove_prefix(1);
        const std::string text = reader_.spell(cell);
        if (column != cell.column || !rest.starts_with(text)) return false;
        rest.remove_prefix(text.size());
      }
      return rest.empty();
    });
  }

  /// XlsxWriter computes nothing, and saves 0 as the result of every formula.
  void mark_placeholders() {
    const auto is_formula = [](const SheetCell& cell) { return cell.formula != SheetCell::Formula::none; };
    const auto has_result = [&](const SheetCell& cell) {
      return is_formula(cell) && (cell.is_text() || cell.value != 0);
    };
    if (std::ranges::any_of(cells_, has_result)) return;
    for (SheetCell& cell : cells_) {
      if (is_formula(cell)) cell.type = SheetCell::Type::no_result;
    }
  }

  Workbook book_;
  SheetReader reader_;
  std::vector<std::int64_t> lines_;
  std::vector<SheetCell> cells_;
  /// Where each row's cells start, and where the last row's end.
  std::vector<std::size_t> starts_{0};
  std::vector<MergedCells> merged_;
};

void set_sheet_cell(const SheetTable& table, const SheetCell* cell, Notation notation, ColumnBuilder& builder,
                    std::size_t row) {
  if (cell == nullptr || cell->type == SheetCell::Type::no_result) {
    builder.set_cell(row, "");
  } else if (cell->is_text()) {
    builder.set_cell(row, table.reader().text(*cell), notation);
  } else if (cell->clock() != Clock::none) {
    builder.set_time(row, cell->value, cell->clock());
  } else if (builder.reads_text()) {
    builder.set_cell(row, spell_number(cell->value));
  } else {
    builder.set_number(row, cell->value);
  }
}

}  // namespace

RowCount count_xlsx_rows(const Source& source) {
  return {static_cast<std::int64_t>(source.opened<SheetTable>(source).rows())};
}

RowNotes read_xlsx(const RowRequest& request) {
  const Source& source = request.source;
  const SheetTable& table = source.opened<SheetTable>(source);
  if (std::cmp_not_equal(table.rows(), source.rows)) throw changed_file_error(source.path);
  const std::size_t first_column = source.dialect.first_column;
  RowNotes notes;
  std::vector<const SheetCell*> by_position(source.names.size());
  for (std::size_t done = 0; done < request.in_share.count; ++done) {
    const std::size_t row = static_cast<std::size_t>(request.first) + done;
    const std::size_t place = request.in_share.first + done;
    notes.add_row(static_cast<std::int64_t>(row), table.line(row));
    std::ranges::fill(by_position, nullptr);
    for (const SheetCell& cell : table.cells(row)) {
      // A row of totals need not have a label, nor be the last.
      if (cell.formula == SheetCell::Formula::total && !notes.fault) {
        notes.fault = {place,
                       fmt::format(": the cell {}{} sums up its column, so the row seems to be a summary. "
                                   "Remove the row, or replace the formula by its value.",
                                   column_letters(cell.column), table.line(row))};
      }
      if (cell.column >= first_column && cell.column - first_column < by_position.size()) {
        by_position[cell.column - first_column] = &cell;
      } else if (!notes.fault) {
        notes.fault = {
            place,
            fmt::format(": the cell {}{} lies outside the table. Remove it, or give its column a name.",
                        column_letters(cell.column), table.line(row))};
      }
    }
    for (const auto& [position, builder] : request.columns) {
      const SheetCell* cell = by_position[position];
      if (cell == nullptr) cell = table.merged_with(row, first_column + position);
      set_sheet_cell(table, cell, source.index.notation, *builder, place);
      if (cell == nullptr || cell->type != SheetCell::Type::no_result || notes.fault) continue;
      notes.fault = {place,
                     fmt::format(", column \"{}\": its formula has no saved result. Open the workbook in a "
                                 "spreadsheet program, have it recalculated, and save it.",
                                 source.names[position])};
    }
    if (row + 1 == table.rows())
      notes.fault.merge(check_not_summary(table.reader().spell(table.cells(row).front()), place));
  }
  return notes;
}

}  // namespace wearcast::io
