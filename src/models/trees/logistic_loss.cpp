#include <algorithm>
#include <optional>

#include "trees/loss.hpp"
#include "trees/weighted_error.hpp"
#include "wearcast/core/portable_math.hpp"

namespace wearcast {
namespace {

/// The least curvature on either side of a split, in rows, as in LightGBM.
constexpr double kLeastClassCurvature = 1e-3;
/// In log odds. Newton's step overshoots by far in a leaf of a class that is still thought very rare.
constexpr double kLongestClassStep = 5;
constexpr double kLeastShare = 1e-15;

/// Newton's steps on the log loss, with one tree for each class if there are over two.
class LogisticLoss final : public Loss {
 public:
  explicit LogisticLoss(const LossContext& context)
      : comm_(context.comm),
        classes_(context.examples.classes),
        step_(context.settings.step_size),
        rows_(comm_, context.examples),
        descents_(rows_.labels.size()),
        curvatures_(rows_.labels.size()) {
    std::vector<double>& bases = context.ensemble.bases;
    bases.clear();
    for (std::size_t label = 0; label < classes_; ++label) {
      const double share = rows_.mean(comm_, [&](std::size_t row) {
        return rows_.labels[row] == static_cast<double>(label) ? 1.0 : 0.0;
      });
      bases.push_back(portable_log(std::max(share, kLeastShare)));
    }
    if (classes_ == 2) bases = {bases[1] - bases[0]};
    context.ensemble.log_odds = true;
    scores_ = context.totals();
  }

  const Criterion& compute_gradients(std::size_t output) override {
    if (output == 0) softmax(probabilities_ = scores_);
    const auto label = static_cast<double>(classes_ == 2 ? 1 : output);
    // All classes step at once, so each takes a little less than it would alone (Friedman 2001).
    const double caution =
        classes_ == 2 ? 1 : static_cast<double>(classes_) / static_cast<double>(classes_ - 1);
    const Buffer<double>& probabilities = probabilities_[output];
    for (std::size_t row = 0; row < probabilities.size(); ++row) {
      descents_[row] = rows_.weight(row) * ((rows_.labels[row] == label ? 1 : 0) - probabilities[row]);
      curvatures_[row] =
          rows_.weight(row) * caution * std::max(probabilities[row] * (1 - probabilities[row]), kLeastShare);
    }
    return criterion_.emplace(comm_, descents_, curvatures_, 0, kEnsembleBits,
                              kLeastClassCurvature * rows_.mean_weight, targets);
  }

  void take_step(Grower& grower, std::vector<GrownNode>& nodes, std::size_t output) override {
    for (GrownNode& node : nodes)
      node.output = std::clamp(step_ * node.output, -kLongestClassStep, kLongestClassStep);
    grower.add_outputs(scores_[output]);
  }

 private:
  const Communicator& comm_;
  std::size_t classes_;
  double step_;
  KeptRows rows_;
  Predictions scores_;
  /// At the start of the round.
  Predictions probabilities_;
  Buffer<double> descents_;
  Buffer<double> curvatures_;
  std::optional<WeightedError> criterion_;
};

}  // namespace

std::unique_ptr<Loss> logistic_loss(const LossContext& context) {
  return std::make_unique<LogisticLoss>(context);
}

}  // namespace wearcast
