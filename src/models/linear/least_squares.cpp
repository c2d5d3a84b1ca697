#include "linear/least_squares.hpp"

#include <algorithm>

namespace wearcast::linear {
namespace {

/// glmnet and Spark standardise the label too, which divides the ridge by its standard deviation.
Penalty least_squares_penalty(const LinearSettings& settings, const Columns& columns, const Gram& gram) {
  const double factor = columns[columns.label()].factor;
  Penalty penalty = Penalty::of(settings, columns, gram.spreads)
                        .scaled(factor / (gram.spreads.back() > 0 ? gram.spreads.back() : 1), factor);
  // The coefficients give the label less the prediction.
  for (int& sign : penalty.signs) sign = -sign;
  return penalty;
}

/// Half the mean squared residual over `unit` squared, with the label's coefficient held at 1.
Objective mean_square(const Columns& columns, double unit) {
  return [loss = columns.mean_loss(squared_loss, columns.total_weight() * unit * unit)](
             std::span<const double> point, std::span<double> gradient) {
    std::vector<double> coefficients(point.begin(), point.end());
    coefficients.back() = 1;
    return loss(coefficients, gradient);
  };
}

}  // namespace

void squared_loss(RowRange /*rows*/, std::span<RowTerms> predictors) {
  RowTerms& terms = predictors[0];
  terms.slopes = terms.combination;
  std::ranges::transform(terms.combination, terms.values.begin(),
                         [](double error) { return error * error / 2; });
}

LeastSquares::LeastSquares(const Columns& columns, const LinearSettings& settings)
    : columns_(columns),
      settings_(settings),
      gram_(gram_of(columns, columns.rows())),
      penalty_(least_squares_penalty(settings, columns, gram_)),
      whitening_(gram_, penalty_),
      first_guess_(whitening_.least_squares()) {
  first_guess_.back() = 1;
  whitening_.leave_out_label();
}

Solution LeastSquares::minimize(std::vector<double> start, const Observer& observer,
                                std::int64_t done) const {
  const double unit = gram_.sizes.back() > 0 ? gram_.sizes.back() : 1;
  const double curvature = 1 / (unit * unit);
  const Penalty penalty = penalty_.scaled(curvature, curvature);
  const Coordinates coordinates{{whitening_.scaled(curvature)}};
  const Objective objective = penalty.with_ridge(mean_square(columns_, unit));
  LinearSettings remaining = settings_;
  remaining.max_iter -= done;
  start.back() = 0;
  Solution solution = minimize_in_rounds(
      {objective, penalty,
       [&](std::span<const double> /*coefficients*/) { return Coordinates(coordinates); }},
      coordinates, evaluate(objective, std::move(start)), remaining,
      [&](std::int64_t steps, std::int64_t /*limit*/) { return observer(done + steps, settings_.max_iter); });
  std::vector<double> unused(solution.coefficients.size());
  const double loss = std::max(0.0, solution.value - penalty.add_ridge(solution.coefficients, unused));
  const double size = unit / columns_[columns_.label()].factor;
  solution.value = 2 * loss * size * size * columns_.total_weight();
  solution.coefficients.back() = 1;
  solution.iterations += done;
  return solution;
}

}  // namespace wearcast::linear
