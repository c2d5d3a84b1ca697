#include "trees/bins.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "wearcast/table/statistics.hpp"

namespace wearcast {
namespace {

/// At least `low` and below `high`, even when they are neighbouring doubles.
double between(double low, double high) {
  const double middle = low / 2 + high / 2;
  return low <= middle && middle < high ? middle : low;
}

/// Hands each rank the whole sample of one of the features from `first` on, so that none holds all of them.
std::vector<double> deal_samples(const Communicator& comm, const Design& design,
                                 std::span<const std::size_t> sample, std::size_t first) {
  const auto ranks = static_cast<std::size_t>(comm.size());
  std::vector<std::vector<double>> values(ranks);
  for (std::size_t rank = 0; rank < ranks && first + rank < design.features.size(); ++rank) {
    const Feature& feature = design.features[first + rank];
    if (feature.categories == 0) values[rank] = feature.at(sample);
  }
  std::vector<double> mine;
  comm.exchange(std::vector<std::span<const double>>(values.begin(), values.end()), mine);
  return mine;
}

}  // namespace

FeatureBins FeatureBins::of_categories(std::size_t categories) {
  FeatureBins bins{.categorical = true};
  for (std::size_t next = 1; next < categories; ++next) bins.edges.push_back(static_cast<double>(next) - 0.5);
  return bins;
}

FeatureBins FeatureBins::of_sample(std::span<const double> sorted, std::size_t most_bins) {
  std::vector<std::size_t> ends;
  for (std::size_t i = 1; i <= sorted.size(); ++i) {
    if (i == sorted.size() || sorted[i] != sorted[i - 1]) ends.push_back(i);
  }
  const auto size_of = [&](std::size_t value) { return ends[value] - (value == 0 ? 0 : ends[value - 1]); };

  // A value that fills a bin by itself gets one, and the other values share out the other bins.
  const auto is_heavy = [&](std::size_t value) { return size_of(value) * most_bins >= sorted.size(); };
  std::size_t light_rows = sorted.size();
  std::size_t heavy_values = 0;
  for (std::size_t value = 0; value < ends.size(); ++value) {
    if (!is_heavy(value)) continue;
    light_rows -= size_of(value);
    ++heavy_values;
  }

  FeatureBins bins;
  std::size_t filled = 0;
  for (std::size_t value = 0; value + 1 < ends.size() && bins.count() < most_bins; ++value) {
    const std::size_t bins_left = most_bins - bins.edges.size();
    const std::size_t light_bins = bins_left - std::min(bins_left, heavy_values);
    if (is_heavy(value)) {
      --heavy_values;
    } else {
      filled += size_of(value);
    }
    if (ends.size() - value <= bins_left || is_heavy(value) || (is_heavy(value + 1) && light_bins > 0) ||
        (filled > 0 && filled * light_bins >= light_rows)) {
      bins.edges.push_back(between(sorted[ends[value] - 1], sorted[ends[value]]));
      light_rows -= filled;
      filled = 0;
    }
  }
  return bins;
}

std::vector<FeatureBins> fit_bins(const Communicator& comm, const Design& design,
                                  std::span<const std::size_t> sample, std::size_t most_bins) {
  std::vector<FeatureBins> all;
  while (all.size() < design.features.size()) {
    std::vector<double> values = deal_samples(comm, design, sample, all.size());
    sort_present(values);
    const std::vector<double> mine = FeatureBins::of_sample(values, most_bins).edges;
    const std::vector<double> edges = comm.concatenate(mine);
    const double* next = edges.data();
    for (const std::size_t count : comm.all_gather(mine.size())) {
      if (all.size() == design.features.size()) break;
      const std::size_t categories = design.features[all.size()].categories;
      all.push_back(categories > 0 ? FeatureBins::of_categories(categories)
                                   : FeatureBins{{next, next + count}});
      next += count;
    }
  }
  return all;
}

BinFinder::BinFinder(const FeatureBins& bins) : edges_(bins.edges) {
  edges_.resize(std::bit_ceil(bins.count()), std::numeric_limits<double>::infinity());
}

void BinFinder::find(std::span<const double> values, std::uint8_t* bins) const {
  const double* edges = edges_.data();
  const std::size_t half = edges_.size() / 2;
  // Several searches advance together, because each step of one waits for a load.
  const auto search = [&]<std::size_t kTogether>(std::size_t first) {
    const double* wanted = values.data() + first;
    std::array<std::size_t, kTogether> below{};
    for (std::size_t step = half; step > 0; step /= 2) {
      for (std::size_t i = 0; i < kTogether; ++i)
        below[i] += edges[below[i] + step - 1] < wanted[i] ? step : 0;
    }
    for (std::size_t i = 0; i < kTogether; ++i) {
      bins[first + i] = is_missing(wanted[i]) ? kMissingBin : static_cast<std::uint8_t>(below[i]);
    }
  };
  std::size_t first = 0;
  for (; first + 8 <= values.size(); first += 8) search.operator()<8>(first);
  for (; first < values.size(); ++first) search.operator()<1>(first);
}

BinSplit BinSplit::up_to(std::uint32_t feature, int last_left_bin, bool missing_left) {
  CategorySet left = ~CategorySet() >> static_cast<std::size_t>(kMissingBin - last_left_bin);
  left[kMissingBin] = missing_left;
  return {feature, left, last_left_bin};
}

}  // namespace wearcast
