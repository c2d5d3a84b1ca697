#include "text/pieces.hpp"

#include <algorithm>
#include <limits>

namespace wearcast::io {

std::vector<Piece> own_pieces(const Communicator& comm, std::span<const Source> sources) {
  // A rank passes over at most one piece on the way to its first row.
  constexpr std::int64_t kPiecesPerRank = 32;
  constexpr std::int64_t kLeastPieceBytes = 1024;
  std::int64_t total = 0;
  for (const Source& source : sources) total += source.dialect.end_byte;
  const std::int64_t step = std::max(kLeastPieceBytes, total / (kPiecesPerRank * comm.size()));
  const std::int64_t per_rank = total / comm.size() + 1;

  std::vector<Piece> pieces;
  std::int64_t passed = 0;
  for (std::size_t file = 0; file < sources.size(); ++file) {
    const Dialect& dialect = sources[file].dialect;
    if (sources[file].format == Format::hdf5) continue;
    const auto deal = [&](std::int64_t first, std::int64_t end, std::int64_t middle) {
      if ((passed + middle) / per_rank == comm.rank()) pieces.push_back({file, first, end});
    };
    if (sources[file].coding.is_plain()) {
      for (std::int64_t first = dialect.first_byte; first < dialect.end_byte; first += step)
        deal(first, std::min(first + step, dialect.end_byte), first);
    } else {
      deal(dialect.first_byte, std::numeric_limits<std::int64_t>::max(), dialect.end_byte / 2);
    }
    passed += dialect.end_byte;
  }
  return pieces;
}

}  // namespace wearcast::io
