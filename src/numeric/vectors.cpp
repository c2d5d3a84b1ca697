// The loops over vectors, compiled for each SIMD target. All targets give the same bits.
#include <algorithm>
#include <array>
#include <cmath>

#include "wearcast/core/exact_sum.hpp"
#include "wearcast/numeric/dense.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "vectors.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace wearcast::numeric::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Doubles = hn::CappedTag<double, kSumLanes>;
constexpr std::size_t kWidth = hn::MaxLanes(Doubles());

/// Compilers vectorise `lane_sum` itself poorly.
double dot(const double* a, const double* b, std::size_t count) {
  const Doubles d;
  std::array<hn::Vec<Doubles>, kSumLanes / kWidth> totals;
  totals.fill(hn::Zero(d));
  const auto add_products = [&](const double* x, const double* y) {
    for (std::size_t k = 0; k < totals.size(); ++k)
      totals[k] = hn::Add(totals[k], hn::Mul(hn::LoadU(d, x + k * kWidth), hn::LoadU(d, y + k * kWidth)));
  };
  std::size_t i = 0;
  for (; i + kSumLanes <= count; i += kSumLanes) add_products(a + i, b + i);
  if (i < count) {
    std::array<double, 2 * kSumLanes> padded{};
    std::copy(a + i, a + count, padded.begin());
    std::copy(b + i, b + count, padded.begin() + kSumLanes);
    add_products(padded.data(), &padded[kSumLanes]);
  }
  for (std::size_t half = totals.size() / 2; half > 0; half /= 2) {
    for (std::size_t k = 0; k < half; ++k) totals[k] = hn::Add(totals[k], totals[k + half]);
  }
  std::array<double, kWidth> lanes;
  hn::StoreU(totals[0], d, lanes.data());
  for (std::size_t half = kWidth / 2; half > 0; half /= 2) {
    for (std::size_t lane = 0; lane < half; ++lane) lanes[lane] += lanes[lane + half];
  }
  return lanes[0];
}

void add_scaled(std::span<double> sum, double factor, const double* values) {
  for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += factor * values[i];
}

void rotate(std::span<double> a, double* HWY_RESTRICT b, double cosine, double sine) {
  for (std::size_t i = 0; i < a.size(); ++i) {
    const double turned = cosine * a[i] + sine * b[i];
    b[i] = cosine * b[i] - sine * a[i];
    a[i] = turned;
  }
}

}  // namespace
}  // namespace wearcast::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wearcast::numeric {

HWY_EXPORT(dot);
HWY_EXPORT(add_scaled);
HWY_EXPORT(rotate);

double dot(std::span<const double> a, std::span<const double> b) {
  return HWY_DYNAMIC_DISPATCH(dot)(a.data(), b.data(), a.size());
}

void add_scaled(std::span<double> sum, double factor, std::span<const double> values) {
  HWY_DYNAMIC_DISPATCH(add_scaled)(sum, factor, values.data());
}

void rotate(std::span<double> a, std::span<double> b, double cosine, double sine) {
  HWY_DYNAMIC_DISPATCH(rotate)(a, b.data(), cosine, sine);
}

double largest_magnitude(std::span<const double> values) {
  double largest = 0;
  for (const double value : values) largest = std::max(largest, std::abs(value));
  return largest;
}

std::vector<double> difference(std::vector<double> to, std::span<const double> from) {
  add_scaled(to, -1, from);
  return to;
}

}  // namespace wearcast::numeric
#endif
