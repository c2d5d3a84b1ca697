#include "linear/glm_family.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "linear/inference.hpp"

namespace wearcast::linear {
namespace {

double x_log_x(double x) { return x > 0 ? x * portable_log(x) : 0; }

/// As in R, the weights are the trials, and they and the successes are rounded.
double binomial_aic(const FittedGlm& fit) {
  const Columns& columns = fit.columns;
  const Examples& examples = columns.examples();
  // With one trial in each row and labels of 0 or 1, nothing is rounded.
  if (!examples.weights && fit.saturated_loss == 0) return fit.deviance;
  Buffer<double> trials(examples.rows.size());
  Buffer<double> shares(examples.rows.size());
  for (std::size_t row = 0; row < trials.size(); ++row) {
    const double weight = examples.weights ? (*examples.weights)[row] : 1;
    trials[row] = std::nearbyint(weight);
    shares[row] = std::nearbyint(weight * examples.label()[row]) / std::max(1.0, trials[row]);
  }
  const RowLoss loss = glm_loss(fit.shape, {examples.design, {shares}, examples.rows});
  const RowLoss by_trials = [&](RowRange rows, std::span<RowTerms> predictors) {
    loss(rows, predictors);
    for (std::size_t i = 0; i < rows.count && examples.weights; ++i)
      predictors[0].values[i] *= trials[rows.first + i] / (*examples.weights)[rows.first + i];
  };
  const double log_binomials = weighted_sum(columns.comm(), examples.rows, {}, [&](std::size_t row) {
    if (shares[row] == 0 || shares[row] == 1) return 0.0;
    const double successes = std::nearbyint(shares[row] * trials[row]);
    return log_gamma(trials[row] + 1) - log_gamma(successes + 1) - log_gamma(trials[row] - successes + 1);
  });
  return 2 * (columns.total_loss(by_trials, fit.coefficients) - log_binomials);
}

double poisson_aic(const FittedGlm& fit) {
  const double saturated = fit.columns.sum([labels = fit.columns.examples().label()](std::size_t row) {
    const double y = labels[row];
    return y == std::floor(y) ? x_log_x(y) - y - log_gamma(y + 1) : kMissing;
  });
  return fit.deviance - 2 * saturated;
}

double gamma_aic(const FittedGlm& fit) {
  const std::span<const double> labels = fit.columns.examples().label();
  Buffer<double> logs(labels.begin(), labels.end());
  log_in_place(logs);
  const double weight = fit.columns.total_weight();
  const double shape = weight / fit.deviance;
  return weight * (1 - 2 * (x_log_x(shape) - shape - log_gamma(shape))) +
         2 * fit.columns.sum([&](std::size_t row) { return logs[row]; }) + 2;
}

constexpr std::array kFamilies{
    GlmFamily{.name = "gaussian",
              .canonical_link = "identity",
              .variance_power = 0,
              .aic = [](const FittedGlm& fit) { return gaussian_aic(fit.columns, fit.deviance); }},
    GlmFamily{.name = "binomial",
              .task = std::nullopt,
              .canonical_link = "logit",
              .is_binomial = true,
              .variance_power = 0,
              .estimates_dispersion = false,
              .aic = binomial_aic},
    GlmFamily{.name = "poisson",
              .canonical_link = "log",
              .variance_power = 1,
              .estimates_dispersion = false,
              .aic = poisson_aic},
    GlmFamily{.name = "gamma", .canonical_link = "inverse", .variance_power = 2, .aic = gamma_aic},
    GlmFamily{.name = "tweedie"}};

constexpr std::array kLinks{GlmLink{.name = "identity", .power = 1},
                            GlmLink{.name = "log", .power = 0},
                            GlmLink{.name = "inverse", .power = -1},
                            GlmLink{.name = "sqrt", .power = 0.5},
                            GlmLink{.name = "logit", .binomial = Distribution::logistic},
                            GlmLink{.name = "probit", .binomial = Distribution::normal},
                            GlmLink{.name = "cloglog", .binomial = Distribution::extreme}};

}  // namespace

std::span<const GlmFamily> glm_families() { return kFamilies; }
std::span<const GlmLink> glm_links() { return kLinks; }

RowLoss glm_loss(const GlmShape& shape, const Examples& examples) {
  return [shape, labels = examples.label(), offsets = examples.design.offsets](
             RowRange rows, std::span<RowTerms> predictors) {
    if (offsets)
      add_scaled(std::span(predictors[0].combination).first(rows.count), 1, offsets->subspan(rows.first));
    glm_terms(shape, labels.subspan(rows.first, rows.count), predictors[0]);
  };
}

double saturated_loss(const GlmShape& shape, const Columns& columns) {
  if (!shape.binomial) return 0;
  return -columns.sum([labels = columns.examples().label()](std::size_t row) {
    const double y = labels[row];
    return y == 0 || y == 1 ? 0 : x_log_x(y) + x_log_x(1 - y);
  });
}

}  // namespace wearcast::linear
