#include "wearcast/pipeline/life_curves.hpp"

#include <algorithm>
#include <cmath>

namespace wearcast {
namespace {

/// The z at which the cumulative hazard has this value.
double at_hazard(Distribution distribution, double hazard) {
  if (distribution == Distribution::extreme) return portable_log(hazard);
  const double failed = hazard * mean_decay(hazard);
  if (distribution == Distribution::logistic) return hazard + portable_log(failed);
  if (failed < 0.5) return quantile_of(distribution, failed);
  // The cumulative hazard is convex, so Newton's method falls to the root from any point above it.
  double z = std::sqrt(2 * hazard);
  for (int step = 0; step < 8; ++step) z -= (Normal::above(z).value - hazard) / Normal::above(z).slope;
  return z;
}

/// One tool that has reached an age.
struct Survivor {
  LifeCurves curves;
  double age;
  double location;
  double hazard;

  Survivor(const LifeCurves& own, double median, double at)
      : curves(own),
        age(at),
        location(portable_log(median) - own.scale * quantile_of(own.distribution, 0.5)) {
    const double z = (portable_log(age) - location) / curves.scale;
    hazard = age == 0
                 ? 0
                 : with_distribution(curves.distribution, [=](auto known) { return known.above(z).value; });
  }

  /// The log of the whole life that ends after this much further hazard.
  double log_life(double further) const {
    return location + curves.scale * at_hazard(curves.distribution, hazard + further);
  }
};

}  // namespace

LifeCurves LifeCurves::of(const Pipeline& pipeline) {
  const LifeErrors errors = pipeline.model->life_errors().value();
  return {errors.distribution, errors.scale, pipeline.bounds.most};
}

double LifeCurves::quantile(double median, double age, double probability) const {
  const double life = portable_exp(Survivor(*this, median, age).log_life(-portable_log1p(-probability)));
  return std::max(std::min(life, cap) - age, 0.0);
}

double LifeCurves::mean(double median, double age) const {
  if (distribution == Distribution::logistic && scale >= 1 && std::isinf(cap)) return cap;
  // The further hazard is exponential. The trapezoid rule in t, for exp(t - exp(-t)), converges fast.
  constexpr double kStep = 0.125;
  const Survivor survivor(*this, median, age);
  const double log_cap = std::isinf(cap) ? cap : portable_log(cap);
  double total = 0;
  for (int node = -32; node <= 96; ++node) {
    const double decay = portable_exp(-node * kStep);
    const double further = portable_exp(node * kStep - decay);
    const double left =
        portable_exp(std::min(survivor.log_life(further), log_cap) - further) - age * portable_exp(-further);
    total += left * further * (1 + decay) * kStep;
  }
  return std::max(total, 0.0);
}

}  // namespace wearcast
