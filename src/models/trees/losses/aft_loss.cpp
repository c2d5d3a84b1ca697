#include <algorithm>
#include <array>

#include "shortest_time.hpp"
#include "trees/losses/newton_loss.hpp"
#include "wearcast/core/error.hpp"

namespace wearcast::trees {
namespace {

/// The masked rows with the logs of their times as labels.
class LogLives : public MaskedRows {
 public:
  /// Collective. Throws an input error if no time is positive.
  explicit LogLives(const LossContext& context)
      : MaskedRows(context.comm, context.examples), distribution_(context.settings.distribution) {
    const Examples& examples = context.examples;
    for (std::size_t row = 0; row < examples.rows.size(); ++row) {
      if (examples.rows[row] != 0)
        censoring_.push_back(censoring_at(examples.label()[row], (*examples.failed)[row] != 0));
    }
    const double shortest = shortest_time(context.comm, examples);
    for (double& label : labels) label = portable_log(std::max(label, shortest));
  }

  bool is_exact(std::size_t row) const { return censoring_[row] == Censoring::none; }

  double loss_at(std::size_t row, double z) const {
    return with_distribution(distribution_,
                             [&](auto known) { return life_terms(known, censoring_[row], z).value; });
  }
  LifeRows block_at(std::size_t first, std::span<const double> locations, double scale) const {
    return {distribution_, &censoring_[first], &locations[first], scale,
            weights ? 1 / weight_unit : kChannelBase};
  }

 private:
  Distribution distribution_;
  std::vector<Censoring> censoring_;
};

/// Newton's steps on AFT's likelihood. The trees move each row's log life, and the scale takes a step of its
/// own in each round.
class AftLoss final : public NewtonLoss {
 public:
  explicit AftLoss(const LossContext& context)
      : NewtonLoss(context, kLongestStep), scales_(context.ensemble.scales), rows_(context) {
    if (rows_.mean(comm_, [&](std::size_t row) { return rows_.is_exact(row) ? 1.0 : 0.0; }) == 0)
      throw input_error(
          "No finite estimate exists for the AFT loss: no training row has a failure after time 0.");
    double base = rows_.mean(comm_, [&](std::size_t row) { return rows_.labels[row]; });
    const auto square = [&](std::size_t row) {
      return (rows_.labels[row] - base) * (rows_.labels[row] - base);
    };
    scale_ = std::max(kLeastScale, std::sqrt(rows_.mean(comm_, square)));
    Buffer<double> locations;
    for (int step = 0; step < 16; ++step) {
      locations.assign(rows_.labels.size(), base);
      base += std::clamp(find_steps(locations), -kLongestStep, kLongestStep);
    }
    context.ensemble.bases = {base};
    context.ensemble.life_distribution = context.settings.distribution;
    if (!scales_.empty()) scale_ = scales_.back();
    totals_ = context.totals();
  }

  const Criterion& compute_gradients(std::size_t /*output*/) override {
    find_steps(totals_[0]);
    scales_.push_back(scale_);
    return encode_gradients(rows_, 0);
  }

 private:
  /// With it, a leaf of far-off rows cannot leap.
  static constexpr double kLongestStep = 1;
  static constexpr double kLeastScale = 1e-3;

  /// Sets each row's gradient and Hessian, and moves the scale. Returns Newton's step for all rows together.
  double find_steps(std::span<const double> locations) {
    // Each sum in two halves, which cannot overflow.
    std::array<std::int64_t, 8> halves{};
    for_each_block(locations.size(), [&](RowRange block) {
      const auto sums =
          gradient_loops().lives(block_of(rows_, block), rows_.block_at(block.first, locations, scale_));
      for (std::size_t i = 0; i < sums.size(); ++i) {
        halves[2 * i] += sums[i] >> 32;
        halves[2 * i + 1] += sums[i] & 0xffffffff;
      }
    });
    comm_.sum(halves);
    const auto sum = [&](std::size_t i) {
      // Blocks depend on the ranks, and so does the division into halves until the carry is taken.
      return static_cast<double>(halves[2 * i] + (halves[2 * i + 1] >> 32)) * 0x1p32 +
             static_cast<double>(halves[2 * i + 1] & 0xffffffff);
    };
    const double step = scale_ * sum(0) / sum(1);
    scale_ =
        std::max(kLeastScale, scale_ * portable_exp(std::clamp(sum(2) / std::max(1.0, sum(3)), -0.25, 0.25)));
    return step;
  }

  std::vector<double>& scales_;
  LogLives rows_;
  double scale_ = 1;
};

HeldOutError negative_log_likelihood(const LossContext& context) {
  return [context, rows = LogLives(context)](const Predictions& totals) {
    const double scale = context.ensemble.scales.back();
    const double log_scale = portable_log(scale);
    return rows.mean(context.comm, [&](std::size_t row) {
      const double z = std::min((rows.labels[row] - totals[0][row]) / scale, kLargestSlope);
      return rows.loss_at(row, z) + (rows.is_exact(row) ? log_scale : 0);
    });
  };
}

}  // namespace

LossKind aft_loss() {
  return {.name = "aft",
          .make = make_loss<AftLoss>,
          .error = {"minus the log-likelihood", negative_log_likelihood},
          .models_lives = true};
}

}  // namespace wearcast::trees
