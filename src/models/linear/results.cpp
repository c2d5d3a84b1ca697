#include "linear/results.hpp"

#include <algorithm>
#include <cmath>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::linear {
namespace {

std::string quoted_names(const Design& design, std::span<const std::size_t> features) {
  constexpr std::size_t kMostNames = 40;
  std::vector<std::string> names;
  for (const std::size_t j : features) names.push_back(fmt::format("\"{}\"", design.features[j].name));
  return list_names(names, kMostNames);
}

std::optional<Warning> status_warning(const Solution& solution) {
  const std::string steps = counted(solution.iterations, "iteration");
  switch (solution.status) {
    case Status::converged:
      break;
    case Status::iteration_limit:
      return Warning{WarningKind::not_converged,
                     message("The fit did not converge in {}. Raise [[max-iter]] or, if the "
                             "features fit the labels almost exactly, the penalty.",
                             steps)};
    case Status::stopped:
      return Warning{WarningKind::fit_stopped,
                     fmt::format("The fit was stopped after {}, short of convergence.", steps)};
    case Status::stalled:
    case Status::not_finite:
      return Warning{
          WarningKind::fit_stalled,
          message("The fit did not converge: after {} it found no better point, with the "
                  "gradient at {:.1e}. Look for extreme values, or raise [[reg-param]] or [[tol]].",
                  steps, solution.gradient)};
  }
  return std::nullopt;
}

}  // namespace

LinearPredictor predictor_of(const Columns& columns, std::span<const double> coefficients, double base) {
  LinearPredictor predictor{.coefficients = std::vector<double>(columns.design().features.size())};
  ExactSum intercept;
  intercept.add(base);
  intercept.add(coefficients[0]);
  for (std::size_t j = 1; j < columns.label(); ++j) {
    const std::size_t feature = columns.feature(j);
    // Adding 0 turns -0 into 0.
    const double coefficient = predictor.coefficients[feature] = coefficients[j] * columns[j].factor + 0.0;
    intercept.add(-coefficient * columns[j].centre);
    if (!std::isfinite(coefficient)) {
      throw input_error("The coefficient of \"{}\" overflows. Rescale that feature or the label.",
                        columns.design().features[feature].name);
    }
  }
  predictor.intercept = intercept.value();
  return predictor;
}

LinearPredictor solve_for_label(const Columns& columns, std::span<const double> coefficients) {
  const StandardColumn& label = columns[columns.label()];
  std::vector<double> in_label_units(coefficients.size());
  std::ranges::transform(coefficients, in_label_units.begin(), [&](double coefficient) {
    return -coefficient / coefficients.back() / label.factor;
  });
  return predictor_of(columns, in_label_units, label.centre);
}

void record_left_out(const Columns& columns, const Whitening& whitening, LinearFit& fit,
                     const WarningHandler& warn) {
  const auto record = [&](const std::vector<std::size_t>& features, WarningKind kind,
                          std::string_view reason) {
    if (features.empty()) return;
    const std::string names = quoted_names(columns.design(), features);
    warn({kind,
          fmt::format("Left out {} that {} {} on the training rows: {}.",
                      counted(static_cast<std::int64_t>(features.size()), "feature"),
                      features.size() == 1 ? "is" : "are", reason, names),
          names});
    fit.left_out.insert(fit.left_out.end(), features.begin(), features.end());
  };
  std::vector<std::size_t> dependent;
  for (const std::size_t j : whitening.dependent()) dependent.push_back(columns.feature(j));
  record(columns.constant_features(), WarningKind::features_left_out, "constant");
  record(dependent, WarningKind::dependent_features, "a duplicate or a linear combination of earlier ones");
  std::ranges::sort(fit.left_out);
}

void record_status(const Solution& solution, LinearFit& fit, const WarningHandler& warn,
                   std::optional<Warning> failure) {
  if (!failure) failure = status_warning(solution);
  if (failure) warn(*failure);
  fit.converged = !failure;
  fit.iterations = solution.iterations;
}

std::optional<Warning> unbounded_warning(const Design& design, std::span<const std::size_t> features,
                                         std::string_view cause) {
  if (features.empty()) return std::nullopt;
  const std::string names = quoted_names(design, features);
  return Warning{WarningKind::unbounded_estimate,
                 message("No finite estimate exists for {}: the likelihood keeps rising as the coefficient "
                         "grows, {}. Set [[reg-param]] above 0, or merge or leave out that feature.",
                         names, cause),
                 names};
}

}  // namespace wearcast::linear
