#include "wearcast/linear/aft.hpp"

#include <algorithm>
#include <numbers>

#include "linear/fitting.hpp"
#include "linear/kernels.hpp"
#include "linear/observed_lives.hpp"
#include "linear/runaway.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/core/portable_math.hpp"

namespace wearcast {
namespace linear {
namespace {

/// The standard deviation of z on a row that is not censored: pi / sqrt(6).
constexpr double kErrorSpread = 1.2825;
/// Enough to settle the other coefficients while one runs off.
constexpr std::int64_t kMostRunawaySteps = 120;

struct Likelihood {
  const Columns& columns;
  const LifeBounds& bounds;
  Objective objective;
  double ridge;
};

double rows_per_failure(const Columns& columns, const LifeBounds& bounds) {
  return static_cast<double>(columns.row_count()) / static_cast<double>(bounds.failures);
}

double scale_of(const Columns& columns, std::span<const double> coefficients) {
  return 1 / (coefficients.back() * columns[columns.label()].factor);
}

/// What the columns' geometry says before any fitting.
struct Geometry {
  /// Of the rows whose Gram matrix is the best guess at the Hessian, with the spreads of all rows.
  GramRoot root;
  std::vector<std::size_t> runaway_features;
};

/// Throws if the scale has no estimate.
Geometry examine(const Columns& columns, const ObservedLives& observed, bool penalised) {
  const LifeBounds& bounds = observed.bounds;
  GramRoot root = gram_root(columns, columns.rows());
  const Whitening all_rows(columns, root);
  if (!all_rows.fits_exactly()) {
    if (bounds.failures == columns.row_count()) return {.root = std::move(root)};
    GramRoot failed_root = gram_root(columns, observed.failed);
    failed_root.spreads = root.spreads;
    const Whitening failed_rows(columns, failed_root);
    // As a rule the failures alone pin down every direction, and no search is needed.
    if (!failed_rows.fits_exactly() && failed_rows.dependent() == all_rows.dependent()) {
      // The Hessian weighs rows by their expected failures, so the actual ones, if enough, estimate it.
      const bool enough = bounds.failures >= static_cast<std::int64_t>(2 * columns.size());
      return {.root = std::move(enough ? failed_root : root)};
    }
  }
  if (all_rows.fits_exactly() || scale_runs_to_zero(columns, bounds, all_rows)) {
    throw input_error(
        "No finite estimate exists for the AFT model: it can match the time of every failure exactly ({} in "
        "{}) with no censored row against it, so its scale goes to 0. Add tools that ran until they failed, "
        "or use fewer features.",
        counted(bounds.failures, "failure"), counted(columns.row_count(), "row"));
  }
  Geometry geometry{.root = std::move(root)};
  if (!penalised) {
    geometry.runaway_features = runaway_features(columns, bounds, all_rows, geometry.root.spreads);
  }
  return geometry;
}

/// Beside the likelihood, the penalty weighs as the squared scale, which in turn depends on the penalty.
/// A rough agreement is enough, since whitening affects only the number of steps.
Whitening whiten_with_ridge(const Columns& columns, const GramRoot& root, double ridge) {
  constexpr int kMostRounds = 10;
  double residual = root.spreads.back();
  for (int round = 1;; ++round) {
    const double scale = residual / kErrorSpread / columns[columns.label()].factor;
    Whitening whitening(columns, root, ridge * scale * scale);
    if (ridge == 0 || round == kMostRounds || whitening.residual() > 0.8 * residual) return whitening;
    residual = whitening.residual();
  }
}

/// The least-squares fit, with a wider scale while outliers dominate the hazard.
std::vector<double> starting_point(const Objective& objective, const Columns& columns,
                                   const LifeBounds& bounds) {
  constexpr int kMostHalvings = 64;
  std::vector<double> point(columns.size());
  // The first coordinate is the mean of z, and its slope is expected failures / actual failures - 1.
  point.front() = -std::numbers::egamma - portable_log(rows_per_failure(columns, bounds));
  point.back() = kErrorSpread;
  for (int halving = 0; halving < kMostHalvings; ++halving, point.back() /= 2) {
    const Evaluation found = evaluate(objective, point);
    if (found.is_finite() && found.gradient.front() < 3) break;
  }
  return point;
}

/// L-BFGS in rounds. Most fits end in the first. Under heavy censoring a few rows carry the curvature, and
/// which they are shows only on the way, so later rounds whiten by the Hessian. The result is in the
/// coordinates that `whitening` is left with.
Minimum minimize_in_rounds(const Likelihood& likelihood, const Parameters& parameters,
                           const Observer& observer, Whitening& whitening) {
  constexpr std::int64_t kRoundLength = 40;
  const auto& [columns, bounds, objective, ridge] = likelihood;
  std::vector<double> start = starting_point(whitening.whiten(objective), columns, bounds);
  for (std::int64_t done = 0;;) {
    const StoppingRule rule = stopping_rule(parameters, whitening.gradient_noise());
    Minimum minimum =
        minimize(whitening.whiten(objective), std::move(start),
                 {std::min(kRoundLength, rule.max_iterations - done), rule.tolerance, rule.noise},
                 [&](std::int64_t steps, std::int64_t /*limit*/) {
                   return observer(done + steps, rule.max_iterations);
                 });
    const bool may_gain = minimum.status == Status::iteration_limit ||
                          (minimum.status == Status::stalled && minimum.iterations > 0);
    done += minimum.iterations;
    minimum.iterations = done;
    if (!may_gain || done >= rule.max_iterations) return minimum;

    const std::vector<double> coefficients = whitening.coefficients(minimum.at.point);
    const double scale = scale_of(columns, coefficients);
    whitening = Whitening(whitening, weibull_curvature(columns, bounds, coefficients), ridge * scale * scale);
    start = whitening.point(coefficients);
  }
}

LinearFit fit_weibull(const Columns& columns, const ObservedLives& observed, Parameters parameters,
                      const Observer& observer) {
  const LifeBounds& bounds = observed.bounds;
  // The penalty is set against the mean over rows, but a mean over failures has a curvature near 1.
  const double ridge =
      std::min(parameters.real("reg-param") * rows_per_failure(columns, bounds), kStrongestRidge);
  const Geometry geometry = examine(columns, observed, ridge > 0);
  if (!geometry.runaway_features.empty()) {
    parameters.set("max-iter", std::min(parameters.integer("max-iter"), kMostRunawaySteps));
  }
  Whitening whitening = whiten_with_ridge(columns, geometry.root, ridge);
  const Likelihood likelihood{columns, bounds,
                              weibull_objective(columns, bounds, geometry.root.spreads, ridge), ridge};
  const Minimum minimum = minimize_in_rounds(likelihood, parameters, observer, whitening);

  const std::vector<double> coefficients = whitening.coefficients(minimum.at.point);
  LinearFit fit = fit_in_data_units(columns, coefficients);
  fit.scale = scale_of(columns, coefficients);
  fit.notes = observed.notes;
  note_left_out(columns, whitening.dependent(), fit);
  if (geometry.runaway_features.empty()) {
    note_status(minimum, fit);
  } else {
    fit.iterations = minimum.iterations;
    fit.notes.push_back(fmt::format(
        "No finite estimate exists for {}: the likelihood keeps rising as the coefficient grows, as it does "
        "for a category with no failures. Set --reg-param above 0, or merge or leave out that category.",
        quoted_names(columns.design(), geometry.runaway_features)));
  }
  return fit;
}

}  // namespace
}  // namespace linear

const std::vector<Parameter>& aft_parameters() { return linear::shared_parameters(); }

LinearFit fit_aft(const Communicator& comm, const Design& design, const Lives& lives, const RowMask& rows,
                  const Parameters& parameters, const Observer& observer) {
  const linear::ObservedLives observed = linear::observe_lives(comm, lives, rows);
  const linear::Columns columns(comm, design, observed.bounds.label(), observed.informative);
  return linear::fit_weibull(columns, observed, parameters, observer);
}

void median_life(const LinearFit& fit, const Design& design, std::span<double> out) {
  linear_predictor(fit, design, out);
  const double to_median = fit.scale.value() * portable_log(std::numbers::ln2);
  for (double& log_life : out) log_life += to_median;
  linear::exp_in_place(out);
}

}  // namespace wearcast
