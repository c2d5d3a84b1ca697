#include <algorithm>
#include <limits>

#include "trees/losses/loss.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/table/fixed_point_sums.hpp"

namespace wearcast::trees {
namespace {

/// Without this limit, one far-off row would decide a leaf.
constexpr double kLargestSlope = 100;

/// The masked rows with the logs of their times as labels. A failure at time 0 is left-censored at the
/// smallest positive time, and a censored 0 says nothing.
class LogLives : public MaskedRows {
 public:
  /// Collective. Throws an input error if no time is positive.
  explicit LogLives(const LossContext& context)
      : MaskedRows(context.comm, context.examples), distribution_(context.settings.distribution) {
    const Examples& examples = context.examples;
    double shortest = std::numeric_limits<double>::infinity();
    for (std::size_t row = 0; row < examples.rows.size(); ++row) {
      if (examples.rows[row] == 0) continue;
      const bool failed = (*examples.failed)[row] != 0;
      const bool positive = examples.label()[row] > 0;
      censoring_.push_back(positive ? (failed ? kExact : kRight) : (failed ? kLeft : kUnknown));
      if (positive) shortest = std::min(shortest, examples.label()[row]);
    }
    context.comm.min({&shortest, 1});
    if (std::isinf(shortest))
      throw input_error("The AFT loss needs a time above 0, and these rows have none.");
    for (double& label : labels) label = portable_log(std::max(label, shortest));
  }

  bool is_exact(std::size_t row) const { return censoring_[row] == kExact; }

  /// Minus the log likelihood at z = (log time - location) / scale, without the scale's part.
  LossTerms loss_terms(std::size_t row, double z) const {
    return with_distribution(distribution_, [&](auto known) {
      if (censoring_[row] == kExact) return known.at(z);
      if (censoring_[row] == kRight) return known.above(z);
      return censoring_[row] == kLeft ? known.below(z) : LossTerms{};
    });
  }

 private:
  enum Censoring : std::uint8_t { kExact, kRight, kLeft, kUnknown };

  Distribution distribution_;
  std::vector<Censoring> censoring_;
};

/// Newton's steps on AFT's likelihood. The trees move each row's log life, and the scale takes a step of its
/// own in each round.
class AftLoss final : public NewtonLoss {
 public:
  explicit AftLoss(const LossContext& context)
      : NewtonLoss(context, kLongestStep),
        scales_(context.ensemble.scales),
        rows_(context),
        total_weight_(rows_.mean_weight * static_cast<double>(count_rows(comm_, context.examples.rows))) {
    if (rows_.mean(comm_, [&](std::size_t row) { return rows_.is_exact(row) ? 1.0 : 0.0; }) == 0)
      throw input_error(
          "No finite estimate exists for the AFT loss: no training row has a failure after time 0.");
    double base = rows_.mean(comm_, [&](std::size_t row) { return rows_.labels[row]; });
    const auto square = [&](std::size_t row) {
      return (rows_.labels[row] - base) * (rows_.labels[row] - base);
    };
    scale_ = std::max(kLeastScale, std::sqrt(rows_.mean(comm_, square)));
    for (int step = 0; step < 16; ++step)
      base += std::clamp(find_steps(Buffer<double>(hessians_.size(), base)), -kLongestStep, kLongestStep);
    context.ensemble.bases = {base};
    context.ensemble.life_distribution = context.settings.distribution;
    if (!scales_.empty()) scale_ = scales_.back();
    totals_ = context.totals();
  }

  const Criterion& compute_gradients(std::size_t /*output*/) override {
    find_steps(totals_[0]);
    scales_.push_back(scale_);
    return encode_gradients(0);
  }

 private:
  /// With these two, a leaf of far-off rows cannot leap.
  static constexpr double kLeastCurvature = 1e-3;
  static constexpr double kLongestStep = 1;
  static constexpr double kLeastScale = 1e-3;

  /// Sets each row's gradient and Hessian, and moves the scale. Returns Newton's step for all rows together.
  double find_steps(std::span<const double> locations) {
    FixedPointSums sums(4);
    for (std::size_t row = 0; row < locations.size(); ++row) {
      const double z =
          std::clamp((rows_.labels[row] - locations[row]) / scale_, -kLargestSlope, kLargestSlope);
      const LossTerms found = rows_.loss_terms(row, z);
      const double slope = std::clamp(found.slope, -kLargestSlope, kLargestSlope);
      const double curvature = std::clamp(found.curvature, kLeastCurvature, kLargestSlope);
      negative_gradients_[row] = rows_.weight(row) * slope * scale_;
      hessians_[row] = rows_.weight(row) * curvature;
      const double exact = rows_.is_exact(row) ? 1 : 0;
      const double share = rows_.weight(row) / total_weight_ / (kLargestSlope * kLargestSlope);
      std::size_t index = 0;
      for (const double term : {slope, curvature, z * slope - exact, z * z * curvature + exact})
        sums.add(index++, share * term);
    }
    sums.reduce(comm_);
    const double step = scale_ * sums.value(0) / sums.value(1);
    scale_ =
        std::max(kLeastScale, scale_ * portable_exp(std::clamp(sums.value(2) / sums.value(3), -0.25, 0.25)));
    return step;
  }

  std::vector<double>& scales_;
  LogLives rows_;
  double total_weight_;
  double scale_ = 1;
};

HeldOutError negative_log_likelihood(const LossContext& context) {
  return [context, rows = LogLives(context)](const Predictions& totals) {
    const double scale = context.ensemble.scales.back();
    const double log_scale = portable_log(scale);
    return rows.mean(context.comm, [&](std::size_t row) {
      const double z = std::min((rows.labels[row] - totals[0][row]) / scale, kLargestSlope);
      return rows.loss_terms(row, z).value + (rows.is_exact(row) ? log_scale : 0);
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
