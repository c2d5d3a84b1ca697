#include "wearcast/table/share.hpp"

#include <numeric>

namespace wearcast {

Share Share::of(std::int64_t total_rows, int rank, int ranks) {
  constexpr auto kBlock = static_cast<std::int64_t>(kBlockRows);
  const std::int64_t blocks = (total_rows + kBlock - 1) / kBlock;
  const auto start = [&](std::int64_t of_rank) {
    return std::min(total_rows, blocks * of_rank / ranks * kBlock);
  };
  return {total_rows, start(rank), static_cast<std::size_t>(start(rank + 1) - start(rank))};
}

std::int64_t count_rows(const Communicator& comm, const RowMask& mask) {
  return comm.sum(std::accumulate(mask.begin(), mask.end(), std::int64_t{0}));
}

}  // namespace wearcast
