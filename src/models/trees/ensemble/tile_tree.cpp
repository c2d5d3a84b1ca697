#include "trees/ensemble/tile_tree.hpp"

#include <algorithm>
#include <array>

#include "trees/grower/dense_loops.hpp"
#include "wearcast/core/error.hpp"

namespace wearcast::trees {
namespace {

BinSplit split_of(const Tree& tree, const Node& node, std::span<const FeatureBins> bins) {
  const auto feature = static_cast<std::uint32_t>(node.feature);
  if (node.categories >= 0) {
    CategorySet left = tree.left_categories[static_cast<std::size_t>(node.categories)];
    return {feature, left.set(kMissingBin, node.missing_left)};
  }
  const std::vector<double>& edges = bins[feature].edges;
  const auto last_left = std::ranges::lower_bound(edges, node.value) - edges.begin();
  return BinSplit::up_to(feature, static_cast<int>(last_left), node.missing_left);
}

}  // namespace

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

TileTree::TileTree(const Tree& tree, std::span<const FeatureBins> bins) : node_of_slot_{0} {
  const auto at_leaves = [&] {
    return std::ranges::all_of(node_of_slot_, [&](std::uint32_t node) { return tree.nodes[node].is_leaf(); });
  };
  while (!at_leaves() && node_of_slot_.size() <= Routes::kMostSlots) {
    Routes& routes = upper_levels_.emplace_back(node_of_slot_.size());
    std::vector<std::uint32_t> below;
    for (std::size_t slot = 0; slot < routes.slots; ++slot) {
      const Node& node = tree.nodes[node_of_slot_[slot]];
      if (node.is_leaf()) {
        below.insert(below.end(), 2, node_of_slot_[slot]);
      } else {
        routes.set(slot, split_of(tree, node, bins), false);
        below.insert(below.end(), {node.left, node.left + 1});
      }
    }
    node_of_slot_ = std::move(below);
  }
  outputs_.resize(tree.outputs());
  const auto list_outputs = [&](std::size_t node) {
    for (std::size_t k = 0; k < outputs_.size(); ++k) outputs_[k].push_back(tree.output(node, k));
  };
  if (at_leaves()) {
    std::ranges::for_each(node_of_slot_, list_outputs);
    return;
  }

  for (const Node& node : tree.nodes) {
    list_outputs(steps_.size());
    Step& step = steps_.emplace_back(Step{.left = static_cast<std::uint32_t>(steps_.size())});
    if (node.is_leaf()) continue;
    const BinSplit split = split_of(tree, node, bins);
    step = {static_cast<std::uint32_t>(split.feature * kColumnStride), node.left,
            WrappedThreshold::passing(split, false)};
    if (split.is_threshold()) continue;
    step.set = static_cast<std::int32_t>(right_sets_.size());
    right_sets_.push_back(~split.left);
  }
}

void TileTree::add_outputs(const std::uint8_t* tile, Predictions& totals, std::size_t output,
                           RowRange rows) const {
  alignas(64) std::array<std::uint8_t, kTileRows> slots{};
  for (const Routes& routes : upper_levels_) route_tile(routes, tile, rows.count, slots.data());
  const auto own = std::span(totals).subspan(outputs_.size() > 1 ? 0 : output, outputs_.size());
  if (!steps_.empty()) {
    add_lower_levels(tile, slots.data(), own, rows);
    return;
  }
  for (std::size_t k = 0; k < own.size(); ++k)
    dense_loops().add_doubles(outputs_[k].data(), slots.data(), rows.count, own[k].data() + rows.first);
}

void TileTree::add_outputs(const BinnedRows& rows, Predictions& totals, std::size_t output) const {
  for (std::size_t tile = 0; tile < rows.tiles(); ++tile)
    add_outputs(rows.tile(tile), totals, output, rows.rows_of(tile));
}

void TileTree::add_lower_levels(const std::uint8_t* tile, const std::uint8_t* slots,
                                std::span<Buffer<double>> totals, RowRange rows) const {
  // A block of rows takes each step together, so that no row waits for its own last load.
  std::array<std::uint32_t, kBlockRows> nodes{};
  for_each_block(rows.count, [&](RowRange block) {
    for (std::size_t i = 0; i < block.count; ++i) nodes[i] = node_of_slot_[slots[block.first + i]];
    for (std::uint32_t moved = 1; moved != 0;) {
      moved = 0;
      for (std::size_t i = 0; i < block.count; ++i) {
        const Step& step = steps_[nodes[i]];
        const std::uint8_t bin = tile[step.column_offset + block.first + i];
        const bool right =
            step.set < 0 ? step.goes_right.passes(bin) : right_sets_[static_cast<std::size_t>(step.set)][bin];
        moved |= step.left ^ nodes[i];
        nodes[i] = step.left + (right ? 1 : 0);
      }
    }
    for (std::size_t k = 0; k < totals.size(); ++k) {
      double* sums = &totals[k][rows.first + block.first];
      for (std::size_t i = 0; i < block.count; ++i) sums[i] += outputs_[k][nodes[i]];
    }
  });
}

}  // namespace wearcast::trees
