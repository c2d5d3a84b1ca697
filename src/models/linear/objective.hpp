#pragma once

#include <functional>
#include <span>
#include <vector>

namespace wearcast::linear {

/// Returns the value at `point` and fills `gradient`. Outside its domain it returns infinity or NaN.
/// The optimiser works best if the value and the curvature are about 1.
using Objective = std::function<double(std::span<const double> point, std::span<double> gradient)>;

/// Relative changes of its value below this may be rounding.
inline constexpr double kValueNoise = 1e-7;

struct Evaluation {
  std::vector<double> point;
  double value = 0;
  std::vector<double> gradient;

  bool is_finite() const;
};

Evaluation evaluate(const Objective& objective, std::vector<double> point);

double dot(std::span<const double> a, std::span<const double> b);
double largest_magnitude(std::span<const double> values);
/// `sum += factor * values`
void add_scaled(std::span<double> sum, double factor, std::span<const double> values);

}  // namespace wearcast::linear
