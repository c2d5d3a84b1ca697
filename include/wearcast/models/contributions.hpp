#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "wearcast/features/design.hpp"

namespace wearcast {

/// Asks how much each group of features adds to one output of a model.
struct ContributionRequest {
  /// By feature, its group.
  std::vector<std::size_t> groups;
  std::size_t group_count = 0;
  /// Each feature's value in a typical training row. Trees compare with all their training rows instead.
  std::vector<double> typical;
  std::size_t output = 0;
  /// Where contributions are sampled, the random orders in which the groups are added. Each is also reversed.
  std::size_t samples = 8;
};

/// The scale on which a model's contributions add up.
struct OutputScale {
  /// Such as "log odds". It is empty for the prediction's own.
  std::string name;
  std::function<double(double)> of_prediction = std::identity();
  /// Whether it falls as the prediction rises.
  bool falls = false;

  static OutputScale log_life();
  /// With over two classes they are those before the softmax, which one probability does not tell.
  static OutputScale log_odds();
};

/// Shapley values for each row of a design. With `base` they add up to the output, on the scale of any link.
struct Contributions {
  Buffer<double> base;
  std::vector<Buffer<double>> by_group;
  /// The largest standard error among a row's contributions. Not set if they are exact.
  std::optional<Buffer<double>> errors;

  Contributions(std::size_t rows, std::size_t groups, double base_value = 0)
      : base(rows, base_value), by_group(groups, Buffer<double>(rows, 0.0)) {}
};

/// Gives one row's outputs as its groups change from their typical values to its own: before any, and after
/// each. `places` has each group's turn.
using PredictInTurn = std::function<Buffer<double>(std::size_t row, std::span<const std::size_t> places)>;

/// By sampling the order of the groups (Strumbelj and Kononenko 2014).
Contributions sampled_contributions(std::size_t rows, const ContributionRequest& request,
                                    const PredictInTurn& predict);

}  // namespace wearcast
