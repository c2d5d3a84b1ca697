#pragma once

#include "text/format.hpp"
#include "text/number_cells.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/io/cell_cursor.hpp"

namespace wearcast::io {

/// Hands the cells of each row to the columns that want them.
class RowParser {
 public:
  explicit RowParser(const RowRequest& request)
      : dialect_(request.source.dialect),
        notation_(request.source.index.notation),
        slots_(request.source.names.size()),
        numbers_(slots_.size() + 1) {
    for (const auto& [position, builder] : request.columns) slots_[position].builders.push_back(builder);
    for (std::size_t position = 0; position < slots_.size(); ++position) {
      if (slots_[position].builders.size() != 1) continue;
      ColumnBuilder& builder = *slots_[position].builders[0];
      if (builder.reads_text() || builder.keeps_spellings() || builder.reads_times()) continue;
      numbers_[position] = builder.values();
      format_.keeps_leading_zeros = format_.keeps_leading_zeros || builder.keeps_leading_zeros();
      has_checks_ = has_checks_ || builder.checks_numbers();
    }
    format_.separator = dialect_.separator;
    // No row has a carriage return, so that mark lets only whole numbers through.
    char& mark = format_.decimal_mark;
    mark = notation_.decimal == Decimal::point ? '.' : notation_.decimal == Decimal::comma ? ',' : '\r';
    if (mark == dialect_.separator) mark = '\r';
  }

  /// Returns whether the row is well formed.
  bool parse(std::string_view text, std::size_t row) {
    CellCursor cursor(text, dialect_.separator);
    bool fits = true;
    for (std::size_t position = 0; position < slots_.size();) {
      fits = !cursor.done();
      if (const std::size_t cells = take_numbers(cursor, position, row); cells > 0) {
        position += cells;
        continue;
      }
      Slot& slot = slots_[position++];
      ++slot.other_cells;
      const std::string_view cell = cursor.take();
      for (ColumnBuilder* builder : slot.builders) builder->set_cell(row, cell, notation_);
    }
    for (std::size_t spare = 0; fits && !dialect_.has_comments && !cursor.done(); ++spare) {
      fits = spare < dialect_.spare_cells && cursor.take().empty();
    }
    return fits && cursor.quote_problem() == nullptr;
  }

  /// Call it after the last of the `rows`.
  void finish(std::size_t rows) const {
    for (std::size_t position = 0; position < slots_.size() && !has_checks_; ++position) {
      const Slot& slot = slots_[position];
      if (numbers_[position] != nullptr) slot.builders[0]->count_numbers(rows - slot.other_cells);
    }
  }

  /// Why a row is not well formed.
  std::string explain(std::string_view text, bool is_last) const {
    CellCursor cursor(text, dialect_.separator);
    std::int64_t cells = 0;
    for (; !cursor.done(); ++cells) cursor.take();
    if (cursor.quote_problem() != nullptr) return fmt::format(": {}.", cursor.quote_problem());
    const char* advice = cells > std::ssize(slots_) ? "Put quotes around text that holds the separator"
                         : is_last                  ? kCutOff
                                                    : "Complete the line or remove it";
    return fmt::format(": {}, but the table has {}. {}.", counted(cells, "cell"),
                       counted(std::ssize(slots_), "column"), advice);
  }

 private:
  /// A column may be asked for more than once, or not at all.
  struct Slot {
    std::vector<ColumnBuilder*> builders;
    /// The cells that `take_numbers` did not take.
    std::size_t other_cells = 0;
  };

  /// Takes the run of cells from `position` on that are just numbers, and returns its length.
  std::size_t take_numbers(CellCursor& cursor, std::size_t position, std::size_t row) const {
    if (numbers_[position] == nullptr) return 0;
    const NumberRun run = parse_number_cells(cursor.rest(), format_, &numbers_[position], row);
    if (run.cells > 0) cursor.skip_to(run.end);
    for (std::size_t i = position; has_checks_ && i < position + run.cells; ++i)
      slots_[i].builders[0]->set_number(row, numbers_[i][row]);
    return run.cells;
  }

  Dialect dialect_;
  Notation notation_;
  NumberCellFormat format_;
  std::vector<Slot> slots_;
  /// For each slot, the values of its only builder, or null unless that takes numbers. A null ends the list.
  std::vector<double*> numbers_;
  /// Whether some builder has to see its numbers.
  bool has_checks_ = false;
};

}  // namespace wearcast::io
