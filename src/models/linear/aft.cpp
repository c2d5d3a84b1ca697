#include "linear/aft.hpp"

#include <algorithm>

#include "linear/fitting.hpp"
#include "linear/kernels.hpp"
#include "linear/life_likelihood.hpp"
#include "linear/runaway.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::linear {
namespace {

/// Enough to settle the other coefficients while one runs off.
constexpr std::int64_t kMostRunawaySteps = 120;

/// The standard deviation of z on a row that is not censored.
double spread_of(Distribution distribution) {
  return with_distribution(distribution, [](auto known) { return known.kSpread; });
}

/// What the columns' geometry says before any fitting.
struct Geometry {
  /// Of the rows whose Gram matrix is the best guess at the Hessian, with the spreads of all rows.
  GramRoot root;
  std::vector<std::size_t> runaway_features;
};

/// Throws if the scale has no estimate.
Geometry examine(const Columns& columns, const ObservedLives& lives, bool penalised) {
  GramRoot root = gram_root(columns, columns.rows());
  const Whitening all_rows(columns, root);
  if (!all_rows.fits_exactly()) {
    if (lives.failures == columns.row_count()) return {.root = std::move(root)};
    GramRoot failed_root = gram_root(columns, lives.failed);
    failed_root.spreads = root.spreads;
    failed_root.sizes = root.sizes;
    const Whitening failed_rows(columns, failed_root);
    // As a rule the failures alone pin down every direction, and no search is needed.
    if (!failed_rows.fits_exactly() && failed_rows.dependent() == all_rows.dependent()) {
      // The Hessian weighs rows by their expected failures, so the actual ones, if enough, estimate it.
      const bool enough = lives.failures >= static_cast<std::int64_t>(2 * columns.size());
      return {.root = std::move(enough ? failed_root : root)};
    }
  }
  const Resistance resistance = Resistance::of_rows([&](std::size_t row) {
    return lives.sightings[row] == Censoring::failed    ? 0
           : lives.sightings[row] == Censoring::working ? -1
                                                        : 1;
  });
  if (all_rows.fits_exactly() || scale_runs_to_zero(columns, resistance, all_rows)) {
    throw input_error(
        "No finite estimate exists for the AFT model: it can match the time of every failure exactly ({} in "
        "{}) with no censored row against it, so its scale goes to 0. Add tools that ran until they failed, "
        "or use fewer features.",
        counted(lives.failures, "failure"), counted(columns.row_count(), "row"));
  }
  Geometry geometry{.root = std::move(root)};
  if (!penalised)
    geometry.runaway_features = runaway_features(columns, resistance, {{all_rows}}, geometry.root.sizes);
  return geometry;
}

/// Beside the likelihood, the penalty weighs as the squared scale, which in turn depends on the penalty.
/// A rough agreement is enough, since whitening affects only the number of steps.
Whitening whiten_with_ridge(const Columns& columns, const GramRoot& root, const Penalty& penalty,
                            double spread) {
  constexpr int kMostRounds = 10;
  double residual = root.sizes.back();
  for (int round = 1;; ++round) {
    const double scale = residual / spread / columns[columns.label()].factor;
    Whitening whitening(columns, root, penalty.scaled(scale * scale, 0));
    if (!penalty.any() || round == kMostRounds || whitening.residual() > 0.8 * residual) return whitening;
    residual = whitening.residual();
  }
}

/// The least-squares fit, with a wider scale while outliers dominate the hazard.
Evaluation starting_point(const LifeLikelihood& likelihood, const Objective& objective,
                          const Coordinates& coordinates, const Columns& columns) {
  constexpr int kMostHalvings = 64;
  const Distribution distribution = likelihood.distribution();
  const double failed_share = likelihood.failed_weight() / columns.total_weight();
  std::vector<double> point(columns.size());
  // The first coordinate is the mean of z. For Weibull lives, its slope is expected / actual failures - 1.
  if (columns.has_intercept()) {
    point.front() = distribution == Distribution::extreme ? ExtremeValue::kMean + portable_log(failed_share)
                                                          : quantile_of(distribution, failed_share / 2);
  }
  point.back() = spread_of(distribution);
  for (int halving = 0;; ++halving, point.back() /= 2) {
    Evaluation found = evaluate(objective, coordinates.coefficients(point));
    const std::vector<double> slopes = coordinates.whiten(found.gradient);
    const bool is_calm = columns.has_intercept() ? slopes.front() < 3 : largest_magnitude(slopes) < 300;
    if ((found.is_finite() && is_calm) || halving == kMostHalvings) return found;
  }
}

LinearFit fit_lives(const Columns& columns, const ObservedLives& lives, AftSettings settings,
                    const FitOptions& options) {
  const LifeLikelihood likelihood(columns, lives, settings.distribution);
  const Geometry geometry = examine(columns, lives, settings.reg_param > 0);
  if (!geometry.runaway_features.empty()) settings.max_iter = std::min(settings.max_iter, kMostRunawaySteps);
  // The penalty is set against the mean over rows, but a mean over failures has a curvature near 1.
  const Penalty penalty = Penalty::of(settings, columns, geometry.root)
                              .scaled(columns.total_weight() / likelihood.failed_weight(), 0);
  const Coordinates first{
      {whiten_with_ridge(columns, geometry.root, penalty, spread_of(likelihood.distribution()))}};
  const Whitening& whitening = first.parts[0];
  const Landscape landscape{likelihood.objective(penalty), penalty,
                            [&](std::span<const double> coefficients) {
                              return likelihood.coordinates_at(coefficients, whitening, penalty);
                            }};
  const Solution solution =
      minimize_in_rounds(landscape, first, starting_point(likelihood, landscape.objective, first, columns),
                         settings, options.observer);

  LinearFit fit{.predictors = {solve_for_label(columns, solution.coefficients)},
                .scale = likelihood.scale(solution.coefficients)};
  std::ranges::for_each(lives.warnings, options.warn);
  note_left_out(columns, whitening.dependent(), fit, options.warn);
  if (geometry.runaway_features.empty()) {
    note_status(solution, fit, options.warn);
  } else {
    note_runaway(solution, quoted_names(columns.design(), geometry.runaway_features),
                 "as it does for a category with no failures", fit, options.warn);
  }
  if (options.summarize) likelihood.summarize(solution.coefficients, whitening, penalty.any(), fit);
  return fit;
}

}  // namespace

void AftSettings::bind(const ParameterBinder& bind) {
  bind(distribution, distribution_parameter());
  bind_shared(bind, false);
}

LinearFit fit_aft(const Communicator& comm, const Examples& examples, const AftSettings& settings,
                  const FitOptions& options) {
  const ObservedLives lives = observe_lives(comm, examples, *examples.failed);
  const Examples informative{.design = examples.design,
                             .labels = examples.labels,
                             .rows = lives.informative,
                             .weights = examples.weights,
                             .tools = examples.tools,
                             .has_groups = examples.has_groups};
  const Columns columns(comm, informative, less_offsets(lives.log_times, examples.design),
                        settings.fit_intercept);
  return fit_lives(columns, lives, settings, options);
}

}  // namespace wearcast::linear
