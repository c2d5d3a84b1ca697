#include "text/row_index.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "formats.hpp"
#include "text/line_reader.hpp"
#include "text/rows.hpp"
#include "wearcast/core/bytes.hpp"

namespace wearcast::io {
namespace {

/// A piece's totals under one assumption: that it starts inside quotes, or that it does not.
struct Count {
  std::int64_t rows = 0;
  bool inside_quotes = false;
  bool has_line_breaks = false;
  Notation notation{Decimal::unsettled};
};

/// Whether a piece starts inside quotes depends on all before it, so it is counted both ways.
struct PieceCounts {
  Piece piece;
  std::array<Count, 2> counts{{{}, {.inside_quotes = true}}};
  std::int64_t lines = 0;
  bool ends_at_overlong_line = false;
  bool ends_in_open_row = false;
  /// Counted from 1 in the piece, or 0 if no line has one.
  std::int64_t line_of_unpaired_number = 0;
};

Notation first_notation_in(std::string_view line, char separator) {
  Notation notation{Decimal::unsettled};
  if (line.find('.') == std::string_view::npos && line.find(',') == std::string_view::npos) return notation;
  for (CellCursor cursor(line, separator); !cursor.done() && notation.decimal == Decimal::unsettled;)
    notation = notation_of(cursor.take());
  return notation;
}

PieceCounts count_lines(const Source& source, const Piece& piece) {
  const Dialect& dialect = source.dialect;
  const bool seeks_mark = dialect.notation.decimal == Decimal::unsettled;
  PieceCounts found{piece};
  LineReader reader(source.path, source.coding, piece.first_byte, dialect.first_byte);
  bool is_row = false;
  while (reader.offset() < piece.end_byte) {
    const auto line = reader.next();
    if (!line) break;
    ++found.lines;
    is_row = starts_row(*line, source);
    if (source.coding.splits_numbers && found.line_of_unpaired_number == 0 && is_row &&
        has_unpaired_number(*line))
      found.line_of_unpaired_number = found.lines;
    // Caches the state after the line for each state before it, since both counts soon agree.
    std::array<std::optional<bool>, 2> after;
    for (Count& count : found.counts) {
      if (!count.inside_quotes) {
        if (!is_row) continue;
        ++count.rows;
        if (seeks_mark && count.notation.decimal == Decimal::unsettled)
          count.notation = first_notation_in(*line, dialect.separator);
      }
      if (!reader.has_quote() || !source.format->is_delimited) continue;
      std::optional<bool>& inside = after[count.inside_quotes ? 1 : 0];
      if (!inside) inside = ends_inside_quotes(*line, count.inside_quotes, dialect.separator);
      count.inside_quotes = *inside;
      count.has_line_breaks = count.has_line_breaks || *inside;
    }
  }
  found.ends_at_overlong_line = reader.met_overlong_line();
  found.ends_in_open_row = is_row && reader.lacked_line_ending();
  return found;
}

/// Collective. For the formats that count their own rows.
void count_whole_files(const Communicator& comm, std::span<Source> sources) {
  std::vector<Source*> uncounted;
  for (Source& source : sources) {
    if (source.format->count_rows != nullptr) uncounted.push_back(&source);
  }
  if (uncounted.empty()) return;
  // Each rank will have to open a lone file anyway, so none waits for another to count it.
  const bool is_lone = uncounted.size() == 1;
  std::vector<std::string> counts;
  comm.together([&] {
    for (const Source* source :
         is_lone ? std::span<Source* const>(uncounted) : own_files<Source*>(comm, uncounted)) {
      const RowCount count = source->format->count_rows(*source);
      ByteWriter{counts.emplace_back()}(count.rows, count.open_line, count.remark);
    }
  });
  counts = comm.concatenate(counts);
  for (std::size_t file = 0; file < uncounted.size(); ++file) {
    Source& source = *uncounted[file];
    ByteReader{counts[file]}(source.rows, source.index.open_line, source.index.remark);
  }
}

}  // namespace

std::vector<Piece> own_pieces(const Communicator& comm, std::span<const Source> sources) {
  // A rank passes over at most one piece on the way to its first row.
  constexpr std::int64_t kPiecesPerRank = 32;
  constexpr std::int64_t kLeastPieceBytes = 1024;
  constexpr std::int64_t kMostPieceBytes = 8 << 20;
  std::int64_t total = 0;
  for (const Source& source : sources) total += source.format->has_lines ? source.stamp.bytes : 0;
  const std::int64_t step =
      std::clamp(total / (kPiecesPerRank * comm.size()), kLeastPieceBytes, kMostPieceBytes);
  const std::int64_t per_rank = total / comm.size() + 1;

  std::vector<Piece> pieces;
  std::int64_t passed = 0;
  for (std::size_t file = 0; file < sources.size(); ++file) {
    const std::int64_t start = sources[file].dialect.first_byte;
    const std::int64_t size = sources[file].stamp.bytes;
    if (!sources[file].format->has_lines) continue;
    const auto assign = [&](std::int64_t first, std::int64_t end, std::int64_t middle) {
      if ((passed + middle) / per_rank == comm.rank()) pieces.push_back({file, first, end});
    };
    if (sources[file].coding.is_plain()) {
      for (std::int64_t first = start; first < size; first += step)
        assign(first, std::min(first + step, size), first);
    } else {
      assign(start, std::numeric_limits<std::int64_t>::max(), size / 2);
    }
    passed += size;
  }
  return pieces;
}

void index_rows(const Communicator& comm, std::span<Source> sources) {
  std::vector<PieceCounts> counted;
  comm.together([&] {
    for (const Piece& piece : own_pieces(comm, sources)) {
      if (counted.emplace_back(count_lines(sources[piece.file], piece)).ends_at_overlong_line) break;
    }
  });

  for (Source& source : sources) {
    source.index = {.notation = source.dialect.notation};
    if (source.format->has_lines) source.rows = 0;
  }
  count_whole_files(comm, sources);
  std::int64_t line = 0;
  bool inside_quotes = false;
  for (const PieceCounts& found : comm.concatenate(counted)) {
    Source& source = sources[found.piece.file];
    RowIndex& index = source.index;
    if (index.seek_points.empty())
      std::tie(line, inside_quotes) = std::pair(source.dialect.first_line, false);
    index.seek_points.push_back({found.piece.first_byte, source.rows, line, inside_quotes});
    const Count& count = found.counts[inside_quotes ? 1 : 0];
    source.rows += count.rows;
    index.has_line_breaks = index.has_line_breaks || count.has_line_breaks;
    if (index.notation.decimal == Decimal::unsettled) index.notation.decimal = count.notation.decimal;
    inside_quotes = count.inside_quotes;
    if (found.line_of_unpaired_number > 0) {
      throw input_error(
          "{}, line {}: commas are both the separator and the decimal mark, and a number in this line has no "
          "decimals, so its cells cannot be told apart. Correct the line, or export the file with another "
          "separator.",
          source.path, line + found.line_of_unpaired_number - 1);
    }
    line += found.lines;
    if (found.ends_in_open_row) index.open_line = line - 1;
    if (found.ends_at_overlong_line) throw overlong_line_error(source.path, line);
  }
  for (Source& source : sources) {
    // Semicolons come from the locales in which 1.500 may be a whole number.
    Decimal& decimal = source.index.notation.decimal;
    if (decimal == Decimal::unsettled && source.dialect.separator != ';') decimal = Decimal::point;
  }
}

}  // namespace wearcast::io
