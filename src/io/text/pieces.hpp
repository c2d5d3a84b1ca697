#pragma once

#include <span>
#include <vector>

#include "source.hpp"

namespace wearcast::io {

/// The lines of a text file that start in a run of bytes.
struct Piece {
  std::size_t file = 0;
  std::int64_t first_byte = 0;
  std::int64_t end_byte = 0;
};

/// This rank's part of the text files, in order. A packed or recoded file is one piece.
std::vector<Piece> own_pieces(const Communicator& comm, std::span<const Source> sources);

}  // namespace wearcast::io
