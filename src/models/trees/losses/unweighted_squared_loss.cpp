#include <algorithm>
#include <cmath>

#include "trees/losses/loss.hpp"

namespace wearcast::trees {
namespace {

/// A faster squared error. It keeps only each row's gradient, which is its prediction less its label.
///
/// If one channel holds the first errors, they and all leaf outputs are rounded to its unit. Adding an output
/// is then exact, so the targets are updated in place, and the grower can derive the next root's histogram.
/// Errors that need more digits are kept as doubles, and encoded anew for each tree.
class UnweightedSquaredLoss final : public Loss {
 public:
  explicit UnweightedSquaredLoss(const LossContext& context)
      : Loss(context), spread_(context.label_scale.spread) {
    const Examples& examples = context.examples;
    const double base = moments(comm_, examples.label(), examples.rows).mean;
    context.ensemble.bases = {base};
    Predictions errors(1);
    errors[0].resize(examples.label().size());
    for (std::size_t row = 0; row < examples.label().size(); ++row)
      errors[0][row] = examples.rows[row] != 0 ? base - examples.label()[row] : 0;
    first_format_ = FixedPoint::holding(comm_.max(largest_distance(errors[0])), spread_, kEnsembleBits);
    if (first_format_.channels == 1) first_format_.round(errors[0]);
    add_outputs(context.ensemble.trees, examples.design, errors, &examples.rows);
    doubles_ = std::move(errors[0]);
    doubles_.resize(keep_masked<double>(doubles_, examples.rows.data(), doubles_.data()));
    encode_doubles();
  }

  const Criterion& compute_gradients(std::size_t /*output*/) override {
    return criterion_ = SquaredError(format_);
  }

  void take_step(Grower& grower, std::vector<GrownNode>& nodes, std::size_t /*output*/) override {
    for (GrownNode& node : nodes) {
      node.output *= -step_size_;
      if (first_format_.channels == 1) first_format_.round({&node.output, 1});
    }
    if (in_doubles_) {
      grower.add_outputs(doubles_);
    } else {
      const double unit = format_.unit();
      if (grower.add_to_targets(targets, unit)) return;
      doubles_.resize(targets.channels[0].size());
      std::ranges::transform(targets.channels[0], doubles_.begin(),
                             [=](std::int32_t target) { return target * unit; });
    }
    encode_doubles();
  }

  int sign_of_outputs() const override { return -1; }

 private:
  void encode_doubles() {
    const double largest = comm_.max(largest_distance(doubles_));
    in_doubles_ = first_format_.channels > 1 || largest >= std::ldexp(first_format_.unit(), Targets::kBits);
    format_ = in_doubles_ ? FixedPoint::holding(largest, spread_, kEnsembleBits) : first_format_;
    format_.encode(doubles_, targets);
    if (!in_doubles_) doubles_ = Buffer<double>();
  }

  double spread_;
  FixedPoint first_format_;
  FixedPoint format_;
  SquaredError criterion_{FixedPoint()};
  /// Whether `doubles_` has the errors, rather than the targets alone.
  bool in_doubles_ = true;
  Buffer<double> doubles_;
};

}  // namespace

std::unique_ptr<Loss> make_unweighted_squared_loss(const LossContext& context) {
  return std::make_unique<UnweightedSquaredLoss>(context);
}

}  // namespace wearcast::trees
