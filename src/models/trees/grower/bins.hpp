#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "trees/ensemble/ensemble.hpp"
#include "trees/grower/dense_loops.hpp"
#include "wearcast/core/buffer.hpp"

namespace wearcast::trees {

inline constexpr std::uint8_t kMissingBin = kMostBins;
/// Bin edges come from about this many rows, which do not depend on the number of ranks.
inline constexpr std::int64_t kSampleRows = 131072;

/// How one feature's values become bytes. A value's bin is the number of edges below it.
struct FeatureBins {
  std::vector<double> edges;
  /// The edges lie between the categories' numbers, whose order means nothing.
  bool categorical = false;

  static FeatureBins of_categories(std::size_t categories);
  /// A bin for each distinct value if `most_bins` allows, and otherwise bins of about equal counts.
  static FeatureBins of_sample(std::span<const double> sorted, std::size_t most_bins);

  std::size_t count() const { return edges.size() + 1; }
};

/// Collective, with the same result on every rank. `sample` holds this rank's sampled rows.
std::vector<FeatureBins> fit_bins(const Communicator& comm, const Design& design,
                                  std::span<const std::size_t> sample, std::size_t most_bins);

/// A feature's edges, laid out for a search without branches. An even grid over their range tells where to
/// begin, which for most features leaves one comparison.
class BinFinder {
 public:
  explicit BinFinder(const FeatureBins& bins);
  void find(std::span<const double> values, std::uint8_t* bins) const;

 private:
  /// Padded with infinities for the search to run into.
  std::vector<double> edges_;
  Grid grid_;
  /// By cell, the number of edges in earlier cells; and last `kMissingBin`.
  std::vector<std::uint8_t> edges_before_;
  /// A power of two above half the most edges in a cell.
  std::size_t first_step_ = 0;
};

/// Which bins of a feature go to a node's left child.
struct BinSplit {
  std::uint32_t feature = 0;
  /// Includes `kMissingBin`, if missing values go left.
  CategorySet left;
  /// The threshold, or -1 if `left` is any set of categories.
  int last_left_bin = -1;

  static BinSplit up_to(std::uint32_t feature, int last_left_bin, bool missing_left);
  bool is_threshold() const { return last_left_bin >= 0; }
};

/// Rows are stored in tiles, feature by feature, so that routing loads a vector of one feature's bins.
inline constexpr std::size_t kTileRows = 4096;
/// From one feature to the next in a tile. The extra cache line keeps a row's bins in different cache sets.
inline constexpr std::size_t kColumnStride = kTileRows + 64;

/// The bins of a rank's training rows. Masked-out rows are dropped.
class BinnedRows {
 public:
  /// `release`, if given, is told the number of features that are done, from 0 on.
  BinnedRows(const Design& design, const RowMask& mask, std::span<const FeatureBins> bins,
             const std::function<void(std::size_t)>& release = {});
  /// Collective. The rows of all ranks, in rank order.
  BinnedRows(const Communicator& comm, const BinnedRows& own);

  std::size_t rows() const { return rows_; }
  std::size_t features() const { return features_; }
  std::size_t tiles() const { return (rows_ + kTileRows - 1) / kTileRows; }
  RowRange rows_of(std::size_t tile) const {
    return {tile * kTileRows, std::min(kTileRows, rows_ - tile * kTileRows)};
  }
  const std::uint8_t* tile(std::size_t tile) const { return bins_.data() + offset(tile * kTileRows, 0); }
  const std::uint8_t* at(std::size_t row, std::size_t feature) const {
    return bins_.data() + offset(row, feature);
  }

 private:
  std::size_t offset(std::size_t row, std::size_t feature) const {
    return (row / kTileRows * features_ + feature) * kColumnStride + row % kTileRows;
  }

  std::size_t rows_;
  std::size_t features_;
  Buffer<std::uint8_t> bins_;
};

/// Copies the values whose mask is set to the front of `kept`, which has room for all, and returns how many
/// there are.
template <class T>
std::size_t keep_masked(std::span<const T> values, const std::uint8_t* mask, T* kept) {
  if (std::find(mask, mask + values.size(), 0) == mask + values.size()) {
    if (kept != values.data()) std::copy(values.begin(), values.end(), kept);
    return values.size();
  }
  std::size_t count = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    kept[count] = values[i];
    count += mask[i];
  }
  return count;
}

}  // namespace wearcast::trees
