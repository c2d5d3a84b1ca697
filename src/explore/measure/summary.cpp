#include "wearcast/explore/summary.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

#include "measure/by_group.hpp"
#include "wearcast/core/random.hpp"
#include "wearcast/features/variable.hpp"

namespace wearcast {
namespace {

/// Columns are sorted in batches of about this many cells of all ranks, which share their messages.
constexpr std::int64_t kBatchCells = 1 << 22;

/// Sums a hash of each cell with its row, so that the result does not depend on the ranks.
std::uint64_t hash_column(const Communicator& comm, const Column& column, std::int64_t first_row) {
  constexpr std::uint64_t kOdd = 0xD6E8FEB86659FD93;
  std::vector<std::uint64_t> texts(column.levels.size());
  std::ranges::transform(column.levels, texts.begin(), hash_text);
  std::uint64_t sum = 0;
  auto row = static_cast<std::uint64_t>(first_row);
  for (const double value : column.values) {
    std::uint64_t bits = is_missing(value) ? 1
                         : column.is_text  ? texts[static_cast<std::size_t>(value)]
                                           : std::bit_cast<std::uint64_t>(value + 0.0);
    for (const std::uint64_t salt : {std::uint64_t{0}, ++row, row})
      bits = (bits ^ (bits >> 32) ^ salt) * kOdd;
    sum += bits ^ (bits >> 32);
  }
  const std::vector<std::uint64_t> sums = comm.all_gather(sum);
  return std::reduce(sums.begin(), sums.end());
}

/// The sums of the first to the fourth power of `value * factor - centre`.
std::array<double, 4> power_sums(const Communicator& comm, std::span<const double> values, double factor,
                                 double centre) {
  std::array<ExactSum, 4> sums;
  std::array<double, kBlockRows> centred{};
  for_each_block(values.size(), [&](RowRange block) {
    for (std::size_t i = 0; i < block.count; ++i) {
      const double value = values[block.first + i];
      centred[i] = is_missing(value) ? 0 : value * factor - centre;
    }
    sums[0].add(lane_sum(block.count, [&](std::size_t i) { return centred[i]; }));
    sums[1].add(lane_sum(block.count, [&](std::size_t i) { return centred[i] * centred[i]; }));
    sums[2].add(lane_sum(block.count, [&](std::size_t i) { return centred[i] * centred[i] * centred[i]; }));
    sums[3].add(lane_sum(
        block.count, [&](std::size_t i) { return (centred[i] * centred[i]) * (centred[i] * centred[i]); }));
  });
  comm.sum(sums);
  return {sums[0].value(), sums[1].value(), sums[2].value(), sums[3].value()};
}

void add_moments(const Communicator& comm, std::span<const double> values, ColumnSummary& summary) {
  const Box& box = summary.box;
  const auto n = static_cast<double>(box.count);
  // A power of two costs no digits, and keeps fourth powers of 1e300 and of 1e-300 in range.
  const int exponent = std::clamp(std::ilogb(std::max({-box.minimum, box.maximum, 1e-300})), -1000, 1000);
  const double factor = std::ldexp(1.0, -exponent);
  // The median is within one standard deviation of the mean, so moving the centre there cancels little.
  const auto [s1, s2, s3, s4] = power_sums(comm, values, factor, box.median * factor);
  const double shift = s1 / n;
  const double m2 = s2 - shift * s1;
  const double m3 = s3 - shift * (3 * s2 - 2 * shift * s1);
  const double m4 = s4 - shift * (4 * s3 - shift * (6 * s2 - 3 * shift * s1));
  summary.mean = (box.median * factor + shift) / factor;
  if (n > 1) summary.sd = std::sqrt(m2 / (n - 1)) / factor;
  if (n > 2) summary.skewness = m2 > 0 ? n * std::sqrt(n - 1) / (n - 2) * m3 / (m2 * std::sqrt(m2)) : 0;
  if (n > 3)
    summary.kurtosis =
        m2 > 0 ? (n - 1) * (n * (n + 1) * m4 / (m2 * m2) - 3 * (n - 1)) / ((n - 2) * (n - 3)) : 0;
}

/// Each whole value covers a width of 1, and one that lies across an edge is shared between the two bins.
/// Otherwise bins would hold unequal numbers of whole values, and look like a comb.
std::vector<std::int64_t> count_whole_values(const Communicator& comm, std::span<const double> sorted,
                                             double minimum, std::int64_t width, std::int64_t bins) {
  std::vector<std::int64_t> rows_before;
  for (std::int64_t edge = 0; edge <= bins; ++edge) {
    const std::int64_t values_before = edge * width / bins;
    const auto [first, last] = std::ranges::equal_range(sorted, minimum + static_cast<double>(values_before));
    // In units of 1 / bins, so that the ranks' parts add up exactly.
    rows_before.push_back((first - sorted.begin()) * bins + (last - first) * (edge * width % bins));
  }
  comm.sum(rows_before);
  std::vector<std::int64_t> counts;
  for (std::size_t edge = 1; edge < rows_before.size(); ++edge)
    counts.push_back((rows_before[edge] + bins / 2) / bins - (rows_before[edge - 1] + bins / 2) / bins);
  return counts;
}

Histogram histogram_of(const Communicator& comm, std::span<const double> sorted,
                       const ColumnSummary& summary) {
  double low = summary.box.minimum;
  double high = summary.box.maximum;
  double bins = std::clamp(std::round(std::sqrt(static_cast<double>(summary.count))), 4.0, 60.0);
  Histogram histogram;
  if (summary.is_whole && high - low < 1e9 && std::max(-low, high) < 1e15) {
    const double width = high - low + 1;
    bins = std::min(bins, width);
    histogram.counts = count_whole_values(comm, sorted, low, std::llround(width), std::llround(bins));
    // A bar for a single value is centred on it.
    low -= bins == width ? 0.5 : 0;
    high += bins == width ? 0.5 : 0;
  }
  for (int edge = 0; edge <= bins; ++edge) histogram.edges.push_back(std::lerp(low, high, edge / bins));
  if (!histogram.counts.empty()) return histogram;
  auto start = sorted.begin();
  for (std::size_t bin = 1; bin < histogram.edges.size(); ++bin) {
    const bool is_last = bin + 1 == histogram.edges.size();
    const auto end = is_last ? sorted.end() : std::lower_bound(start, sorted.end(), histogram.edges[bin]);
    histogram.counts.push_back(end - std::exchange(start, end));
  }
  comm.sum(histogram.counts);
  return histogram;
}

void add_levels(const Communicator& comm, const Column& column, ColumnSummary& summary) {
  const std::vector<std::int64_t> counts = group_sizes(comm, column);
  summary.count = std::reduce(counts.begin(), counts.end());
  summary.distinct = std::ssize(counts) - std::ranges::count(counts, 0);
  for (const std::size_t level : commonest_codes(counts, kMostListedLevels))
    summary.levels.emplace_back(column.levels[level], counts[level]);
}

void summarize_batch(const Communicator& comm, const Share& share, std::span<const Column> columns,
                     std::vector<ColumnSummary>& summaries) {
  std::vector<std::vector<double>> sorted(columns.size());
  std::vector<std::int64_t> fractional(columns.size());
  for (std::size_t j = 0; j < columns.size(); ++j) {
    if (!columns[j].is_text) sorted[j].assign(columns[j].values.begin(), columns[j].values.end());
    sort_present(sorted[j]);
    fractional[j] = std::ranges::any_of(sorted[j], [](double value) { return value != std::floor(value); });
  }
  comm.max(fractional);
  const std::vector<Box> boxes = boxes_of(comm, sorted);
  for (std::size_t j = 0; j < columns.size(); ++j) {
    const Column& column = columns[j];
    ColumnSummary summary{.name = column.name,
                          .is_text = column.is_text,
                          .time = column.time,
                          .count = boxes[j].count,
                          .hash = hash_column(comm, column, share.first_row),
                          .box = boxes[j],
                          .is_whole = boxes[j].count > 0 && fractional[j] == 0};
    if (summary.count > 0) {
      add_moments(comm, column.values, summary);
      summary.histogram = histogram_of(comm, sorted[j], summary);
    }
    if (column.is_text) add_levels(comm, column, summary);
    summary.missing = share.total_rows - summary.count;
    summaries.push_back(std::move(summary));
  }
}

}  // namespace

std::vector<ColumnSummary> summarize_columns(const Communicator& comm, const Table& table) {
  const auto batch = static_cast<std::size_t>(kBatchCells / (table.share.total_rows + 1000) + 1);
  std::vector<ColumnSummary> summaries;
  for (std::span<const Column> rest = table.columns; !rest.empty();) {
    const std::size_t count = std::min(batch, rest.size());
    summarize_batch(comm, table.share, rest.first(count), summaries);
    rest = rest.subspan(count);
  }
  return summaries;
}

}  // namespace wearcast
