#include <fast_float/fast_float.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "libsvm/libsvm.hpp"
#include "readers.hpp"
#include "text/row_reader.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::io {
namespace {

constexpr const char* kCutOff = "The last line seems cut off: complete or remove it";

/// Takes the cell only if it is a bare number with no digits that a double drops. Most cells are, and this
/// reads their bytes once.
inline bool take_number(CellCursor& cursor, char decimal_mark, double& value) {
  const std::string_view rest = cursor.rest();
  const fast_float::parse_options options(fast_float::chars_format::general, decimal_mark);
  const auto [stop, failure] =
      fast_float::from_chars_advanced(rest.data(), rest.data() + rest.size(), value, options);
  return failure == std::errc() && std::abs(value) < kExactIntegers && cursor.skip_cell(stop);
}

/// Hands the cells of each row to the columns that want them.
class RowParser {
 public:
  RowParser(const Source& source, Notation notation, std::span<const Target> targets)
      : dialect_(source.dialect), notation_(notation), slots_(source.names.size()) {
    for (const Target& target : targets) slots_[target.position].builders.push_back(target.builder);
    for (Slot& slot : slots_) {
      if (slot.builders.size() == 1 && !slot.builders[0]->reads_text() &&
          !slot.builders[0]->keeps_spellings())
        slot.of_numbers = slot.builders[0];
      slot.keeps_zeros = slot.of_numbers != nullptr && slot.of_numbers->keeps_leading_zeros();
    }
    // No bare cell has a line feed, so that mark lets only whole numbers through.
    mark_ = notation.decimal == Decimal::point ? '.' : notation.decimal == Decimal::comma ? ',' : '\n';
    if (mark_ == dialect_.separator) mark_ = '\n';
  }

  /// Returns whether the row is well formed.
  bool parse(std::string_view text, std::size_t row) const {
    CellCursor cursor(text, dialect_.separator);
    const char mark = mark_;
    bool fits = true;
    for (const Slot& slot : slots_) {
      fits = !cursor.done();
      double value = 0;
      if (slot.of_numbers != nullptr && !(slot.keeps_zeros && has_leading_zero(cursor.rest())) &&
          take_number(cursor, mark, value)) {
        slot.of_numbers->set_number(row, value);
        continue;
      }
      const std::string_view cell = cursor.take();
      for (ColumnBuilder* builder : slot.builders) builder->set_cell(row, cell, notation_);
    }
    for (std::size_t spare = 0; fits && !cursor.done(); ++spare) {
      fits = spare < dialect_.spare_cells && cursor.take().empty();
    }
    return fits && cursor.quote_problem() == nullptr;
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
    /// The only builder, if it takes numbers.
    ColumnBuilder* of_numbers = nullptr;
    bool keeps_zeros = false;
  };

  Dialect dialect_;
  Notation notation_;
  char mark_;
  std::vector<Slot> slots_;
};

Fault check_last_row(std::string_view text, const Dialect& dialect, bool lacks_ending, std::size_t row) {
  CellCursor cursor(text, dialect.separator);
  std::string_view cell = cursor.take();
  // A spreadsheet's row of sums would otherwise pass for a measurement.
  if (spells_summary(cell)) {
    return {row, fmt::format(": the last row starts with {}, so it seems to be a summary. Remove it.",
                             in_quotes(cell))};
  }
  while (!cursor.done()) cell = cursor.take();
  if (!lacks_ending || count_decimals(cell) >= dialect.last_decimals ||
      (!cell.empty() && spells_missing(cell)))
    return {};
  return {
      row,
      fmt::format(
          ": it ends in {}, where other lines have {}. {}, or end it with a line break if it is whole.",
          in_quotes(cell), counted(static_cast<std::int64_t>(dialect.last_decimals), "decimal"), kCutOff)};
}

}  // namespace

TextNotes read_text_rows(const Source& source, const RowIndex& index, FileRows rows,
                         std::span<const Target> targets) {
  const Bookmark& start =
      *std::prev(std::ranges::upper_bound(index.bookmarks, rows.first, {}, &Bookmark::row));
  RowReader reader(source, index, start);
  for (std::int64_t row = start.row; row < rows.first; ++row) reader.next();

  const RowParser parser(source, index.notation, targets);
  LibsvmParser libsvm(source, targets);
  TextNotes notes;
  std::int64_t expected_line = 0;
  for (std::size_t done = 0; done < rows.in_share.count; ++done) {
    const std::string_view text = reader.next();
    const std::int64_t row = rows.first + static_cast<std::int64_t>(done);
    const std::size_t place = rows.in_share.first + done;
    const bool is_last = row == index.rows - 1;
    if (reader.line() != std::exchange(expected_line, reader.line() + 1))
      notes.anchors.push_back({row, reader.line()});
    if (source.format == Format::libsvm) {
      if (std::string problem = libsvm.parse(text, place); !problem.empty())
        notes.fault.merge({place, std::move(problem)});
    } else if (!parser.parse(text, place) && !notes.fault) {
      notes.fault = {place, parser.explain(text, is_last)};
    }
    if (is_last) notes.fault.merge(check_last_row(text, source.dialect, reader.lacked_line_ending(), place));
  }
  return notes;
}

}  // namespace wearcast::io
