#include "wearcast/features/ordered_sample.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace wearcast {

OrderedSample::OrderedSample(Communicator comm, const RowsOfTools& rows, std::int64_t most)
    : comm_(std::move(comm)) {
  std::vector<std::size_t> masked;
  for (std::size_t row = 0; row < rows.mask.size(); ++row) {
    if (rows.mask[row] != 0) masked.push_back(row);
  }
  // The draw goes by a row's position among the masked ones, so that not even the number of others matters.
  own_rows_ = sample_rows(comm_, Share::holding(masked.size(), comm_), RowMask(masked.size(), 1), most);
  for (std::size_t& row : own_rows_) row = masked[row];
  const std::vector<double> tools = gather_rows(comm_, rows.tools, own_rows_);
  const std::vector<double> times = rows.order ? gather_rows(comm_, *rows.order, own_rows_) : tools;
  sequence_.resize(tools.size());
  std::iota(sequence_.begin(), sequence_.end(), std::size_t{0});
  std::ranges::stable_sort(sequence_, {}, [&](std::size_t i) { return std::pair(tools[i], times[i]); });
}

std::vector<double> OrderedSample::take(std::span<const double> values) const {
  const std::vector<double> gathered = gather_rows(comm_, values, own_rows_);
  std::vector<double> sorted(size());
  std::ranges::transform(sequence_, sorted.begin(), [&](std::size_t i) { return gathered[i]; });
  return sorted;
}

Column OrderedSample::take(const Column& column) const {
  const std::vector<double> values = take(column.values);
  return column.with({values.begin(), values.end()});
}

}  // namespace wearcast
