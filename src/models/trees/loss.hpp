#pragma once

#include <functional>
#include <memory>

#include "trees/training_set.hpp"

namespace wearcast {

/// What boosting minimises. It holds each training row's predictions so far. All calls are collective.
class Loss {
 public:
  virtual ~Loss() = default;

  /// Sets `targets` to the gradients for an output's next tree. Each round takes the outputs in order.
  virtual const Criterion& compute_gradients(std::size_t output) = 0;
  /// Gives the leaves of that tree their final outputs, and adds these to the predictions.
  virtual void take_step(Grower& grower, std::vector<GrownNode>& nodes, std::size_t output) = 0;

  Targets targets;
};

/// What a loss is made from. The loss sets the ensemble's bases, and continues from any trees that it has.
struct LossContext {
  const Communicator& comm;
  const Examples& examples;
  const BoostingSettings& settings;
  const Bulk& bulk;
  Ensemble& ensemble;

  /// The bases plus the trees' outputs, for the masked rows alone.
  Predictions totals() const;
};

/// Collective. The error of the held-out rows, given their totals.
using HeldOutError = std::function<double(const Predictions& totals)>;

/// What early stopping watches.
struct HeldOutMetric {
  const char* name;
  /// Collective. The context's examples are the held-out rows.
  HeldOutError (*make)(const LossContext& held_out);
};

/// One choice of the parameter "loss".
struct LossKind {
  const char* name;
  std::optional<Task> task = Task::regression;
  /// Collective.
  std::unique_ptr<Loss> (*make)(const LossContext& context);
  HeldOutMetric metric;
  /// See `LearnerTraits` for these two.
  bool predicts_mean = true;
  bool models_lives = false;
  /// Whether it predicts the quantile `alpha`.
  bool predicts_quantile = false;
  /// Whether it keeps just one integer for each row, if there are no weights.
  bool is_compact = false;
};

std::span<const LossKind> loss_kinds();

std::unique_ptr<Loss> squared_loss(const LossContext& context);
std::unique_ptr<Loss> weighted_squared_loss(const LossContext& context);
std::unique_ptr<Loss> absolute_loss(const LossContext& context);
std::unique_ptr<Loss> huber_loss(const LossContext& context);
std::unique_ptr<Loss> quantile_loss(const LossContext& context);
std::unique_ptr<Loss> logistic_loss(const LossContext& context);
std::unique_ptr<Loss> aft_loss(const LossContext& context);
HeldOutError held_out_aft_loss(const LossContext& held_out);

}  // namespace wearcast
