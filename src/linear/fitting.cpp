#include "linear/fitting.hpp"

#include <algorithm>
#include <cmath>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::linear {

const std::vector<Parameter>& shared_parameters() {
  static const std::vector<Parameter> parameters{
      {.name = "reg-param", .default_value = 0.0, .help = "the ridge penalty on standardised coefficients"},
      {.name = "max-iter",
       .default_value = std::int64_t{1000},
       .help = "the most steps that the optimiser takes",
       .minimum = 1},
      {.name = "tol", .default_value = 1e-12, .help = "the whitened gradient at which a fit has converged"},
  };
  return parameters;
}

StoppingRule stopping_rule(const Parameters& parameters, double gradient_noise) {
  // A fit that rounding keeps further from the optimum than this is not called converged.
  constexpr double kMostNoise = 1e-6;
  return {parameters.integer("max-iter"), parameters.real("tol"), std::min(gradient_noise, kMostNoise)};
}

double add_ridge_penalty(double ridge, std::span<const double> spreads, std::span<const double> coefficients,
                         std::span<double> gradient) {
  double penalty = 0;
  for (std::size_t j = 1; j + 1 < coefficients.size(); ++j) {
    const double slope = ridge * spreads[j] * spreads[j] * coefficients[j];
    gradient[j] += slope;
    penalty += slope * coefficients[j] / 2;
  }
  return penalty;
}

std::string quoted_names(const Design& design, std::span<const std::size_t> features) {
  constexpr std::size_t kMostNames = 40;
  std::vector<std::string> names;
  for (const std::size_t j : features) names.push_back(fmt::format("\"{}\"", design.features[j].name));
  return list_names(names, kMostNames);
}

LinearFit fit_in_data_units(const Columns& columns, std::span<const double> coefficients) {
  const StandardColumn& label = columns[columns.label()];
  const auto in_label_units = [&](std::size_t j) {
    // Adding 0 turns -0 into 0.
    return -coefficients[j] / coefficients.back() * columns[j].factor / label.factor + 0.0;
  };
  LinearFit fit{.coefficients = std::vector<double>(columns.design().features.size())};
  ExactSum intercept;
  intercept.add(label.centre);
  intercept.add(in_label_units(0));
  for (std::size_t j = 1; j < columns.label(); ++j) {
    const std::size_t feature = columns.feature(j);
    fit.coefficients[feature] = in_label_units(j);
    intercept.add(-fit.coefficients[feature] * columns[j].centre);
    if (!std::isfinite(fit.coefficients[feature])) {
      throw input_error("The coefficient of \"{}\" overflows. Rescale that feature or the label.",
                        columns.design().features[feature].name);
    }
  }
  fit.intercept = intercept.value();
  return fit;
}

void note_left_out(const Columns& columns, std::span<const std::size_t> dependent_columns, LinearFit& fit) {
  const auto note = [&](const std::vector<std::size_t>& features, std::string_view reason) {
    if (features.empty()) return;
    fit.notes.push_back(fmt::format("Left out {} that {} {} on the training rows: {}.",
                                    counted(static_cast<std::int64_t>(features.size()), "feature"),
                                    features.size() == 1 ? "is" : "are", reason,
                                    quoted_names(columns.design(), features)));
    fit.left_out.insert(fit.left_out.end(), features.begin(), features.end());
  };
  std::vector<std::size_t> dependent;
  for (const std::size_t j : dependent_columns) dependent.push_back(columns.feature(j));
  note(columns.constant_features(), "constant");
  note(dependent, "a duplicate or a linear combination of earlier ones");
  std::ranges::sort(fit.left_out);
}

void note_status(const Minimum& minimum, LinearFit& fit) {
  fit.converged = minimum.status == Status::converged;
  fit.iterations = minimum.iterations;
  const std::string steps = counted(minimum.iterations, "iteration");
  switch (minimum.status) {
    case Status::converged:
      break;
    case Status::iteration_limit:
      fit.notes.push_back(fmt::format("The fit did not converge in {}. Raise --max-iter.", steps));
      break;
    case Status::stopped:
      fit.notes.push_back(fmt::format("The fit was stopped after {}, short of convergence.", steps));
      break;
    case Status::stalled:
    case Status::not_finite:
      fit.notes.push_back(fmt::format(
          "The fit did not converge: after {} it found no better point, with the gradient at {:.1e}. "
          "Look for extreme values, or raise --reg-param or --tol.",
          steps, largest_magnitude(minimum.at.gradient)));
      break;
  }
}

}  // namespace wearcast::linear
