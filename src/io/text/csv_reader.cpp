#include <fast_float/fast_float.h>

#include <cmath>
#include <utility>

#include "text/format.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/io/cell_cursor.hpp"

namespace wearcast::io {
namespace {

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
  explicit RowParser(const RowRequest& request)
      : dialect_(request.source.dialect),
        notation_(request.source.index.notation),
        slots_(request.source.names.size()) {
    for (const auto& [position, builder] : request.columns) slots_[position].builders.push_back(builder);
    for (Slot& slot : slots_) {
      if (slot.builders.size() == 1 && !slot.builders[0]->reads_text() &&
          !slot.builders[0]->keeps_spellings())
        slot.of_numbers = slot.builders[0];
      slot.keeps_zeros = slot.of_numbers != nullptr && slot.of_numbers->keeps_leading_zeros();
    }
    // No bare cell has a line feed, so that mark lets only whole numbers through.
    mark_ = notation_.decimal == Decimal::point ? '.' : notation_.decimal == Decimal::comma ? ',' : '\n';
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

}  // namespace

RowNotes read_delimited(const RowRequest& request) {
  const RowParser parser(request);
  bool has_failed = false;
  return read_lines(request, [&](std::string_view text, std::size_t row) {
    if (parser.parse(text, row) || std::exchange(has_failed, true)) return std::string();
    return parser.explain(text, request.first + static_cast<std::int64_t>(row - request.in_share.first) ==
                                    request.source.rows - 1);
  });
}

}  // namespace wearcast::io
