#include <algorithm>
#include <cmath>

#include "trees/leaf_quantiles.hpp"
#include "trees/loss.hpp"

namespace wearcast {
namespace {

/// Friedman's boosting (2001): a tree is fitted to the gradients by least squares, and each leaf then takes
/// the step that is best for the loss itself.
class RegressionLoss final : public Loss {
 public:
  enum class Kind { squared, quantile, huber };

  RegressionLoss(const LossContext& context, Kind kind, double alpha)
      : comm_(context.comm),
        kind_(kind),
        alpha_(alpha),
        step_(context.settings.step_size),
        spread_(kind_ == Kind::quantile ? 1 : context.bulk.spread),
        rows_(comm_, context.examples),
        quantiles_(comm_, rows_),
        errors_(rows_.labels.size()),
        descents_(rows_.labels.size()) {
    context.ensemble.bases = {kind_ == Kind::squared
                                  ? rows_.mean(comm_, [&](std::size_t row) { return rows_.labels[row]; })
                                  : quantiles_.find(rows_.labels, {}, 1, nullptr, centre())[0]};
    predictions_ = std::move(context.totals()[0]);
  }

  const Criterion& compute_gradients(std::size_t /*output*/) override {
    std::ranges::transform(rows_.labels, predictions_, errors_.begin(), std::minus());
    find_descents();
    criterion_ = rows_.least_squares(comm_, descents_, spread_, kEnsembleBits, targets);
    return *criterion_;
  }

  void take_step(Grower& grower, std::vector<GrownNode>& nodes, std::size_t /*output*/) override {
    if (kind_ != Kind::squared) {
      grower.find_leaves(leaves_);
      std::vector<double> outputs =
          quantiles_.find(errors_, leaves_, nodes.size(), targets.weights, centre());
      if (kind_ == Kind::huber) add_clipped_means(outputs);
      for (std::size_t node = 0; node < nodes.size(); ++node) nodes[node].output = outputs[node];
    }
    for (GrownNode& node : nodes) node.output *= step_;
    grower.add_outputs(predictions_);
  }

 private:
  /// The quantile of a leaf's errors that its step starts from.
  double centre() const { return kind_ == Kind::quantile ? alpha_ : 0.5; }

  /// Minus the gradients.
  void find_descents() {
    if (kind_ == Kind::squared) {
      descents_ = errors_;
    } else if (kind_ == Kind::quantile) {
      // A row that is met exactly pulls neither way, so that ties at the quantile cannot hide the others.
      std::ranges::transform(errors_, descents_.begin(), [alpha = alpha_](double error) {
        return error > 0 ? alpha : error < 0 ? alpha - 1 : 0.0;
      });
    } else {
      std::ranges::transform(errors_, descents_.begin(), [](double error) { return std::abs(error); });
      limit_ = quantiles_.find(descents_, {}, 1, targets.weights, alpha_)[0];
      // With nearly all rows met exactly, the others would have no say.
      if (limit_ == 0) limit_ = comm_.max(largest_distance(descents_, 0));
      std::ranges::transform(errors_, descents_.begin(),
                             [&](double error) { return std::clamp(error, -limit_, limit_); });
    }
  }

  /// One step from each leaf's median towards its Huber estimate.
  void add_clipped_means(std::vector<double>& medians) const {
    if (limit_ == 0) return;
    // Whole numbers, so that their order cannot matter: each term is at most 2^30.
    std::vector<std::int64_t> sums(2 * medians.size());
    const double scale = rows_.weights ? 1 : kChannelBase;
    for (std::size_t row = 0; row < errors_.size(); ++row) {
      if (targets.weights != nullptr && targets.weights[row] == 0) continue;
      const auto leaf = static_cast<std::size_t>(leaves_[row]);
      const double weight = scale * static_cast<double>(rows_.whole_weight(row));
      sums[2 * leaf] +=
          static_cast<std::int64_t>(weight * std::clamp((errors_[row] - medians[leaf]) / limit_, -1.0, 1.0));
      sums[2 * leaf + 1] += static_cast<std::int64_t>(weight);
    }
    comm_.sum(sums);
    for (std::size_t leaf = 0; leaf < medians.size(); ++leaf) {
      if (sums[2 * leaf + 1] > 0)
        medians[leaf] +=
            limit_ * static_cast<double>(sums[2 * leaf]) / static_cast<double>(sums[2 * leaf + 1]);
    }
  }

  const Communicator& comm_;
  Kind kind_;
  double alpha_;
  double step_;
  double spread_;
  /// The error from which Huber's loss grows linearly, in this round.
  double limit_ = 0;
  KeptRows rows_;
  LeafQuantiles quantiles_;
  Buffer<double> predictions_;
  /// Each label less its prediction.
  Buffer<double> errors_;
  Buffer<double> descents_;
  Buffer<std::int32_t> leaves_;
  std::unique_ptr<Criterion> criterion_;
};

}  // namespace

std::unique_ptr<Loss> weighted_squared_loss(const LossContext& context) {
  return std::make_unique<RegressionLoss>(context, RegressionLoss::Kind::squared, 0.5);
}

std::unique_ptr<Loss> absolute_loss(const LossContext& context) {
  return std::make_unique<RegressionLoss>(context, RegressionLoss::Kind::quantile, 0.5);
}

std::unique_ptr<Loss> quantile_loss(const LossContext& context) {
  return std::make_unique<RegressionLoss>(context, RegressionLoss::Kind::quantile, context.settings.alpha);
}

std::unique_ptr<Loss> huber_loss(const LossContext& context) {
  return std::make_unique<RegressionLoss>(context, RegressionLoss::Kind::huber, context.settings.alpha);
}

}  // namespace wearcast
