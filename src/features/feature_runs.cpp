#include "wearcast/features/feature_runs.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "wearcast/numeric/dense.hpp"

namespace wearcast {
namespace {

/// Fewer indicators are faster one by one, in vectors.
constexpr std::size_t kShortestRun = 8;
/// Bounds the table from codes to positions.
constexpr double kMostCodes = 1 << 20;

bool is_plain_indicator(const Feature& feature) {
  return feature.indicates && *feature.indicates >= 0 && *feature.indicates < kMostCodes &&
         feature.offset == 0 && feature.factor == 1;
}

/// Calls `visit(entry)` for each masked row.
void for_each_entry(const FeatureRun& run, const RowMask& rows, auto visit) {
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows[row] != 0) visit(run.at(row));
  }
}

/// An indicator has its own rows' values, its fill in the gaps, and 0 in all other rows.
void count_moments(const Communicator& comm, const FeatureRun& run, std::span<const Feature> features,
                   const RowMask& rows, std::span<Moments> found) {
  // By position. Values of 1 are only counted, since exact sums are slower.
  const std::size_t size = run.gap() + 1;
  std::vector<std::int64_t> counts(2 * size);
  const std::span<std::int64_t> ones = std::span(counts).subspan(size);
  std::vector<ExactSum> sums(size);
  // The least values, and minus the largest.
  std::vector<double> ends(2 * size, std::numeric_limits<double>::infinity());
  for_each_entry(run, rows, [&](FeatureRun::Entry entry) {
    const auto [j, value] = entry;
    ++counts[j];
    if (value == 1) {
      ++ones[j];
    } else {
      sums[j].add(value);
    }
    ends[j] = std::min(ends[j], value + 0.0);
    ends[size + j] = std::min(ends[size + j], 0.0 - value);
  });
  comm.sum(counts);
  comm.sum(sums);
  comm.min(ends);

  const std::int64_t all = count_rows(comm, rows);
  const std::int64_t gaps = counts[run.gap()];
  for (std::size_t j = 0; j < run.size(); ++j) {
    const double fill = features[j].fill;
    const std::int64_t filled = is_missing(fill) ? 0 : gaps;
    const std::array<std::pair<double, std::int64_t>, 3> repeated{
        {{1, ones[j]}, {0, all - gaps - counts[j]}, {fill, filled}}};
    if (all - gaps + filled == 0) continue;
    Moments& own =
        found[j] = {.count = all - gaps + filled, .minimum = ends[j], .maximum = 0.0 - ends[size + j]};
    for (const auto& [value, count] : repeated) {
      if (count == 0) continue;
      sums[j].add(value * static_cast<double>(count));
      own.minimum = std::min(own.minimum, value);
      own.maximum = std::max(own.maximum, value);
    }
    own.mean = std::clamp(sums[j].value() / static_cast<double>(own.count), own.minimum, own.maximum);
    for (const auto& [value, count] : repeated)
      own.squares += count == 0 ? 0 : (value - own.mean) * (value - own.mean) * static_cast<double>(count);
  }
  if (std::equal(ones.begin(), ones.end(), counts.begin())) return;

  std::vector<ExactSum> squares(run.size());
  for_each_entry(run, rows, [&](FeatureRun::Entry entry) {
    const auto [j, value] = entry;
    if (j < run.size() && value != 1) squares[j].add((value - found[j].mean) * (value - found[j].mean));
  });
  comm.sum(squares);
  for (std::size_t j = 0; j < run.size(); ++j) found[j].squares += squares[j].value();
}

}  // namespace

FeatureRun::FeatureRun(std::span<const Feature> all, std::size_t first, std::size_t count)
    : features_(all.subspan(first, count)),
      first_(first),
      codes_(all[first].source),
      times_(all[first].times) {
  for (std::size_t j = 0; count > 1 && j < count; ++j) {
    const auto code = static_cast<std::size_t>(features_[j].indicates.value_or(0));
    positions_.resize(std::max(positions_.size(), code + 1), static_cast<std::uint32_t>(none()));
    positions_[code] = static_cast<std::uint32_t>(j);
  }
}

void FeatureRun::add_products(std::span<const double> coefficients, RowRange range, double* sums) const {
  const std::span<const double> own = coefficients.subspan(first_, size());
  if (size() == 1) {
    std::array<double, kBlockRows> scratch{};
    if (own[0] != 0)
      numeric::add_scaled({sums, range.count}, own[0], features_[0].read(range, scratch.data()));
    return;
  }
  for (std::size_t i = 0; i < range.count; ++i) {
    const auto [position, value] = at(range.first + i);
    if (position != gap() && std::isfinite(value)) {
      if (position != none()) sums[i] += own[position] * value;
      continue;
    }
    for (std::size_t j = 0; j < size(); ++j) {
      if (own[j] != 0) sums[i] += own[j] * (j == position ? value : features_[j].fill);
    }
  }
}

std::vector<FeatureRun> feature_runs(const Communicator& comm, std::span<const Feature> features) {
  std::vector<std::int64_t> starts(features.size(), 1);
  for (std::size_t j = 1; j < features.size(); ++j) {
    const Feature& before = features[j - 1];
    const Feature& feature = features[j];
    if (is_plain_indicator(before) && is_plain_indicator(feature) &&
        before.source.data() == feature.source.data() && before.times.data() == feature.times.data())
      starts[j] = 0;
  }
  comm.max(starts);

  std::vector<FeatureRun> runs;
  std::vector<bool> is_taken;
  for (std::size_t first = 0, end = 0; first < features.size(); first = end) {
    // Two terms can indicate the same level of one column, and a row has room for only one of them.
    is_taken.clear();
    for (; end < features.size() && (end == first || starts[end] == 0); ++end) {
      if (!is_plain_indicator(features[end])) continue;
      const auto code = static_cast<std::size_t>(features[end].indicates.value_or(0));
      is_taken.resize(std::max(is_taken.size(), code + 1));
      if (is_taken[code]) break;
      is_taken[code] = true;
    }
    const std::size_t length = end - first < kShortestRun ? 1 : end - first;
    for (std::size_t j = first; j < end; j += length) runs.emplace_back(features, j, length);
  }
  return runs;
}

std::vector<Moments> feature_moments(const Communicator& comm, std::span<const Feature> features,
                                     const RowMask& rows) {
  std::vector<Moments> found(features.size());
  std::vector<std::size_t> singles;
  std::vector<BlockReader> readers;
  for (const FeatureRun& run : feature_runs(comm, features)) {
    if (run.size() > 1) {
      count_moments(comm, run, features.subspan(run.first()), rows, std::span(found).subspan(run.first()));
    } else {
      singles.push_back(run.first());
      readers.push_back(features[run.first()].reader());
    }
  }
  const std::vector<Moments> of_singles = moments(comm, readers, rows);
  for (std::size_t i = 0; i < singles.size(); ++i) found[singles[i]] = of_singles[i];
  return found;
}

}  // namespace wearcast
