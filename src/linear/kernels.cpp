#include "linear/kernels.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "wearcast/core/exact_sum.hpp"
#include "wearcast/core/portable_math.hpp"
#include "wearcast/table/share.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linear/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace wearcast::linear::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Doubles = hn::CappedTag<double, kSumLanes>;

/// `lane_sum` of `a[i] * b[i]` over a block. Compilers vectorise the template poorly.
HWY_INLINE double block_dot(const double* a, const double* b) {
  const Doubles d;
  std::array<double, kSumLanes> lanes;
  for (std::size_t lane = 0; lane < kSumLanes; lane += hn::Lanes(d)) {
    auto total = hn::Zero(d);
    for (std::size_t i = lane; i < kBlockRows + lane; i += kSumLanes) {
      total = hn::Add(total, hn::Mul(hn::LoadU(d, a + i), hn::LoadU(d, b + i)));
    }
    hn::StoreU(total, d, &lanes[lane]);
  }
  for (std::size_t width = kSumLanes / 2; width > 0; width /= 2) {
    for (std::size_t lane = 0; lane < width; ++lane) lanes[lane] += lanes[lane + width];
  }
  return lanes[0];
}

void standardize(std::span<const double> values, const std::uint8_t* HWY_RESTRICT mask, double centre,
                 double factor, double* HWY_RESTRICT column) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double standard = (values[i] - centre) * factor;
    column[i] = mask[i] != 0 ? standard : 0.0;
  }
  std::fill(column + values.size(), column + kBlockRows, 0.0);
}

void combine_columns(const double* block, std::span<const double> coefficients, double* out) {
  const Doubles d;
  const std::size_t lanes = hn::Lanes(d);
  // Four totals at once hide the latency of addition.
  for (std::size_t row = 0; row < kBlockRows; row += 4 * lanes) {
    auto first = hn::Zero(d);
    auto second = first;
    auto third = first;
    auto fourth = first;
    for (std::size_t j = 0; j < coefficients.size(); ++j) {
      const double* values = block + j * kBlockRows + row;
      const auto coefficient = hn::Set(d, coefficients[j]);
      first = hn::Add(first, hn::Mul(coefficient, hn::LoadU(d, values)));
      second = hn::Add(second, hn::Mul(coefficient, hn::LoadU(d, values + lanes)));
      third = hn::Add(third, hn::Mul(coefficient, hn::LoadU(d, values + 2 * lanes)));
      fourth = hn::Add(fourth, hn::Mul(coefficient, hn::LoadU(d, values + 3 * lanes)));
    }
    hn::StoreU(first, d, out + row);
    hn::StoreU(second, d, out + row + lanes);
    hn::StoreU(third, d, out + row + 2 * lanes);
    hn::StoreU(fourth, d, out + row + 3 * lanes);
  }
}

void dot_columns(const double* block, const double* other, std::span<double> products) {
  for (std::size_t j = 0; j < products.size(); ++j) products[j] = block_dot(block + j * kBlockRows, other);
}

void exp_in_place(std::span<double> values) {
  for (double& value : values) value = portable_exp(value);
}

void log_in_place(std::span<double> values) {
  for (double& value : values) value = portable_log(value);
}

WeibullTerms weibull_terms(std::span<const double> z, const double* lower, const double* upper,
                           double* HWY_RESTRICT slopes) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  std::array<double, kBlockRows> losses;
  std::int64_t intervals = 0;
  for (std::size_t i = 0; i < z.size(); ++i) {
    const double exponential = portable_exp(z[i]);
    const double hazard = lower[i] > -kInfinity ? exponential : 0.0;
    const double failed = lower[i] == upper[i] ? 1.0 : 0.0;
    losses[i] = hazard - failed * z[i];
    slopes[i] = hazard - failed;
    intervals += static_cast<std::int64_t>(lower[i] < upper[i]) & (upper[i] < kInfinity ? 1 : 0);
  }
  return {lane_sum(z.size(), [&](std::size_t i) { return losses[i]; }), intervals > 0};
}

}  // namespace wearcast::linear::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wearcast::linear {

HWY_EXPORT(standardize);
HWY_EXPORT(combine_columns);
HWY_EXPORT(dot_columns);
HWY_EXPORT(exp_in_place);
HWY_EXPORT(log_in_place);
HWY_EXPORT(weibull_terms);

void standardize(std::span<const double> values, const std::uint8_t* mask, double centre, double factor,
                 double* column) {
  HWY_DYNAMIC_DISPATCH(standardize)(values, mask, centre, factor, column);
}

void combine_columns(const double* block, std::span<const double> coefficients, double* out) {
  HWY_DYNAMIC_DISPATCH(combine_columns)(block, coefficients, out);
}

void dot_columns(const double* block, const double* other, std::span<double> products) {
  HWY_DYNAMIC_DISPATCH(dot_columns)(block, other, products);
}

void exp_in_place(std::span<double> values) { HWY_DYNAMIC_DISPATCH(exp_in_place)(values); }

void log_in_place(std::span<double> values) { HWY_DYNAMIC_DISPATCH(log_in_place)(values); }

WeibullTerms weibull_terms(std::span<const double> z, const double* lower, const double* upper,
                           double* slopes) {
  return HWY_DYNAMIC_DISPATCH(weibull_terms)(z, lower, upper, slopes);
}

}  // namespace wearcast::linear
#endif
