#pragma once

// What reports and `inspect` can show of a model. Each kind fills in the parts that it has.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace wearcast {

using TextRows = std::vector<std::vector<std::string>>;

struct ModelSummary {
  /// Each row is a name and a value.
  TextRows facts;
  /// A heading, and then a row for each term. If there are too many, those whose second cell is "0" or "left
  /// out" are the first to go.
  TextRows terms;
  /// Rows like those of `facts`, which follow the terms.
  TextRows statistics;
  /// Whole lines, which come last.
  std::string remarks;
};

struct ModelDetails {
  /// By feature. They add up to 1, unless all are 0.
  std::vector<double> importances;

  /// By output, and then by feature as the learner sees it.
  std::vector<std::vector<double>> coefficients;
  /// What the coefficients add to, such as "log odds". It is empty for the label itself.
  std::string coefficient_target;
  /// By feature, in the data's own units. Only for one output.
  std::vector<double> standard_errors;
  bool errors_are_clustered = false;

  /// The RMSE or, with classes, the share of wrong ones.
  std::optional<double> out_of_bag_error;

  /// With early stopping: the metric, its value after each round that was tried, and the rounds kept.
  std::string held_out_metric;
  std::vector<double> held_out_errors;
  std::size_t best_round = 0;
  /// A network's mean loss on its training rows in each epoch, which is its round.
  std::vector<double> epoch_losses;

  /// A detector raises an alarm at any higher score.
  double alarm_threshold = 0;

  /// Whether the whole model is one tree, which a report then draws.
  bool is_single_tree = false;
};

struct TreeView {
  struct Node {
    std::int64_t rows = 0;
    /// The position of the left child, which the right one follows. It is 0 in a leaf.
    std::size_t left = 0;
    /// In a leaf: one value, or with over two classes in a tree that predicts by itself, one for each.
    std::vector<double> outputs;

    // The rest is for splits.
    std::string feature;
    /// In the data's own units. Values up to it go left. With neither this nor categories, all values do.
    std::optional<double> threshold;
    std::vector<std::string> left_categories;
    std::vector<std::string> right_categories;
    bool missing_left = false;
    /// Whether gaps reach the tree, rather than being filled before.
    bool sees_gaps = false;

    bool is_leaf() const { return left == 0; }
    bool splits_categories() const { return !left_categories.empty() || !right_categories.empty(); }
  };

  /// Level by level, from the root.
  std::vector<Node> nodes;
  /// Set if its outputs are added to those of other trees: what they add to, such as "the log life", or an
  /// empty text for the prediction itself.
  std::optional<std::string> adds_to;
};

}  // namespace wearcast
