#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "trees/dense_loops.hpp"
#include "trees/ensemble.hpp"

namespace wearcast {

inline constexpr std::uint8_t kMissingBin = kMostBins;
/// Bin edges come from about this many rows, chosen by identity.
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

/// The same on every rank. `sample` holds this rank's sampled rows.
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
  /// For a threshold; -1 if `left` is any set of categories.
  int last_left_bin = -1;

  static BinSplit up_to(std::uint32_t feature, int last_left_bin, bool missing_left);
  bool is_threshold() const { return last_left_bin >= 0; }
};

}  // namespace wearcast
