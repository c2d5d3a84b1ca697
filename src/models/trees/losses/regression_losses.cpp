// Friedman's boosting (2001): a tree is fitted to the gradients by least squares, and each leaf then takes
// the step that is best for the loss itself.
#include <algorithm>
#include <cmath>

#include "trees/losses/leaf_quantiles.hpp"
#include "trees/losses/loss.hpp"

namespace wearcast::trees {
namespace {

/// The squared error. The other losses replace its gradients and its leaves' outputs.
class RegressionLoss : public Loss {
 public:
  /// Predictions start at this `quantile` of the labels, or else at their mean. `spread` is the usual size of
  /// a gradient.
  RegressionLoss(const LossContext& context, double spread, std::optional<double> quantile = {})
      : Loss(context),
        rows_(comm_, context.examples),
        quantiles_(comm_, rows_),
        spread_(spread),
        negative_gradients_(rows_.labels.size()) {
    context.ensemble.bases = {quantile
                                  ? quantiles_.find(rows_.labels, {}, 1, nullptr, *quantile)[0]
                                  : rows_.mean(comm_, [&](std::size_t row) { return rows_.labels[row]; })};
    predictions_ = std::move(context.totals()[0]);
  }

  const Criterion& compute_gradients(std::size_t /*output*/) final {
    find_negative_gradients(negative_gradients_);
    criterion_ = rows_.least_squares(comm_, negative_gradients_, spread_, kEnsembleBits, targets);
    if (rows_.weights && rows_.has_even_weights)
      round_if_harmless(comm_, kFewestRoundedWeightedRows, targets);
    return *criterion_;
  }

  void take_step(Grower& grower, std::vector<GrownNode>& nodes, std::size_t /*output*/) final {
    fit_leaves(grower, nodes);
    for (GrownNode& node : nodes) node.output *= step_size_;
    grower.add_outputs(predictions_);
  }

 protected:
  virtual void find_negative_gradients(Buffer<double>& values) { find_errors(values); }
  /// Each leaf comes with the mean of its rows' negative gradients as its output.
  virtual void fit_leaves(const Grower& /*grower*/, std::span<GrownNode> /*nodes*/) {}

  /// Each label less its prediction.
  void find_errors(Buffer<double>& errors) const {
    errors.resize(predictions_.size());
    std::ranges::transform(rows_.labels, predictions_, errors.begin(), std::minus());
  }

  /// Sets each leaf's output to a quantile of its rows' errors.
  void fit_quantiles(const Grower& grower, std::span<GrownNode> nodes, double probability) {
    grower.find_leaves(leaves_);
    const auto outputs = quantiles_.find(errors_, leaves_, nodes.size(), targets.weights, probability);
    for (std::size_t node = 0; node < nodes.size(); ++node) nodes[node].output = outputs[node];
  }

  MaskedRows rows_;
  LeafQuantiles quantiles_;
  /// For the losses that fit their leaves.
  Buffer<double> errors_;
  /// Each row's leaf, after `fit_quantiles`.
  Buffer<std::int32_t> leaves_;

 private:
  double spread_;
  Buffer<double> negative_gradients_;
  Buffer<double> predictions_;
  std::unique_ptr<Criterion> criterion_;
};

class QuantileLoss : public RegressionLoss {
 public:
  explicit QuantileLoss(const LossContext& context) : QuantileLoss(context, context.settings.alpha) {}
  QuantileLoss(const LossContext& context, double alpha) : RegressionLoss(context, 1, alpha), alpha_(alpha) {}

 private:
  void find_negative_gradients(Buffer<double>& values) override {
    find_errors(errors_);
    // A row without error has no gradient, so that ties at the quantile cannot hide the other rows.
    std::ranges::transform(errors_, values.begin(), [alpha = alpha_](double error) {
      return error > 0 ? alpha : error < 0 ? alpha - 1 : 0.0;
    });
  }
  void fit_leaves(const Grower& grower, std::span<GrownNode> nodes) override {
    fit_quantiles(grower, nodes, alpha_);
  }

  double alpha_;
};

struct AbsoluteLoss final : QuantileLoss {
  explicit AbsoluteLoss(const LossContext& context) : QuantileLoss(context, 0.5) {}
};

class HuberLoss final : public RegressionLoss {
 public:
  explicit HuberLoss(const LossContext& context)
      : RegressionLoss(context, context.label_scale.spread, 0.5), alpha_(context.settings.alpha) {}

 private:
  void find_negative_gradients(Buffer<double>& values) override {
    find_errors(errors_);
    std::ranges::transform(errors_, values.begin(), [](double error) { return std::abs(error); });
    limit_ = quantiles_.find(values, {}, 1, targets.weights, alpha_)[0];
    // If nearly all errors are 0, the other rows would otherwise have no gradient.
    if (limit_ == 0) limit_ = comm_.max(largest_distance(values));
    std::ranges::transform(errors_, values.begin(),
                           [&](double error) { return std::clamp(error, -limit_, limit_); });
  }

  /// Takes one step from each leaf's median towards its Huber estimate.
  void fit_leaves(const Grower& grower, std::span<GrownNode> nodes) override {
    fit_quantiles(grower, nodes, 0.5);
    if (limit_ == 0) return;
    // Whole numbers, so that their order cannot matter: each term is at most 2^30.
    std::vector<std::int64_t> sums(2 * nodes.size());
    const double scale = rows_.weights ? 1 : kChannelBase;
    for (std::size_t row = 0; row < errors_.size(); ++row) {
      if (targets.weights != nullptr && targets.weights[row] == 0) continue;
      const auto leaf = static_cast<std::size_t>(leaves_[row]);
      const double weight = scale * static_cast<double>(rows_.whole_weight(row));
      const double clipped = std::clamp((errors_[row] - nodes[leaf].output) / limit_, -1.0, 1.0);
      sums[2 * leaf] += static_cast<std::int64_t>(weight * clipped);
      sums[2 * leaf + 1] += static_cast<std::int64_t>(weight);
    }
    comm_.sum(sums);
    for (std::size_t leaf = 0; leaf < nodes.size(); ++leaf) {
      const auto weight = static_cast<double>(sums[2 * leaf + 1]);
      if (weight > 0) nodes[leaf].output += limit_ * static_cast<double>(sums[2 * leaf]) / weight;
    }
  }

  double alpha_;
  /// The error from which the loss grows linearly, in this round.
  double limit_ = 0;
};

std::unique_ptr<Loss> make_squared_loss(const LossContext& context) {
  if (!context.examples.weights) return make_unweighted_squared_loss(context);
  return std::make_unique<RegressionLoss>(context, context.label_scale.spread);
}

/// The weighted mean of `loss_of(label - prediction)`.
template <class LossOf>
HeldOutError mean_loss(const LossContext& context, LossOf loss_of) {
  return [context, loss_of, rows = MaskedRows(context.comm, context.examples)](const Predictions& totals) {
    return rows.mean(context.comm,
                     [&](std::size_t row) { return loss_of(rows.labels[row] - totals[0][row]); });
  };
}

HeldOutError rmse(const LossContext& context) {
  const HeldOutError mean_square = mean_loss(context, [](double error) { return error * error; });
  return [=](const Predictions& totals) { return std::sqrt(mean_square(totals)); };
}

HeldOutError mae(const LossContext& context) {
  return mean_loss(context, [](double error) { return std::abs(error); });
}

HeldOutError pinball(const LossContext& context) {
  const double alpha = context.settings.alpha;
  return mean_loss(context, [=](double error) { return error * (error > 0 ? alpha : alpha - 1); });
}

}  // namespace

LossKind squared_loss() {
  return {.name = "squared", .make = make_squared_loss, .error = {"rmse", rmse}, .is_compact = true};
}

LossKind absolute_loss() {
  return {.name = "absolute", .make = make_loss<AbsoluteLoss>, .error = {"mae", mae}, .predicts_mean = false};
}

// Huber's loss changes with each round, so early stopping could not compare its own values.
LossKind huber_loss() { return {.name = "huber", .make = make_loss<HuberLoss>, .error = {"mae", mae}}; }

LossKind quantile_loss() {
  return {.name = "quantile",
          .make = make_loss<QuantileLoss>,
          .error = {"pinball", pinball},
          .predicts_mean = false,
          .predicts_quantile = true};
}

}  // namespace wearcast::trees
