#include "linear/objective.hpp"

#include <algorithm>
#include <cmath>

#include "wearcast/core/exact_sum.hpp"

namespace wearcast::linear {

bool Evaluation::is_finite() const {
  return std::isfinite(value) && std::ranges::all_of(gradient, [](double x) { return std::isfinite(x); });
}

Evaluation evaluate(const Objective& objective, std::vector<double> point) {
  Evaluation result{.point = std::move(point)};
  result.gradient.resize(result.point.size());
  result.value = objective(result.point, result.gradient);
  return result;
}

double dot(std::span<const double> a, std::span<const double> b) {
  return lane_sum(a.size(), [&](std::size_t i) { return a[i] * b[i]; });
}

double largest_magnitude(std::span<const double> values) {
  double largest = 0;
  for (const double value : values) largest = std::max(largest, std::abs(value));
  return largest;
}

void add_scaled(std::span<double> sum, double factor, std::span<const double> values) {
  for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += factor * values[i];
}

}  // namespace wearcast::linear
