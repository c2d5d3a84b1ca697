#pragma once

#include <memory>

#include "trees/training_set.hpp"

namespace wearcast {

/// What boosting minimises. It holds each training row's predictions so far. All calls are collective.
class Loss {
 public:
  Loss() = default;
  Loss(const Loss&) = delete;
  Loss& operator=(const Loss&) = delete;
  virtual ~Loss() = default;

  /// Sets `targets` to the gradients for an output's next tree. Each round takes the outputs in order.
  virtual const Criterion& aim(std::size_t output) = 0;
  /// Gives the leaves of that tree their final outputs, and adds these to the predictions.
  virtual void take_step(Grower& grower, std::vector<GrownNode>& nodes, std::size_t output) = 0;

  Targets targets;
};

/// What each loss starts from. It sets the ensemble's bases, and goes on from its trees.
struct BoostingStart {
  const Communicator& comm;
  const Examples& examples;
  const Parameters& parameters;
  const Bulk& bulk;
  Ensemble& ensemble;

  /// The totals of the masked rows alone.
  Predictions totals() const;
};

/// The squared error without weights.
std::unique_ptr<Loss> plain_squared_loss(const BoostingStart& start);
/// With weights, and the absolute, quantile and Huber losses.
std::unique_ptr<Loss> regression_loss(const BoostingStart& start);
std::unique_ptr<Loss> logistic_loss(const BoostingStart& start);
std::unique_ptr<Loss> life_loss(const BoostingStart& start);

}  // namespace wearcast
