#include "wearcast/trees/ensemble.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "trees/binned_rows.hpp"
#include "trees/tile_tree.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/table/statistics.hpp"

namespace wearcast {
namespace {

/// Bins whose edges are the trees' thresholds, so that comparing bins is comparing values.
std::vector<FeatureBins> bins_of_thresholds(std::span<const Tree> trees, const Design& design) {
  std::vector<FeatureBins> bins(design.features.size());
  for (const Tree& tree : trees) {
    for (const Node& node : tree.nodes) {
      if (node.is_leaf() || node.categories >= 0 || node.value == kAboveAll) continue;
      bins[static_cast<std::size_t>(node.feature)].edges.push_back(node.value);
    }
  }
  for (std::size_t i = 0; i < bins.size(); ++i) {
    const Feature& feature = design.features[i];
    std::vector<double>& edges = bins[i].edges;
    sort_present(edges);
    edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
    if (feature.categories > 0) bins[i] = FeatureBins::of_categories(feature.categories);
    if (bins[i].count() > kMostBins) {
      throw input_error("The model is damaged: it cuts \"{}\" into more than {} bins.", feature.name,
                        kMostBins);
    }
  }
  return bins;
}

std::vector<std::size_t> features_used(std::span<const Tree> trees, std::size_t features) {
  std::vector<bool> is_used(features);
  for (const Tree& tree : trees) {
    for (const Node& node : tree.nodes) {
      if (!node.is_leaf()) is_used[static_cast<std::size_t>(node.feature)] = true;
    }
  }
  std::vector<std::size_t> used;
  for (std::size_t feature = 0; feature < features; ++feature) {
    if (is_used[feature]) used.push_back(feature);
  }
  return used;
}

}  // namespace

std::vector<double> Ensemble::importances() const {
  const double total = std::accumulate(gains.begin(), gains.end(), 0.0);
  std::vector<double> shares = gains;
  for (double& share : shares) share = total > 0 ? share / total : 0;
  return shares;
}

void add_outputs(std::span<const Tree> trees, const Design& design, std::span<double> totals,
                 const RowMask* wanted) {
  if (trees.empty()) return;
  const std::vector<FeatureBins> bins = bins_of_thresholds(trees, design);
  const std::vector<BinFinder> finders(bins.begin(), bins.end());
  const std::vector<std::size_t> used = features_used(trees, bins.size());
  std::vector<TileTree> tile_trees;
  tile_trees.reserve(trees.size());
  for (const Tree& tree : trees) tile_trees.emplace_back(tree, bins);

  Buffer<std::uint8_t> tile(std::max<std::size_t>(1, bins.size()) * kColumnStride, 0);
  std::vector<double> scratch(kTileRows);
  const auto score = [&](std::span<double> sums, auto values_of) {
    for (const std::size_t feature : used)
      finders[feature].find(values_of(design.features[feature]), &tile[feature * kColumnStride]);
    for (const TileTree& tree : tile_trees) tree.add_outputs(tile.data(), sums);
  };
  std::vector<std::size_t> rows(kTileRows);
  std::vector<double> sums(kTileRows);
  for (std::size_t next = 0; next < totals.size();) {
    const RowRange range{next, std::min(kTileRows, totals.size() - next)};
    if (wanted == nullptr || std::memchr(&(*wanted)[next], 0, range.count) == nullptr) {
      score(totals.subspan(next, range.count),
            [&](const Feature& feature) { return feature.read(range, scratch.data()); });
      next += range.count;
      continue;
    }
    std::size_t count = 0;
    for (; next < totals.size() && count < kTileRows; count += (*wanted)[next++]) rows[count] = next;
    for (std::size_t i = 0; i < count; ++i) sums[i] = totals[rows[i]];
    score({sums.data(), count}, [&](const Feature& feature) { return feature.at({rows.data(), count}); });
    for (std::size_t i = 0; i < count; ++i) totals[rows[i]] = sums[i];
  }
}

}  // namespace wearcast
