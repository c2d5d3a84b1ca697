#include <algorithm>

#include "trees/losses/newton_loss.hpp"
#include "wearcast/core/portable_math.hpp"

namespace wearcast::trees {
namespace {

/// Newton's steps on the log loss, with one tree for each class if there are over two.
class LogisticLoss final : public NewtonLoss {
 public:
  explicit LogisticLoss(const LossContext& context)
      : NewtonLoss(context, kLongestStep),
        classes_(context.examples.classes),
        rows_(comm_, context.examples) {
    std::vector<double>& bases = context.ensemble.bases;
    for (std::size_t label = 0; label < classes_; ++label) {
      const double share = rows_.mean(comm_, [&](std::size_t row) {
        return rows_.labels[row] == static_cast<double>(label) ? 1.0 : 0.0;
      });
      bases.push_back(portable_log(std::max(share, kLeastProbability)));
    }
    if (classes_ == 2) bases = {bases[1] - bases[0]};
    context.ensemble.log_odds = true;
    totals_ = context.totals();
  }

  const Criterion& compute_gradients(std::size_t output) override {
    if (output == 0 && classes_ > 2) softmax(probabilities_ = totals_);
    const auto label = static_cast<double>(classes_ == 2 ? 1 : output);
    // All classes step at once, so each takes a little less than it would alone (Friedman 2001).
    const double damping =
        classes_ == 2 ? 1 : static_cast<double>(classes_) / static_cast<double>(classes_ - 1);
    const Buffer<double>& predictions = classes_ == 2 ? totals_[0] : probabilities_[output];
    for_each_block(predictions.size(), [&](RowRange block) {
      gradient_loops().logistic(block_of(rows_, block), &predictions[block.first], classes_ == 2, label,
                                damping);
    });
    return encode_gradients(rows_, kLeastHessian * rows_.mean_weight);
  }

 private:
  /// The least sum of Hessians on either side of a split, in rows, as in LightGBM. Where the search rounds, a
  /// few rows always pass it, and the limit on a step protects the leaf.
  static constexpr double kLeastHessian = 1e-3;
  /// In log odds. Newton's step overshoots by far in a leaf of a class that is still thought very rare.
  static constexpr double kLongestStep = 5;

  std::size_t classes_;
  MaskedRows rows_;
  /// With over two classes, as they were at the start of the round.
  Predictions probabilities_;
};

HeldOutError log_loss(const LossContext& context) {
  return [context, rows = MaskedRows(context.comm, context.examples)](Predictions chances) {
    softmax(chances);
    return rows.mean(context.comm, [&](std::size_t row) {
      const auto label = static_cast<std::size_t>(rows.labels[row]);
      const double chance = chances.size() > 1 ? chances[label][row]
                            : label == 1       ? chances[0][row]
                                               : 1 - chances[0][row];
      return -portable_log(std::max(chance, kLeastProbability));
    });
  };
}

}  // namespace

LossKind logistic_loss() {
  return {.name = "logistic",
          .task = Task::classification,
          .make = make_loss<LogisticLoss>,
          .error = {"log_loss", log_loss}};
}

}  // namespace wearcast::trees
