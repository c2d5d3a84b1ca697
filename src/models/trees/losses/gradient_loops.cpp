#include "trees/losses/gradient_loops.hpp"

#include <algorithm>
#include <bit>

#include "wearcast/table/table.hpp"

// Highway compiles what follows once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "trees/losses/gradient_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace wearcast::trees::HWY_NAMESPACE {
namespace {

using Block = std::array<double, kBlockRows>;

HWY_INLINE double clamped(double value, double least, double most) {
  value = value < least ? least : value;
  return value > most ? most : value;
}

/// For a value below 2^51. AVX2 cannot convert 64-bit integers.
HWY_INLINE std::int64_t nearest_integer(double value) {
  constexpr double kShifter = 0x1.8p52;
  return std::bit_cast<std::int64_t>(value + kShifter) - std::bit_cast<std::int64_t>(kShifter);
}

void logistic(NewtonRows rows, const double* predictions, bool are_log_odds, double label, double damping) {
  Block converted;  // NOLINT(*-member-init): filled where it is used
  for (std::size_t i = 0; are_log_odds && i < rows.count; ++i)
    converted[i] = 1 / (1 + portable_exp(-predictions[i]));
  const double* chances = are_log_odds ? converted.data() : predictions;
  for (std::size_t i = 0; i < rows.count; ++i)
    rows.negative_gradients[i] = rows.weights[i] * ((rows.labels[i] == label ? 1.0 : 0.0) - chances[i]);
  for (std::size_t i = 0; i < rows.count; ++i)
    rows.hessians[i] =
        rows.weights[i] * damping * clamped(chances[i] * (1 - chances[i]), kLeastProbability, 1);
}

template <class Known>
void find_life_terms(Known known, const Censoring* censoring, std::size_t count, const Block& z,
                     const Block& exact, double* HWY_RESTRICT slopes, double* HWY_RESTRICT curvatures) {
  for (std::size_t i = 0; i < count; ++i) {
    const LossTerms at = known.at(z[i]);
    const LossTerms above = known.above(z[i]);
    slopes[i] = exact[i] != 0 ? at.slope : above.slope;
    curvatures[i] = exact[i] != 0 ? at.curvature : above.curvature;
  }
  // Times of 0 are rare.
  for (std::size_t i = 0; i < count; ++i) {
    if (censoring[i] <= Censoring::right) continue;
    const LossTerms terms = life_terms(known, censoring[i], z[i]);
    slopes[i] = terms.slope;
    curvatures[i] = terms.curvature;
  }
}

std::array<std::int64_t, 4> lives(NewtonRows rows, LifeRows given) {
  // With it, a leaf of far-off rows cannot leap.
  constexpr double kLeastCurvature = 1e-3;
  Block z, exact, slopes, curvatures;  // NOLINT(*-member-init): filled below
  for (std::size_t i = 0; i < rows.count; ++i) {
    z[i] = clamped((rows.labels[i] - given.locations[i]) / given.scale, -kLargestSlope, kLargestSlope);
    exact[i] = static_cast<int>(given.censoring[i] == Censoring::none);
  }
  with_distribution(given.distribution, [&](auto known) {
    find_life_terms(known, given.censoring, rows.count, z, exact, slopes.data(), curvatures.data());
  });

  std::array<std::int64_t, 4> sums{};
  for (std::size_t i = 0; i < rows.count; ++i) {
    const double slope = slopes[i] = clamped(slopes[i], -kLargestSlope, kLargestSlope);
    const double curvature = curvatures[i] = clamped(curvatures[i], kLeastCurvature, kLargestSlope);
    const double share = rows.weights[i] * given.sum_factor;
    sums[0] += nearest_integer(share * slope);
    sums[1] += nearest_integer(share * curvature);
    sums[2] += nearest_integer(share * (z[i] * slope - exact[i]));
    sums[3] += nearest_integer(share * (z[i] * z[i] * curvature + exact[i]));
  }
  for (std::size_t i = 0; i < rows.count; ++i)
    rows.negative_gradients[i] = rows.weights[i] * slopes[i] * given.scale;
  for (std::size_t i = 0; i < rows.count; ++i) rows.hessians[i] = rows.weights[i] * curvatures[i];
  return sums;
}

const GradientLoops* gradient_kernels() {
  static constexpr GradientLoops kLoops{.logistic = logistic, .lives = lives};
  return &kLoops;
}

}  // namespace
}  // namespace wearcast::trees::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wearcast::trees {

HWY_EXPORT(gradient_kernels);

const GradientLoops& gradient_loops() { return *HWY_DYNAMIC_DISPATCH(gradient_kernels)(); }

}  // namespace wearcast::trees
#endif
