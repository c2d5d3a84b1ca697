#pragma once

#include "networks/settings.hpp"

namespace wearcast::networks {

/// AFT's scale is learned as a weight after the network's own. It is the log of the scale over this, since a
/// weight moves by only about the learning rate in each update.
inline constexpr double kScaleWeightFactor = 10;

/// The loss of one example at a time.
struct ExampleLoss {
  NetworkLoss kind;
  Distribution distribution;
  double scale_weight = 0;
  /// The gradient of `scale_weight`, added up over the examples.
  double scale_gradient = 0;

  /// Returns the loss, and replaces the outputs by their gradients times `weight`.
  double take(std::span<float> outputs, const float* targets, double weight);
};

}  // namespace wearcast::networks
