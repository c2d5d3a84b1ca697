#include "wearcast/table/statistics.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>

#include "block_summary.hpp"
#include "wearcast/core/random.hpp"
#include "wearcast/table/quantiles.hpp"
#include "wearcast/table/table.hpp"

namespace wearcast {
namespace {

/// The block's masked values that are not missing.
std::span<const double> present_values(std::span<const double> values, std::span<const std::uint8_t> wanted,
                                       double* kept) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    kept[count] = values[i];
    count += is_missing(values[i]) ? 0 : wanted[i];
  }
  return {kept, count};
}

/// One rank's part of a column. Blocks are centred on their own means, since a sum of raw squares cancels
/// when the mean is far from 0, and a second pass over the rows would double the time.
struct Summary {
  struct Block {
    double count;
    double centre;
    double residual;
  };

  std::int64_t count = 0;
  ExactSum sum;
  ExactSum squares;
  double minimum = std::numeric_limits<double>::infinity();
  double maximum = -std::numeric_limits<double>::infinity();
  std::vector<Block> blocks;

  void add(std::size_t size, const BlockSummary& block) {
    count += static_cast<std::int64_t>(size);
    sum.add(block.total);
    squares.add(block.squares);
    minimum = std::min(minimum, block.least);
    maximum = std::max(maximum, block.most);
    blocks.push_back({static_cast<double>(size), block.centre, block.residual});
  }

  ExactSum squares_around(double mean) const {
    ExactSum total = squares;
    for (const auto& [size, centre, residual] : blocks)
      total.add((centre - mean) * (size * (centre - mean) + 2 * residual));
    return total;
  }
};

Summary summarize(const BlockReader& column, const RowMask& mask) {
  Summary summary;
  std::array<double, kBlockRows> scratch{};
  std::array<double, kBlockRows> kept{};
  for_each_block(mask.size(), [&](RowRange block) {
    const auto wanted = std::span(mask).subspan(block.first, block.count);
    if (std::memchr(wanted.data(), 1, wanted.size()) == nullptr) return;
    std::span<const double> values = column(block, scratch.data());
    if (std::memchr(wanted.data(), 0, wanted.size()) == nullptr) {
      if (const BlockSummary whole = summarize_block(values); !is_missing(whole.total))
        return summary.add(block.count, whole);
    }
    values = present_values(values, wanted, kept.data());
    if (!values.empty()) summary.add(values.size(), summarize_block(values));
  });
  return summary;
}

}  // namespace

BlockReader read_from(std::span<const double> values) {
  return [values](RowRange block, double* /*scratch*/) { return values.subspan(block.first, block.count); };
}

std::vector<Moments> moments(const Communicator& comm, std::span<const BlockReader> columns,
                             const RowMask& mask) {
  std::vector<Summary> summaries;
  std::vector<std::int64_t> counts;
  std::vector<ExactSum> sums;
  std::vector<double> minima;
  std::vector<double> maxima;
  for (const BlockReader& column : columns) {
    const Summary& summary = summaries.emplace_back(summarize(column, mask));
    counts.push_back(summary.count);
    sums.push_back(summary.sum);
    minima.push_back(summary.minimum);
    maxima.push_back(summary.maximum);
  }
  comm.sum(counts);
  comm.sum(sums);
  comm.min(minima);
  comm.max(maxima);

  std::vector<Moments> result(columns.size());
  std::vector<ExactSum> squares(columns.size());
  for (std::size_t j = 0; j < columns.size(); ++j) {
    if (counts[j] == 0) continue;
    const double mean = std::clamp(sums[j].value() / static_cast<double>(counts[j]), minima[j], maxima[j]);
    result[j] = {.count = counts[j], .mean = mean, .minimum = minima[j], .maximum = maxima[j]};
    squares[j] = summaries[j].squares_around(mean);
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
  sort_values(values);
}

}  // namespace wearcast
