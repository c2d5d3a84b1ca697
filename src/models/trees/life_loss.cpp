#include "trees/life_loss.hpp"

#include <algorithm>
#include <limits>

#include "trees/loss.hpp"
#include "trees/weighted_error.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/table/fixed_point_sums.hpp"

namespace wearcast {
namespace {

/// Beyond these, one far-off row would decide a leaf, or a leaf of such rows would leap.
constexpr double kLargestSlope = 100;
constexpr double kLeastCurvature = 1e-3;
constexpr double kLongestStep = 1;
constexpr double kLeastScale = 1e-3;

/// Newton's steps on AFT's likelihood. The trees move each row's log life, and the scale takes a step of its
/// own in each round.
class LifeLoss final : public Loss {
 public:
  explicit LifeLoss(const LossContext& context)
      : comm_(context.comm),
        ensemble_(context.ensemble),
        step_(context.settings.step_size),
        lives_(comm_, context.examples, context.settings.distribution),
        total_weight_(lives_.rows().mean_weight *
                      static_cast<double>(count_rows(comm_, context.examples.rows))),
        descents_(lives_.rows().labels.size()),
        curvatures_(descents_.size()) {
    const KeptRows& rows = lives_.rows();
    if (rows.mean(comm_, [&](std::size_t row) { return lives_.is_exact(row) ? 1.0 : 0.0; }) == 0)
      throw input_error(
          "No finite estimate exists for the AFT loss: no training row has a failure after time 0.");
    double base = rows.mean(comm_, [&](std::size_t row) { return rows.labels[row]; });
    scale_ = std::max(kLeastScale, std::sqrt(rows.mean(comm_, [&](std::size_t row) {
                        return (rows.labels[row] - base) * (rows.labels[row] - base);
                      })));
    for (int step = 0; step < 16; ++step) {
      locations_.assign(descents_.size(), base);
      base += std::clamp(find_steps(), -kLongestStep, kLongestStep);
    }
    ensemble_.bases = {base};
    ensemble_.life_distribution = context.settings.distribution;
    if (!ensemble_.scales.empty()) scale_ = ensemble_.scales.back();
    locations_ = std::move(context.totals()[0]);
  }

  const Criterion& compute_gradients(std::size_t /*output*/) override {
    find_steps();
    ensemble_.scales.push_back(scale_);
    return criterion_.emplace(comm_, descents_, curvatures_, 0, kEnsembleBits, 0, targets);
  }

  void take_step(Grower& grower, std::vector<GrownNode>& nodes, std::size_t /*output*/) override {
    for (GrownNode& node : nodes) node.output = std::clamp(step_ * node.output, -kLongestStep, kLongestStep);
    grower.add_outputs(locations_);
  }

 private:
  /// Sets each row's descent and curvature, whose ratio is its own step, and moves the scale. Returns the
  /// step of all rows together.
  double find_steps() {
    const KeptRows& rows = lives_.rows();
    FixedPointSums sums(4);
    for (std::size_t row = 0; row < descents_.size(); ++row) {
      const double z =
          std::clamp((rows.labels[row] - locations_[row]) / scale_, -kLargestSlope, kLargestSlope);
      const LossTerms found = lives_.surprise(row, z);
      const double slope = std::clamp(found.slope, -kLargestSlope, kLargestSlope);
      const double curvature = std::clamp(found.curvature, kLeastCurvature, kLargestSlope);
      descents_[row] = rows.weight(row) * slope * scale_;
      curvatures_[row] = rows.weight(row) * curvature;
      const double exact = lives_.is_exact(row) ? 1 : 0;
      const double share = rows.weight(row) / total_weight_ / (kLargestSlope * kLargestSlope);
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

  const Communicator& comm_;
  Ensemble& ensemble_;
  double step_;
  KeptLives lives_;
  double total_weight_;
  double scale_ = 1;
  Buffer<double> locations_;
  Buffer<double> descents_;
  Buffer<double> curvatures_;
  std::optional<WeightedError> criterion_;
};

}  // namespace

KeptLives::KeptLives(const Communicator& comm, const Examples& examples, Distribution distribution)
    : distribution_(distribution), rows_(comm, examples) {
  double shortest = std::numeric_limits<double>::infinity();
  for (std::size_t row = 0; row < examples.rows.size(); ++row) {
    if (examples.rows[row] == 0) continue;
    const bool failed = (*examples.failed)[row] != 0;
    const bool positive = examples.label()[row] > 0;
    kinds_.push_back(positive ? (failed ? kExact : kLater) : (failed ? kEarlier : kUnknown));
    if (positive) shortest = std::min(shortest, examples.label()[row]);
  }
  comm.min({&shortest, 1});
  if (std::isinf(shortest)) throw input_error("The AFT loss needs a time above 0, and these rows have none.");
  for (double& label : rows_.labels) label = portable_log(std::max(label, shortest));
}

LossTerms KeptLives::surprise(std::size_t row, double z) const {
  return with_distribution(distribution_, [&](auto known) {
    if (kinds_[row] == kExact) return known.at(z);
    if (kinds_[row] == kLater) return known.above(z);
    return kinds_[row] == kEarlier ? known.below(z) : LossTerms{};
  });
}

double KeptLives::mean_loss(const Communicator& comm, std::span<const double> locations, double scale) const {
  const double log_scale = portable_log(scale);
  return rows_.mean(comm, [&](std::size_t row) {
    const double z = std::min((rows_.labels[row] - locations[row]) / scale, kLargestSlope);
    return surprise(row, z).value + (is_exact(row) ? log_scale : 0);
  });
}

std::unique_ptr<Loss> aft_loss(const LossContext& context) { return std::make_unique<LifeLoss>(context); }

HeldOutError held_out_aft_loss(const LossContext& held_out) {
  return [&comm = held_out.comm, &scales = held_out.ensemble.scales,
          lives = KeptLives(held_out.comm, held_out.examples, held_out.settings.distribution)](
             const Predictions& totals) { return lives.mean_loss(comm, totals[0], scales.back()); };
}

}  // namespace wearcast
