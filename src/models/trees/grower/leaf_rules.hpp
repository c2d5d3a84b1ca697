#pragma once

#include <algorithm>
#include <limits>
#include <vector>

namespace wearcast::trees {

/// What the outputs of a node's leaves must lie between, so that the tree stays monotone.
struct OutputBounds {
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
};

/// The L2 penalty on leaves, and monotone constraints by LightGBM's basic method: a split's sides must be in
/// the right order, and all leaves below them stay on their side of the middle.
struct LeafRules {
  /// In rows, or in Hessians.
  double l2 = 0;
  /// By feature: 1 if the criterion's output may only rise with it, -1 if it may only fall, or 0. May be
  /// empty.
  std::vector<int> directions;

  bool any() const { return l2 > 0 || !directions.empty(); }
  int direction(std::size_t feature) const { return directions.empty() ? 0 : directions[feature]; }

  /// `best` is the output without these rules.
  double output(double best, double weight, const OutputBounds& bounds) const {
    return std::clamp(l2 > 0 ? best * (weight / (weight + l2)) : best, bounds.least, bounds.most);
  }
  /// What that output adds to the squared error and the penalty.
  double added_loss(double best, double weight, const OutputBounds& bounds) const {
    const double value = output(best, weight, bounds);
    return weight * (value - best) * (value - best) + l2 * value * value;
  }
};

}  // namespace wearcast::trees
