#pragma once

#include "trees/losses/gradient_loops.hpp"
#include "trees/losses/loss.hpp"

namespace wearcast::trees {

/// A loss that takes Newton's steps. Its `compute_gradients` fills each block's gradients and Hessians, which
/// are times the rows' weights, and then encodes them.
class NewtonLoss : public Loss {
 public:
  NewtonLoss(const LossContext& context, double longest_step)
      : Loss(context),
        negative_gradients_(static_cast<std::size_t>(std::ranges::count(context.examples.rows, 1))),
        hessians_(negative_gradients_.size()),
        longest_step_(longest_step) {}

  void take_step(Grower& grower, std::vector<GrownNode>& nodes, std::size_t output) final {
    for (GrownNode& node : nodes)
      node.output = std::clamp(step_size_ * node.output, -longest_step_, longest_step_);
    grower.add_outputs(totals_[output]);
  }

 protected:
  NewtonRows block_of(const MaskedRows& rows, RowRange block) {
    return {block.count, &rows.labels[block.first],
            rows.weights ? &(*rows.weights)[block.first] : ones_.data(), &negative_gradients_[block.first],
            &hessians_[block.first]};
  }

  /// The Hessians on each side of a split must add up to more than `least_sum`.
  const Criterion& encode_gradients(const MaskedRows& rows, double least_sum) {
    const Criterion& criterion =
        criterion_.emplace(comm_, negative_gradients_, hessians_, 0, kEnsembleBits, least_sum, targets);
    if (rows.has_even_weights) round_if_harmless(comm_, kFewestRoundedNewtonRows, targets);
    return criterion;
  }

  /// The predictions so far, by output and row. A derived constructor sets them, and the ensemble's bases.
  Predictions totals_;

 private:
  Buffer<double> negative_gradients_;
  Buffer<double> hessians_;
  std::vector<double> ones_ = std::vector<double>(kBlockRows, 1);
  double longest_step_;
  std::optional<WeightedError> criterion_;
};

}  // namespace wearcast::trees
