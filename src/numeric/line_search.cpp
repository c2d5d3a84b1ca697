#include <algorithm>
#include <cmath>
#include <limits>

#include "wearcast/numeric/minimize.hpp"

namespace wearcast::numeric {
namespace {

constexpr double kSufficientDecrease = 1e-4;
constexpr double kCurvature = 0.9;
constexpr int kMostTrials = 40;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct Trial {
  double step;
  double slope;
};

/// A step between one that fell short and one that went too far.
double next_step(const Trial& near, const Trial& far) {
  if (far.step == kInfinity) return 4 * near.step;
  // The secant uses slopes alone, since they stay accurate where values no longer differ.
  double fraction = far.slope > 0 ? near.slope / (near.slope - far.slope) : 0.5;
  // Backing off from the first step may need orders of magnitude; later, halving is the surer way.
  fraction = std::clamp(fraction, near.step == 0 ? 0.1 : 0.3, 0.9);
  return near.step + fraction * (far.step - near.step);
}

}  // namespace

std::optional<Evaluation> search_line(const Objective& objective, const Evaluation& start,
                                      std::span<const double> direction) {
  const double first_slope = dot(start.gradient, direction);
  if (!(first_slope < 0)) return std::nullopt;
  const double noise = kValueNoise * (1 + std::abs(start.value));

  Trial near{0, first_slope};
  Trial far{kInfinity, kInfinity};
  std::optional<Evaluation> lower;
  double step = 1;
  for (int trial = 0; trial < kMostTrials; ++trial, step = next_step(near, far)) {
    std::vector<double> point = start.point;
    add_scaled(point, step, direction);
    if (point == start.point) break;
    Evaluation found = evaluate(objective, std::move(point));
    if (!found.is_finite()) {
      far = {step, kInfinity};
      continue;
    }
    const double slope = dot(found.gradient, direction);
    const double change = found.value - start.value;
    // Hager and Zhang's approximate Wolfe conditions: within the noise, the slope alone decides.
    const bool low_enough = change <= kSufficientDecrease * step * first_slope || std::abs(change) <= noise;
    if (low_enough && std::abs(slope) <= -kCurvature * first_slope) return found;
    (low_enough && slope < 0 ? near : far) = {step, slope};
    if (found.value < (lower ? lower->value : start.value - noise)) lower = std::move(found);
  }
  return lower;
}

}  // namespace wearcast::numeric
