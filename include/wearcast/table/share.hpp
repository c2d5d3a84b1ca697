#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "wearcast/core/buffer.hpp"
#include "wearcast/parallel/communicator.hpp"

namespace wearcast {

/// Shares are cut at multiples of this many rows, so a block holds the same rows on any number of ranks.
/// Rounded arithmetic stays inside a block; totals of blocks go into an `ExactSum`.
inline constexpr std::size_t kBlockRows = 256;

/// The run of rows that one rank holds. A row's identity is its position in the concatenated input.
struct Share {
  std::int64_t total_rows = 0;
  std::int64_t first_row = 0;
  /// May be 0.
  std::size_t rows = 0;

  static Share of(std::int64_t total_rows, int rank, int ranks);
  static Share of(std::int64_t total_rows, const Communicator& comm) {
    return of(total_rows, comm.rank(), comm.size());
  }
  /// Collective: where this rank's `rows` stand when all ranks' are joined. It need not start at a block.
  static Share holding(std::size_t rows, const Communicator& comm);

  std::int64_t end_row() const { return first_row + static_cast<std::int64_t>(rows); }
};

/// Collective. Fetches the `wanted` rows' values from the ranks that hold them. Ranks may want the same rows.
Buffer<double> fetch_share(const Communicator& comm, std::span<const double> values, const Share& held,
                           const Share& wanted);

/// Consecutive rows, counted from the start of a share.
struct RowRange {
  std::size_t first = 0;
  std::size_t count = 0;
};

template <class Visit>
void for_each_block(std::size_t rows, Visit visit) {
  for (std::size_t first = 0; first < rows; first += kBlockRows) {
    visit(RowRange{first, std::min(kBlockRows, rows - first)});
  }
}

/// 1 for each row of a share that takes part, else 0. Rows are masked, never removed, so they keep their
/// identity.
using RowMask = std::vector<std::uint8_t>;

/// The positions of the masked rows.
std::vector<std::size_t> rows_in(const RowMask& mask);
/// Collective. The last `fraction` of all ranks' masked rows, rounded down.
RowMask last_share(const Communicator& comm, const RowMask& mask, double fraction);

/// Collective. The masked rows of all ranks.
std::int64_t count_rows(const Communicator& comm, const RowMask& mask);

}  // namespace wearcast
