#include <algorithm>

#include "linear/life_likelihood.hpp"
#include "linear/results.hpp"
#include "linear/solver/separation.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::linear {
namespace {

/// Enough for the other coefficients to converge while one grows without bound.
constexpr std::int64_t kMostUnboundedSteps = 120;

/// What the columns show before any fitting.
struct Precheck {
  /// The best guess at the Hessian, with the spreads of all rows.
  Gram gram;
  std::vector<std::size_t> unbounded_features;
};

/// Throws if the scale has no estimate.
Precheck check_estimable(const Columns& columns, const ObservedLives& lives, bool penalised) {
  Gram gram = gram_of(columns, columns.rows());
  const Whitening all_rows(gram);
  if (!all_rows.fits_exactly()) {
    if (lives.failures == columns.row_count()) return {.gram = std::move(gram)};
    Gram failed_gram = gram_of(columns, lives.failed);
    failed_gram.spreads = gram.spreads;
    failed_gram.sizes = gram.sizes;
    const Whitening failed_rows(failed_gram);
    // As a rule the failures alone determine every direction, and no search is needed.
    if (!failed_rows.fits_exactly() && failed_rows.dependent() == all_rows.dependent()) {
      // The Hessian weighs rows by their expected failures, so the actual ones, if enough, estimate it.
      const bool enough = lives.failures >= static_cast<std::int64_t>(2 * columns.size());
      return {.gram = std::move(enough ? failed_gram : gram)};
    }
  }
  const DirectionEffect effect = DirectionEffect::of_rows([&](std::size_t row) {
    return lives.censoring[row] == Censoring::none ? 0 : lives.censoring[row] == Censoring::right ? -1 : 1;
  });
  if (all_rows.fits_exactly() || scale_runs_to_zero(columns, effect, all_rows)) {
    throw input_error(
        "No finite estimate exists for the AFT model: it can match the time of every failure exactly ({} in "
        "{}) with no censored row against it, so its scale goes to 0. Add tools that ran until they failed, "
        "or use fewer features.",
        counted(lives.failures, "failure"), counted(columns.row_count(), "row"));
  }
  Precheck precheck{.gram = std::move(gram)};
  if (!penalised)
    precheck.unbounded_features = unbounded_features(columns, effect, {{all_rows}}, precheck.gram.sizes);
  return precheck;
}

/// The penalty's weight against the likelihood is the squared scale, which depends on the penalty in turn.
/// A rough agreement is enough, since whitening affects only the number of steps.
Whitening whiten_with_ridge(const Columns& columns, const Gram& gram, const Penalty& penalty, double spread) {
  constexpr int kMostRounds = 10;
  double residual = gram.sizes.back();
  for (int round = 1;; ++round) {
    const double scale = residual / spread / columns[columns.label()].factor;
    Whitening whitening(gram, penalty.scaled(scale * scale, 0));
    if (!penalty.any() || round == kMostRounds || whitening.residual() > 0.8 * residual) return whitening;
    residual = whitening.residual();
  }
}

/// The least-squares fit, with a wider scale while outliers dominate the hazard.
Evaluation starting_point(Distribution distribution, double spread, double failed_share,
                          const Objective& objective, const Coordinates& coordinates,
                          const Columns& columns) {
  constexpr int kMostHalvings = 64;
  std::vector<double> point(columns.size());
  // The first coordinate is the mean of z. For Weibull lives, its slope is expected / actual failures - 1.
  if (columns.has_intercept()) {
    point.front() = distribution == Distribution::extreme ? ExtremeValue::kMean + portable_log(failed_share)
                                                          : quantile_of(distribution, failed_share / 2);
  }
  point.back() = spread;
  for (int halving = 0;; ++halving, point.back() /= 2) {
    Evaluation found = evaluate(objective, coordinates.coefficients(point));
    const std::vector<double> slopes = coordinates.whiten(found.gradient);
    const bool has_small_slope =
        columns.has_intercept() ? slopes.front() < 3 : largest_magnitude(slopes) < 300;
    if ((found.is_finite() && has_small_slope) || halving == kMostHalvings) return found;
  }
}

}  // namespace

LinearFit fit_aft(const Communicator& comm, const Examples& examples, const AftSettings& settings,
                  const FitOptions& options) {
  const ObservedLives lives = observe_lives(comm, examples, *examples.failed);
  const Examples informative{.design = examples.design,
                             .labels = examples.labels,
                             .rows = lives.informative,
                             .weights = examples.weights,
                             .tools = examples.tools,
                             .has_groups = examples.has_groups,
                             .feature_moments = examples.feature_moments};
  const Columns columns(comm, informative, less_offsets(lives.log_times, examples.design),
                        settings.fit_intercept);
  const LifeLikelihood likelihood(columns, lives, settings.distribution);
  const Precheck precheck = check_estimable(columns, lives, settings.reg_param > 0);
  LinearSettings limited = settings;
  if (!precheck.unbounded_features.empty())
    limited.max_iter = std::min(settings.max_iter, kMostUnboundedSteps);
  // The penalty is set against the mean over rows, but a mean over failures has a curvature near 1.
  const Penalty penalty = Penalty::of(settings, columns, precheck.gram.spreads)
                              .scaled(columns.total_weight() / likelihood.failed_weight(), 0);
  // The standard deviation of z on a row that is not censored.
  const double spread = with_distribution(settings.distribution, [](auto errors) { return errors.kSpread; });
  const Coordinates first{{whiten_with_ridge(columns, precheck.gram, penalty, spread)}};
  const Whitening& whitening = first.parts[0];
  const FitProblem problem{likelihood.objective(penalty), penalty,
                           [&](std::span<const double> coefficients) {
                             return likelihood.coordinates_at(coefficients, whitening, penalty);
                           },
                           0, !lives.are_partly_seen};
  const double failed_share = likelihood.failed_weight() / columns.total_weight();
  Evaluation start =
      starting_point(settings.distribution, spread, failed_share, problem.objective, first, columns);
  const Solution solution = minimize_in_rounds(problem, first, std::move(start), limited, options.observer);

  LinearFit fit{.predictors = {solve_for_label(columns, solution.coefficients)},
                .scale = likelihood.scale(solution.coefficients)};
  std::ranges::for_each(lives.warnings, options.warn);
  record_left_out(columns, whitening, fit, options.warn);
  record_status(solution, fit, options.warn,
                unbounded_warning(columns.design(), precheck.unbounded_features,
                                  "as it does for a category with no failures"));
  if (options.summarize) likelihood.summarize(solution.coefficients, whitening, penalty.any(), fit);
  return fit;
}

}  // namespace wearcast::linear
