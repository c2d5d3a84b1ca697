#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "source.hpp"

namespace wearcast::io {

/// The lines of a text file that start in a range of bytes.
struct Piece {
  std::size_t file = 0;
  std::int64_t first_byte = 0;
  std::int64_t end_byte = 0;
};

/// This rank's part of the text files, in order. A compressed or recoded file is one piece.
std::vector<Piece> own_pieces(const Communicator& comm, std::span<const Source> sources);

/// Collective. Sets `rows` and `index` of the files whose rows have to be counted. Each rank counts in an
/// equal part of the text files' bytes.
void index_rows(const Communicator& comm, std::span<Source> sources);

}  // namespace wearcast::io
