#include "wearcast/linear/gaussian.hpp"

#include <algorithm>

#include "linear/fitting.hpp"
#include "linear/whitening.hpp"

namespace wearcast {
namespace linear {
namespace {

BlockLoss squared_loss(RowRange /*rows*/, std::span<const double> residuals, double* slopes) {
  std::ranges::copy(residuals, slopes);
  return {.value = dot(residuals, residuals) / 2};
}

/// Half the mean squared residual plus the penalty, with the label's coefficient held at 1.
Objective least_squares(const Columns& columns, std::span<const double> spreads, double ridge) {
  return [&columns, spreads, ridge](std::span<const double> point, std::span<double> gradient) {
    std::vector<double> coefficients(point.begin(), point.end());
    coefficients.back() = 1;
    const auto rows = static_cast<double>(columns.row_count());
    const double loss = columns.total_loss(squared_loss, coefficients, gradient) / rows;
    for (double& slope : gradient) slope /= rows;
    return loss + add_ridge_penalty(ridge, spreads, coefficients, gradient);
  };
}

LinearFit fit_least_squares(const Columns& columns, const Parameters& parameters, const Observer& observer) {
  const GramRoot root = gram_root(columns, columns.rows());
  const double label_spread = root.spreads.back() > 0 ? root.spreads.back() : 1;
  // glmnet and Spark standardise the label too, which divides the penalty by its standard deviation.
  const double ridge = std::min(parameters.real("reg-param") * columns[columns.label()].factor / label_spread,
                                kStrongestRidge);
  Whitening whitening(columns, root, ridge);
  whitening.leave_out_label();

  StoppingRule rule = stopping_rule(parameters, whitening.gradient_noise());
  // The refinement below does the rest, so steps within the noise would be wasted passes.
  rule.tolerance = std::max(rule.tolerance, rule.noise) * label_spread;
  rule.noise = 0;
  const Minimum minimum = minimize(whitening.whiten(least_squares(columns, root.spreads, ridge)),
                                   std::vector<double>(columns.size()), rule, observer);

  std::vector<double> coefficients = whitening.coefficients(minimum.at.point);
  // The Hessian is the identity, so the last gradient is a step of iterative refinement that needs no pass.
  if (minimum.status == Status::converged) {
    add_scaled(coefficients, -1, whitening.coefficients(minimum.at.gradient));
  }
  coefficients.back() = 1;
  LinearFit fit = fit_in_data_units(columns, coefficients);
  note_left_out(columns, whitening.dependent(), fit);
  note_status(minimum, fit);
  return fit;
}

}  // namespace
}  // namespace linear

const std::vector<Parameter>& gaussian_parameters() { return linear::shared_parameters(); }

LinearFit fit_gaussian(const Communicator& comm, const Design& design, std::span<const double> labels,
                       const RowMask& rows, const Parameters& parameters, const Observer& observer) {
  return linear::fit_least_squares(linear::Columns(comm, design, read_from(labels), rows), parameters,
                                   observer);
}

}  // namespace wearcast
