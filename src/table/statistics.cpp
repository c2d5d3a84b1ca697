#include "wearcast/table/statistics.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>
#include <limits>

#include "wearcast/core/random.hpp"
#include "wearcast/table/table.hpp"

namespace wearcast {
namespace {

/// Calls `visit` with each block's masked values that are not missing.
template <class Visit>
void for_each_present(const BlockReader& column, const RowMask& mask, Visit visit) {
  std::array<double, kBlockRows> scratch{};
  std::array<double, kBlockRows> present{};
  for_each_block(mask.size(), [&](RowRange block) {
    const auto wanted = std::span(mask).subspan(block.first, block.count);
    if (std::ranges::find(wanted, 1) == wanted.end()) return;
    const std::span<const double> values = column(block, scratch.data());
    std::size_t count = 0;
    for (std::size_t i = 0; i < block.count; ++i) {
      present[count] = values[i];
      count += is_missing(values[i]) ? 0 : wanted[i];
    }
    visit(std::span<const double>(present.data(), count));
  });
}

}  // namespace

BlockReader read_from(std::span<const double> values) {
  return [values](RowRange block, double* /*scratch*/) { return values.subspan(block.first, block.count); };
}

std::vector<Moments> moments(const Communicator& comm, std::span<const BlockReader> columns,
                             const RowMask& mask) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  std::vector<std::int64_t> counts(columns.size());
  std::vector<ExactSum> sums(columns.size());
  std::vector<double> minima(columns.size(), kInfinity);
  std::vector<double> maxima(columns.size(), -kInfinity);
  for (std::size_t j = 0; j < columns.size(); ++j) {
    for_each_present(columns[j], mask, [&](std::span<const double> values) {
      if (values.empty()) return;
      counts[j] += static_cast<std::int64_t>(values.size());
      sums[j].add(lane_sum(values.size(), [&](std::size_t i) { return values[i]; }));
      double least = minima[j];
      double most = maxima[j];
      for (const double value : values) {
        least = std::min(least, value);
        most = std::max(most, value);
      }
      minima[j] = least;
      maxima[j] = most;
    });
  }
  comm.sum(counts);
  comm.sum(sums);
  comm.min(minima);
  comm.max(maxima);

  // A second pass, since a sum of raw squares cancels when the mean is far from 0.
  std::vector<Moments> result(columns.size());
  std::vector<ExactSum> squares(columns.size());
  for (std::size_t j = 0; j < columns.size(); ++j) {
    if (counts[j] == 0) continue;
    const double mean = std::clamp(sums[j].value() / static_cast<double>(counts[j]), minima[j], maxima[j]);
    result[j] = {.count = counts[j], .mean = mean, .minimum = minima[j], .maximum = maxima[j]};
    for_each_present(columns[j], mask, [&](std::span<const double> values) {
      squares[j].add(
          lane_sum(values.size(), [&](std::size_t i) { return (values[i] - mean) * (values[i] - mean); }));
    });
  }
  comm.sum(squares);
  for (std::size_t j = 0; j < columns.size(); ++j) result[j].squares = squares[j].value();
  return result;
}

Moments moments(const Communicator& comm, std::span<const double> values, const RowMask& mask) {
  const std::array columns{read_from(values)};
  return moments(comm, columns, mask).front();
}

std::vector<std::size_t> sample_rows(const Communicator& comm, const Share& share, const RowMask& mask,
                                     std::int64_t most) {
  const std::int64_t stride = std::max<std::int64_t>(1, (count_rows(comm, mask) + most - 1) / most);
  // One row at random from each stretch: a fixed stride could keep step with a machine's cycle.
  const Random random(0, Purpose::row_sample);
  std::vector<std::size_t> rows;
  for (std::int64_t start = share.first_row / stride * stride; start < share.end_row(); start += stride) {
    const std::uint64_t step =
        random.below(static_cast<std::uint64_t>(stride), 0, static_cast<std::uint64_t>(start));
    const std::int64_t identity = start + static_cast<std::int64_t>(step);
    if (identity < share.first_row || identity >= share.end_row()) continue;
    const auto row = static_cast<std::size_t>(identity - share.first_row);
    if (mask[row] != 0) rows.push_back(row);
  }
  return rows;
}

std::vector<double> gather_rows(const Communicator& comm, std::span<const double> values,
                                std::span<const std::size_t> rows) {
  std::vector<double> picked(rows.size());
  std::ranges::transform(rows, picked.begin(), [&](std::size_t row) { return values[row]; });
  return comm.concatenate(picked);
}

void sort_present(std::vector<double>& values) {
  std::erase_if(values, is_missing);
  for (double& value : values) value += 0.0;
  hwy::Sorter()(values.data(), values.size(), hwy::SortAscending());
}

}  // namespace wearcast
