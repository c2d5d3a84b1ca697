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

Share Share::holding(std::size_t rows, const Communicator& comm) {
  const std::vector<std::int64_t> counts = comm.all_gather(static_cast<std::int64_t>(rows));
  const auto sum_to = [&](int rank) {
    return std::accumulate(counts.begin(), counts.begin() + rank, std::int64_t{0});
  };
  return {sum_to(comm.size()), sum_to(comm.rank()), rows};
}

Buffer<double> fetch_share(const Communicator& comm, std::span<const double> values, const Share& held,
                           const Share& wanted) {
  const auto local = [&](std::int64_t row) {
    return static_cast<std::size_t>(std::clamp(row, held.first_row, held.end_row()) - held.first_row);
  };
  std::vector<std::span<const double>> pieces;
  for (const Share& request : comm.all_gather(wanted)) {
    pieces.push_back(values.first(local(request.end_row())).subspan(local(request.first_row)));
  }
  Buffer<double> fetched;
  comm.exchange(pieces, fetched);
  return fetched;
}

std::vector<std::size_t> rows_in(const RowMask& mask) {
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < mask.size(); ++row) {
    if (mask[row] != 0) rows.push_back(row);
  }
  return rows;
}

RowMask last_share(const Communicator& comm, const RowMask& mask, double fraction) {
  const std::vector<std::size_t> rows = rows_in(mask);
  const Share own = Share::holding(rows.size(), comm);
  const std::int64_t first =
      own.total_rows - static_cast<std::int64_t>(fraction * static_cast<double>(own.total_rows));
  RowMask last(mask.size());
  for (std::size_t i = 0; i < rows.size(); ++i)
    last[rows[i]] = own.first_row + static_cast<std::int64_t>(i) >= first ? 1 : 0;
  return last;
}

std::int64_t count_rows(const Communicator& comm, const RowMask& mask) {
  return comm.sum(std::accumulate(mask.begin(), mask.end(), std::int64_t{0}));
}

}  // namespace wearcast
