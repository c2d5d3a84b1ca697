#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "trees/grower/histogram.hpp"
#include "trees/grower/leaf_rules.hpp"
#include "wearcast/core/random.hpp"

namespace wearcast::trees {

struct GrowthSettings {
  std::size_t max_depth = 0;
  std::int64_t fewest_leaf_rows = 1;
  /// In the label's units squared, per row of the node.
  double least_gain = 0;
  std::size_t features_per_node = 0;
  std::uint32_t seed = 0;
  /// About how many the targets have. It decides only how ranks share the work.
  std::size_t channels = 2;
  /// Whether each numeric feature offers one cut at random, as in extremely randomised trees.
  bool has_random_cuts = false;
  LeafRules rules;
};

/// How often each tree draws each row, as a function of the seed, the tree and the row's place in the input.
class Bagging {
 public:
  /// Poisson counts with this mean, which is how Spark draws with replacement.
  static Bagging with_replacement(double rate, std::uint32_t seed);
  static Bagging without_replacement(double rate, std::uint32_t seed);

  /// The weights of the masked rows of a share, in order, padded with zeros to whole tiles.
  /// Null, meaning each row once, if no rank drew any row.
  const std::uint8_t* draw(const Communicator& comm, const Share& share, const RowMask& mask,
                           std::size_t tree);

 private:
  /// `at_most[k]` is the chance of a weight up to k.
  Bagging(const std::array<double, Targets::kMostWeight>& at_most, std::uint32_t seed);

  Random random_;
  /// A 16-bit draw's weight is the number of these that it is above.
  std::array<std::uint16_t, Targets::kMostWeight> limits_{};
  Buffer<std::uint8_t> weights_;
};

/// Names a node by its turns from the root, which is 1: the children of p are 2p and 2p + 1.
using NodePath = std::uint32_t;

/// The features in the order in which a node tries them: its own subset in ascending order, then the others,
/// unless it wants `only_own`.
std::vector<std::uint32_t> feature_order(const GrowthSettings& settings, std::size_t features,
                                         std::size_t tree, NodePath path, bool only_own = false);

}  // namespace wearcast::trees
