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

/// A place in a text file from which to read on: the first line that starts at or after the byte.
struct Bookmark {
  std::int64_t byte = 0;
  /// How many rows start before that line.
  std::int64_t row = 0;
  std::int64_t line = 0;
  bool inside_quotes = false;
};

struct RowIndex {
  std::int64_t rows = 0;
  /// In order. None for HDF5.
  std::vector<Bookmark> bookmarks;
  /// The sample's, or what the rest of the file shows where that left it open.
  Notation notation;
  /// Whether any row takes up more than one line.
  bool has_line_breaks = false;
  /// The number of a last row's line that has no ending, or 0.
  std::int64_t open_line = 0;
};

/// Collective. One index per file. The ranks count the rows of text files in equal runs of bytes.
std::vector<RowIndex> index_rows(const Communicator& comm, std::span<const Source> sources);

}  // namespace wearcast::io
