#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "io/source.hpp"
#include "wearcast/parallel/communicator.hpp"

namespace wearcast::io {

/// A place in a text file from which to read on. The row and line are those of the first line that starts at
/// or after the byte.
struct Bookmark {
  std::int64_t byte = 0;
  std::int64_t row = 0;
  std::int64_t line = 0;
};

struct RowIndex {
  std::int64_t rows = 0;
  /// In order. None for HDF5.
  std::vector<Bookmark> bookmarks;
};

/// Collective. One index per file. The ranks count the rows of text files in equal runs of bytes.
std::vector<RowIndex> index_rows(const Communicator& comm, std::span<const Source> sources);

}  // namespace wearcast::io
