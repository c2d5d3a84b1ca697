#include "linear/weibull.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "linear/fitting.hpp"
#include "linear/kernels.hpp"
#include "wearcast/core/portable_math.hpp"

namespace wearcast::linear {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// (1 - exp(-x)) / x, without the cancellation near 0.
double mean_decay(double x) {
  if (x > 0.5) return (1 - portable_exp(-x)) / x;
  double series = 1;
  for (int term = 16; term > 1; --term) series = 1 - x * series / term;
  return series;
}

struct IntervalTerm {
  double loss = 0;
  double by_z = 0;
  double by_width = 0;
};

/// The loss of failing within `width` after `z`, having survived to `z`. If it is infinite, before `z`.
IntervalTerm interval_term(double z, double width) {
  const bool bounded = width < kInfinity;
  // The share of the cumulative hazard at the upper bound that falls inside the interval.
  const double share = bounded ? width * mean_decay(width) : 1;
  const double log_hazard = bounded ? z + width + portable_log(share) : z;
  const double hazard = portable_exp(log_hazard);
  if (hazard == kInfinity) return {};
  const double decay = mean_decay(hazard);
  const double slope = -portable_exp(-hazard) / decay;
  return {-log_hazard - portable_log(decay), slope, slope / share};
}

/// The second derivative by z: exact for a failure or a right-censored row, and of the right size for others.
float row_curvature(double z, bool has_lower) {
  // The floor keeps steps bounded in directions that only far-off censored rows resist.
  const double floor = 1e-6 / (1 + z * z);
  return static_cast<float>(floor + portable_exp(has_lower ? std::min(z, 50.0) : -std::abs(z)));
}

RowLoss weibull_loss(const LifeBounds& bounds, double label_factor, double label_coefficient) {
  return [=, &bounds](RowRange rows, std::span<const double> z, double* slopes) {
    const double* lower = &bounds.lower[rows.first];
    const double* upper = &bounds.upper[rows.first];
    const WeibullTerms terms = weibull_terms(z, lower, upper, slopes);
    BlockLoss loss{.value = terms.loss};
    if (!terms.has_intervals) return loss;
    for (std::size_t i = 0; i < rows.count; ++i) {
      if (lower[i] == upper[i] || upper[i] == kInfinity) continue;
      const double width = (upper[i] - lower[i]) * label_factor;
      const IntervalTerm term = interval_term(z[i], width * label_coefficient);
      loss.value += term.loss;
      slopes[i] += term.by_z;
      if (width < kInfinity) loss.label_slope += term.by_width * width;
    }
    return loss;
  };
}

}  // namespace

BlockReader LifeBounds::label() const {
  return [this](RowRange block, double* scratch) {
    const double* from = &lower[block.first];
    const double* to = &upper[block.first];
    for (std::size_t i = 0; i < block.count; ++i) {
      const double otherwise = to[i];
      scratch[i] = from[i] > -kInfinity ? from[i] : otherwise;
    }
    return std::span<const double>(scratch, block.count);
  };
}

Objective weibull_objective(const Columns& columns, const LifeBounds& bounds, std::span<const double> spreads,
                            double ridge) {
  return [=, &columns, &bounds](std::span<const double> coefficients, std::span<double> gradient) {
    const double label_coefficient = coefficients.back();
    if (!(label_coefficient > 0)) return kInfinity;
    const double label_factor = columns[columns.label()].factor;
    const double shape = label_coefficient * label_factor;
    const auto failures = static_cast<double>(bounds.failures);

    const RowLoss row_loss = weibull_loss(bounds, label_factor, label_coefficient);
    const double loss = columns.total_loss(row_loss, coefficients, gradient) / failures;
    for (double& slope : gradient) slope /= failures;
    // The penalty is on coefficient / shape, and each failure's density has the shape as a factor.
    const double penalty = add_ridge_penalty(ridge / (shape * shape), spreads, coefficients, gradient);
    gradient.back() -= (1 + 2 * penalty) / label_coefficient;
    return loss + penalty - portable_log(shape);
  };
}

GramRoot weibull_curvature(const Columns& columns, const LifeBounds& bounds,
                           std::span<const double> coefficients) {
  Buffer<float> weights(columns.rows().size(), 0.0F);
  ExactSum total;
  std::array<double, kBlockRows> z{};
  columns.for_each_block(columns.rows(), [&](RowRange rows, const double* block) {
    combine_columns(block, coefficients, z.data());
    total.add(lane_sum(rows.count, [&](std::size_t i) {
      const std::size_t row = rows.first + i;
      if (columns.rows()[row] != 0) weights[row] = row_curvature(z[i], bounds.lower[row] > -kInfinity);
      return static_cast<double>(weights[row]);
    }));
  });
  GramRoot root = gram_root(columns, WeightedRows{columns.rows(), columns.comm().sum(total), weights});
  // The log of the shape adds to the last element alone.
  double& last = root.upper.back();
  last = std::sqrt(last * last + 1 / (coefficients.back() * coefficients.back()));
  return root;
}

}  // namespace wearcast::linear
