#pragma once

#include <algorithm>
#include <functional>
#include <memory>

#include "trees/training_set.hpp"

namespace wearcast::trees {

/// What a loss is made from.
struct LossContext {
  const Communicator& comm;
  const Examples& examples;
  const BoostingSettings& settings;
  const LabelScale& label_scale;
  Ensemble& ensemble;

  /// The ensemble's bases plus its trees' outputs, for the masked rows alone.
  Predictions totals() const;
};

/// What boosting minimises. It holds each training row's predictions so far. Its constructor sets the
/// ensemble's bases, and continues from any trees that were resumed. All calls are collective.
class Loss {
 public:
  explicit Loss(const LossContext& context) : comm_(context.comm), step_size_(context.settings.step_size) {}
  virtual ~Loss() = default;

  /// Sets `targets` to the gradients for an output's next tree. Each round takes the outputs in order.
  virtual const Criterion& compute_gradients(std::size_t output) = 0;
  /// Gives the leaves of the tree just grown their final outputs, and adds these to the predictions.
  virtual void take_step(Grower& grower, std::vector<GrownNode>& nodes, std::size_t output) = 0;
  /// -1 if `take_step` turns the signs of the outputs.
  virtual int sign_of_outputs() const { return 1; }

  Targets targets;

 protected:
  const Communicator& comm_;
  double step_size_;
};

/// Collective. The error of the held-out rows, given their totals.
using HeldOutError = std::function<double(const Predictions& totals)>;

/// One choice of the parameter "loss".
struct LossKind {
  const char* name;
  std::optional<Task> task = Task::regression;
  std::unique_ptr<Loss> (*make)(const LossContext& context);
  /// What early stopping watches. The examples of its context are the held-out rows.
  struct {
    const char* name;
    HeldOutError (*make)(const LossContext& context);
  } error;
  bool predicts_mean = true;
  /// Whether it predicts the quantile `BoostingSettings::alpha`.
  bool predicts_quantile = false;
  bool models_lives = false;
  /// Whether it keeps just one integer for each row, if there are no weights.
  bool is_compact = false;
};

/// For `LossKind::make`.
template <class Kind>
std::unique_ptr<Loss> make_loss(const LossContext& context) {
  return std::make_unique<Kind>(context);
}

LossKind squared_loss();
LossKind absolute_loss();
LossKind huber_loss();
LossKind quantile_loss();
LossKind logistic_loss();
LossKind aft_loss();

std::unique_ptr<Loss> make_unweighted_squared_loss(const LossContext& context);

}  // namespace wearcast::trees
