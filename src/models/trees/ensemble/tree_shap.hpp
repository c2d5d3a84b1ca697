#pragma once

// Exact Shapley values of trees, as TreeSHAP defines them (Lundberg, Erion and Lee 2018): a feature that is
// left out sends a row down both sides of its splits, in the shares of the training rows.
//
// A feature's value is then an integral over t from 0 to 1. Each feature on the way to a leaf gives a factor
// o t + z (1 - t), where z is the share of the rows that pass its splits, and o is 1 if the row does. The
// integrand is a polynomial, so Gauss-Legendre quadrature with half the tree's depth in points is exact.

#include <array>

#include "trees/ensemble/ensemble.hpp"

namespace wearcast::trees {

inline constexpr std::size_t kShapTileRows = 64;

/// A tree, prepared for one output.
struct ShapTree {
  /// For a row that failed an earlier split on the same feature, one that fails this one, and one that
  /// passes.
  using ByOutcome = std::array<double, 3>;

  /// The way from a node's parent to it.
  struct Edge {
    /// The depth of the last edge above it on the same feature, or 0.
    std::size_t earlier_depth = 0;
    double leaf_value = 0;
  };

  ShapTree(const Tree& source, std::size_t output, double factor);

  const Tree& tree;
  std::size_t points = 1;
  std::size_t depth = 0;
  /// The mean output over the training rows.
  double mean = 0;
  /// By node.
  std::vector<Edge> edges;
  /// By node and point: what the edge multiplies the product of the factors by, and the weight of the leaves
  /// below it in its feature's value.
  std::vector<ByOutcome> ratios;
  std::vector<ByOutcome> weights;
};

/// Up to `kShapTileRows` rows of some columns, which are by feature.
struct ShapTile {
  RowRange rows;
  std::span<const double* const> values;
  std::span<double* const> contributions;
};

void add_contributions(const ShapTree& tree, const ShapTile& tile, Buffer<double>& scratch);

Contributions tree_contributions(const Ensemble& ensemble, const Design& design,
                                 const ContributionRequest& request);

}  // namespace wearcast::trees
