#include "trees/grower/bins.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <utility>

#include "wearcast/table/statistics.hpp"

namespace wearcast::trees {
namespace {

/// A threshold that is at least `low` and below `high`, even when they are neighbouring doubles.
double between(double low, double high) {
  const double middle = low / 2 + high / 2;
  return low <= middle && middle < high ? middle : low;
}

/// Hands each rank the whole sample of one of the features from `first` on, so that none holds all of them.
std::vector<double> distribute_samples(const Communicator& comm, const Design& design,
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
  Buffer<std::size_t> ends(sorted.size());
  std::size_t values = 0;
  for (std::size_t i = 1; i <= sorted.size(); ++i) {
    if (i == sorted.size() || sorted[i] != sorted[i - 1]) ends[values++] = i;
  }
  ends.resize(values);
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
    std::vector<double> values = distribute_samples(comm, design, sample, all.size());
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

BinFinder::BinFinder(const FeatureBins& bins) : edges_(bins.edges), edges_before_(Grid::kCells + 1) {
  if (!edges_.empty()) {
    const double scale = (Grid::kCells - 1) / (edges_.back() / 2 - edges_.front() / 2);
    grid_ = {edges_.front() / 2, std::isfinite(scale) ? scale : 0};
  }
  std::vector<std::int32_t> cells(edges_.size());
  dense_loops().find_cells(grid_, edges_, cells.data());
  for (const std::int32_t cell : cells) ++edges_before_[static_cast<std::size_t>(cell)];
  first_step_ = std::bit_floor(std::max<std::size_t>(1, std::ranges::max(edges_before_)));
  std::uint8_t before = 0;
  for (std::uint8_t& entry : edges_before_) before += std::exchange(entry, before);
  edges_before_.back() = kMissingBin;
  edges_.resize(kMissingBin + 2 * first_step_, std::numeric_limits<double>::infinity());
}

void BinFinder::find(std::span<const double> values, std::uint8_t* bins) const {
  std::array<std::int32_t, kBlockRows> cells;  // NOLINT(*-member-init): filled below
  // A block of values takes each step together, so that none waits for its own last load.
  for_each_block(
      values.size(), [&, edges = edges_.data(), edges_before = edges_before_.data()](RowRange block) {
        const double* wanted = &values[block.first];
        std::uint8_t* found = bins + block.first;
        const auto advance = [=](std::size_t step, auto start_of) {
          for (std::size_t i = 0; i < block.count; ++i) {
            const std::size_t start = start_of(i);
            found[i] = static_cast<std::uint8_t>(
                start + step * static_cast<std::size_t>(edges[start + step - 1] < wanted[i]));
          }
        };
        dense_loops().find_cells(grid_, {wanted, block.count}, cells.data());
        advance(first_step_, [&cells, edges_before](std::size_t i) { return edges_before[cells[i]]; });
        for (std::size_t step = first_step_ / 2; step > 0; step /= 2)
          advance(step, [=](std::size_t i) { return found[i]; });
      });
}

BinSplit BinSplit::up_to(std::uint32_t feature, int last_left_bin, bool missing_left) {
  CategorySet left = ~CategorySet() >> static_cast<std::size_t>(kMissingBin - last_left_bin);
  left[kMissingBin] = missing_left;
  return {feature, left, last_left_bin};
}

BinnedRows::BinnedRows(const Design& design, const RowMask& mask, std::span<const FeatureBins> bins,
                       const std::function<void(std::size_t)>& release)
    : rows_(static_cast<std::size_t>(std::ranges::count(mask, 1))), features_(bins.size()) {
  if (release) release(0);
  // Zeroed, because vectors read past the last row.
  bins_.resize(tiles() * features_ * kColumnStride, 0);
  std::vector<double> scratch(kTileRows);
  for (std::size_t feature = 0; feature < features_; ++feature) {
    const BinFinder finder(bins[feature]);
    std::size_t row = 0;
    for (std::size_t first = 0; first < mask.size(); first += kTileRows) {
      const RowRange range{first, std::min(kTileRows, mask.size() - first)};
      std::span<const double> values = design.features[feature].read(range, scratch.data());
      if (rows_ < mask.size()) values = {scratch.data(), keep_masked(values, &mask[first], scratch.data())};
      while (!values.empty()) {
        const std::size_t count = std::min(values.size(), kTileRows - row % kTileRows);
        finder.find(values.first(count), &bins_[offset(row, feature)]);
        values = values.subspan(count);
        row += count;
      }
    }
    if (release) release(feature + 1);
  }
}

BinnedRows::BinnedRows(const Communicator& comm, const BinnedRows& own)
    : rows_(static_cast<std::size_t>(comm.sum(static_cast<std::int64_t>(own.rows_)))),
      features_(own.features_) {
  std::vector<std::uint8_t> mine;
  mine.reserve(own.rows_ * features_);
  for (std::size_t feature = 0; feature < features_; ++feature) {
    for (std::size_t tile = 0; tile < own.tiles(); ++tile) {
      const std::uint8_t* bins = own.at(tile * kTileRows, feature);
      mine.insert(mine.end(), bins, bins + own.rows_of(tile).count);
    }
  }
  const std::vector<std::uint8_t> all = comm.concatenate(mine);
  bins_.resize(tiles() * features_ * kColumnStride, 0);
  const std::uint8_t* next = all.data();
  std::size_t first = 0;
  for (const std::size_t count : comm.all_gather(own.rows_)) {
    for (std::size_t feature = 0; feature < features_; ++feature) {
      for (std::size_t row = first; row < first + count;) {
        const std::size_t size = std::min(first + count - row, kTileRows - row % kTileRows);
        std::copy_n(std::exchange(next, next + size), size, &bins_[offset(row, feature)]);
        row += size;
      }
    }
    first += count;
  }
}

}  // namespace wearcast::trees
