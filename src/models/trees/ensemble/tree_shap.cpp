#include "trees/ensemble/tree_shap.hpp"

#include <algorithm>

namespace wearcast::trees {
namespace {

struct QuadraturePoint {
  double place;
  double weight;
};

/// Gauss and Legendre's rule on [0, 1]. Newton's method finds each root in turn, from above.
std::vector<QuadraturePoint> quadrature(std::size_t count) {
  std::vector<double> roots;
  std::vector<QuadraturePoint> rule;
  while (roots.size() < count) {
    double x = 1;
    double slope = 0;
    for (int step = 0; step < 60; ++step) {
      double before = 0;
      double value = 1;
      slope = 0;
      for (std::size_t degree = 1; degree <= count; ++degree) {
        const auto n = static_cast<double>(degree);
        slope = n * value + x * slope;
        before = std::exchange(value, ((2 * n - 1) * x * value - (n - 1) * before) / n);
      }
      double of_found = 0;
      for (const double root : roots) of_found += 1 / (x - root);
      x -= value / (slope - value * of_found);
    }
    roots.push_back(x);
    rule.push_back({(1 + x) / 2, 1 / ((1 - x * x) * slope * slope)});
  }
  return rule;
}

const std::vector<QuadraturePoint>& quadrature_for_depth(std::size_t depth) {
  static const auto rules = [] {
    std::array<std::vector<QuadraturePoint>, 16> all;
    for (std::size_t count = 0; count < all.size(); ++count) all[count] = quadrature(count + 1);
    return all;
  }();
  return rules.at((std::max<std::size_t>(depth, 1) - 1) / 2);
}

}  // namespace

ShapTree::ShapTree(const Tree& source, std::size_t output, double factor)
    : tree(source), edges(source.nodes.size()) {
  struct Way {
    std::size_t parent = 0;
    std::size_t depth = 0;
    /// The shares of the training rows that reach the node, and that pass the splits on its edge's feature
    /// with and without that edge.
    double of_all = 1;
    double of_feature = 1;
    double before = 1;
  };
  const std::vector<Node>& nodes = tree.nodes;
  std::vector<Way> ways(nodes.size());
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    depth = std::max(depth, ways[node].depth);
    if (nodes[node].is_leaf()) {
      edges[node].leaf_value = factor * tree.output(node, output);
      mean += ways[node].of_all * edges[node].leaf_value;
      continue;
    }
    std::size_t earlier = node;
    while (earlier != 0 && nodes[ways[earlier].parent].feature != nodes[node].feature)
      earlier = ways[earlier].parent;
    const auto rows_of = [&](std::size_t child) {
      return std::max(1.0, static_cast<double>(nodes[child].rows));
    };
    const std::size_t left = nodes[node].left;
    for (const std::size_t child : {left, left + 1}) {
      const double share = rows_of(child) / (rows_of(left) + rows_of(left + 1));
      const double before = ways[earlier].of_feature;
      ways[child] = {node, ways[node].depth + 1, ways[node].of_all * share, before * share, before};
      edges[child].earlier_depth = ways[earlier].depth;
    }
  }
  const std::vector<QuadraturePoint>& rule = quadrature_for_depth(depth);
  points = rule.size();
  for (const Way& way : ways) {
    for (const auto [t, weight] : rule) {
      const double before = t + way.before * (1 - t);
      const double fails = way.of_feature * (1 - t);
      const double earlier = (1 - way.before) / before;
      ratios.push_back({way.of_feature / way.before, fails / before, (t + fails) / before});
      weights.push_back(
          {0, weight * (-1 / (1 - t) - earlier), weight * ((1 - way.of_feature) / (t + fails) - earlier)});
    }
  }
}

Contributions tree_contributions(const Ensemble& ensemble, const Design& design,
                                 const ContributionRequest& request) {
  // Enough rows to make preparing each tree again a small part of the work.
  constexpr std::size_t kRowsAtOnce = 2048;
  const std::size_t features = design.features.size();
  const std::size_t per_round = ensemble.trees_per_round();
  const double factor = ensemble.averaged ? 1 / static_cast<double>(ensemble.trees.size()) : 1;
  Contributions found(design.share.rows, request.group_count);
  std::vector<const double*> values(features);
  std::vector<double*> sums(features);
  Buffer<double> cells;
  Buffer<double> scratch;
  for (std::size_t first = 0; first < design.share.rows; first += kRowsAtOnce) {
    const std::size_t rows = std::min(kRowsAtOnce, design.share.rows - first);
    cells.resize(features * rows);
    for (std::size_t j = 0; j < features; ++j) {
      values[j] = design.features[j].read({first, rows}, &cells[j * rows]).data();
      sums[j] = &found.by_group[request.groups[j]][first];
    }
    double base = ensemble.bases[request.output];
    if (ensemble.life_distribution)
      base += ensemble.scales.back() * quantile_of(*ensemble.life_distribution, 0.5);
    for (std::size_t i = request.output % per_round; i < ensemble.trees.size(); i += per_round) {
      const ShapTree tree(ensemble.trees[i], request.output, factor);
      base += tree.mean;
      for (std::size_t row = 0; row < rows; row += kShapTileRows)
        add_contributions(tree, {{row, std::min(kShapTileRows, rows - row)}, values, sums}, scratch);
    }
    std::fill_n(&found.base[first], rows, base);
  }
  return found;
}

}  // namespace wearcast::trees
