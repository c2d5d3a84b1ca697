#pragma once

#include <bitset>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "wearcast/core/distributions.hpp"
#include "wearcast/features/design.hpp"
#include "wearcast/models/learner.hpp"

namespace wearcast::trees {

/// A feature has at most this many bins or categories, so that one byte holds any of them or a missing value.
inline constexpr std::size_t kMostBins = 255;

/// The threshold of a split that separates missing values from all others.
inline constexpr double kAboveAll = std::numeric_limits<double>::max();

using CategorySet = std::bitset<256>;

struct Node {
  /// -1 in a leaf.
  std::int32_t feature = -1;
  /// The left child. The right one follows it.
  std::uint32_t left = 0;
  /// A leaf's output, or a numeric split's threshold: values up to it go left.
  double value = 0;
  /// In a split on categories, the position in `Tree::left_categories`; else -1.
  std::int32_t categories = -1;
  bool missing_left = false;
  /// Training rows, each as often as it was drawn.
  std::int64_t rows = 0;

  bool is_leaf() const { return feature < 0; }
  bool operator==(const Node&) const = default;
};

struct Tree {
  /// Level by level, from the root.
  std::vector<Node> nodes;
  std::vector<CategorySet> left_categories;
  /// In a tree that gives the shares of three or more classes: by node, then class. They are 0 but in leaves.
  std::vector<double> shares;

  std::size_t outputs() const { return shares.empty() ? 1 : shares.size() / nodes.size(); }
  double output(std::size_t leaf, std::size_t index) const {
    return shares.empty() ? nodes[leaf].value : shares[leaf * outputs() + index];
  }
  bool operator==(const Tree&) const = default;
};

/// A forest's error on rows, each scored by the trees that did not draw it.
struct OutOfBag {
  std::int64_t rows = 0;
  /// The root mean square or, with classes, the share of wrong ones.
  double error = 0;

  bool operator==(const OutOfBag&) const = default;
};

struct Ensemble {
  /// What is added to the trees' result, for each column of `Predictions`.
  std::vector<double> bases;
  /// Whether the trees' outputs are averaged, as in a forest, rather than added. If they are added, each
  /// round has one tree for each output.
  bool averaged = false;
  /// Whether the totals are log odds of classes.
  bool log_odds = false;
  /// If set, the totals are the locations of log lives with such errors, whose scale after each round is in
  /// `scales`.
  std::optional<Distribution> life_distribution;
  std::vector<double> scales;
  std::vector<Tree> trees;
  /// By feature, the loss that its splits removed. Averaged trees each count for 1 in all.
  std::vector<double> gains;
  /// With early stopping, the error after each round that was tried. The trees end at the least of them.
  std::vector<double> held_out_errors;
  std::string held_out_metric;
  /// While a fit with early stopping runs: `gains` as of its best round.
  std::vector<double> best_gains;
  std::optional<OutOfBag> out_of_bag;

  std::size_t trees_per_round() const { return averaged ? 1 : bases.size(); }
  std::size_t rounds() const { return trees.size() / trees_per_round(); }
  /// The rounds that the same fit would have kept if it had been allowed at most `limit`.
  std::size_t rounds_within(std::size_t limit) const;
  /// Each feature's share of the gains. They are all 0 if there is no split.
  std::vector<double> importances() const;

  void predict_stages(const Design& design, const RowMask* wanted, std::span<const std::size_t> limits,
                      const Model::StageVisitor& visit) const;
  Model::Predictor predictor(const Design& layout) const;

  bool operator==(const Ensemble&) const = default;
};

/// Adds the outputs of whole rounds of trees for each row to `totals`, one tree after another. Given
/// `wanted`, other rows may be skipped. Throws an input error if the trees use more thresholds of one feature
/// than training can have given.
void add_outputs(std::span<const Tree> trees, const Design& design, Predictions& totals,
                 const RowMask* wanted = nullptr);

/// Adds the ensemble's keys to the object of a model file.
void write_ensemble(const Ensemble& ensemble, Json& json);

/// Reads what `write_ensemble` wrote, for a fit of at most `most_rounds`. `life_distribution` is set if it
/// models lives.
Ensemble read_ensemble(const Json& json, const ModelContext& context, std::size_t most_rounds,
                       std::optional<Distribution> life_distribution = {});

}  // namespace wearcast::trees
