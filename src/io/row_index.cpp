#include "io/row_index.hpp"

#include <algorithm>

#include "io/cell_cursor.hpp"
#include "io/input_file.hpp"

namespace wearcast::io {
namespace {

/// A rank passes over at most one piece on the way to its first row.
constexpr std::int64_t kPiecesPerRank = 32;
constexpr std::int64_t kLeastPieceBytes = 1024;

/// The lines of a file that start in a run of bytes.
struct Piece {
  std::size_t file = 0;
  std::int64_t first_byte = 0;
  std::int64_t end_byte = 0;
  std::int64_t lines = 0;
  std::int64_t rows = 0;
  bool ends_at_overlong_line = false;
};

std::vector<Piece> own_pieces(const Communicator& comm, std::span<const Source> sources) {
  std::int64_t total = 0;
  for (const Source& source : sources) total += source.dialect.end_byte - source.dialect.first_byte;
  const std::int64_t step = std::max(kLeastPieceBytes, total / (kPiecesPerRank * comm.size()));
  const std::int64_t per_rank = total / comm.size() + 1;
  std::vector<Piece> pieces;
  std::int64_t passed = 0;
  for (std::size_t file = 0; file < sources.size(); ++file) {
    const Dialect& dialect = sources[file].dialect;
    for (std::int64_t first = dialect.first_byte; first < dialect.end_byte; first += step) {
      const std::int64_t end = std::min(first + step, dialect.end_byte);
      if (passed / per_rank == comm.rank()) pieces.push_back({file, first, end});
      passed += end - first;
    }
  }
  return pieces;
}

void count_lines(const Source& source, Piece& piece) {
  LineReader reader(source.path, piece.first_byte, source.dialect.first_byte);
  while (!reader.met_overlong_line() && reader.offset() < piece.end_byte) {
    const auto line = reader.next();
    if (!line) break;
    ++piece.lines;
    if (!is_empty_line(*line, source.dialect.separator)) ++piece.rows;
  }
  piece.ends_at_overlong_line = reader.met_overlong_line();
}

}  // namespace

std::vector<RowIndex> index_rows(const Communicator& comm, std::span<const Source> sources) {
  std::vector<Piece> pieces = own_pieces(comm, sources);
  comm.together([&] {
    for (Piece& piece : pieces) count_lines(sources[piece.file], piece);
  });

  std::vector<RowIndex> indices;
  for (const Source& source : sources) indices.push_back({.rows = source.rows});
  std::int64_t line = 0;
  for (const Piece& piece : comm.concatenate(pieces)) {
    RowIndex& index = indices[piece.file];
    if (index.bookmarks.empty()) line = sources[piece.file].dialect.first_line;
    index.bookmarks.push_back({piece.first_byte, index.rows, line});
    index.rows += piece.rows;
    line += piece.lines;
    if (piece.ends_at_overlong_line) throw overlong_line_error(sources[piece.file].path, line);
  }
  return indices;
}

}  // namespace wearcast::io
