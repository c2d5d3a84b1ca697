#include "linear/solver/kernels.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "wearcast/core/exact_sum.hpp"
#include "wearcast/core/portable_math.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linear/solver/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace wearcast::linear::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Doubles = hn::CappedTag<double, kSumLanes>;

/// `lane_sum` of `a[i] * b[i]` over a block. Compilers vectorise the template poorly.
HWY_INLINE double block_dot(const double* a, const double* b) {
  const Doubles d;
  constexpr std::size_t kWidth = hn::MaxLanes(Doubles());
  std::array<hn::Vec<Doubles>, kSumLanes / kWidth> totals;
  totals.fill(hn::Zero(d));
  for (std::size_t i = 0; i < kBlockRows; i += kSumLanes) {
    for (std::size_t k = 0; k < totals.size(); ++k)
      totals[k] =
          hn::Add(totals[k], hn::Mul(hn::LoadU(d, a + i + k * kWidth), hn::LoadU(d, b + i + k * kWidth)));
  }
  for (std::size_t count = totals.size() / 2; count > 0; count /= 2) {
    for (std::size_t k = 0; k < count; ++k) totals[k] = hn::Add(totals[k], totals[k + count]);
  }
  std::array<double, kWidth> lanes;
  hn::StoreU(totals[0], d, lanes.data());
  for (std::size_t width = kWidth / 2; width > 0; width /= 2) {
    for (std::size_t lane = 0; lane < width; ++lane) lanes[lane] += lanes[lane + width];
  }
  return lanes[0];
}

void standardize(std::span<const double> values, const std::uint8_t* HWY_RESTRICT mask, const Steps& given,
                 const double* ahead, double* HWY_RESTRICT column) {
  const Steps steps = given;
  const auto standard = [&](double value) {
    return (((std::isnan(value) ? steps.fill : value) - steps.offset) * steps.scale - steps.centre) *
           steps.factor;
  };
  constexpr std::size_t kLine = 64 / sizeof(double);
  std::size_t i = 0;
  for (; ahead != nullptr && i < kBlockRows; i += kLine) {
    __builtin_prefetch(ahead + i);
    for (std::size_t k = i; k < i + kLine; ++k) column[k] = standard(values[k]);
  }
  for (; i < values.size(); ++i) column[i] = standard(values[i]);
  if (mask != nullptr) {
    for (i = 0; i < values.size(); ++i) column[i] = mask[i] != 0 ? column[i] : 0.0;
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

void multiply_columns(const double* first, const double* second, double* HWY_RESTRICT product) {
  for (std::size_t i = 0; i < kBlockRows; ++i) product[i] = first[i] * second[i];
}

/// Veltkamp's split leaves halves whose products are exact.
HWY_INLINE double high_half(double value) {
  const double scaled = value * (0x1p27 + 1);
  return scaled - (scaled - value);
}

void add_products_precisely(std::span<const double> values, double coefficient, double* HWY_RESTRICT sums,
                            double* HWY_RESTRICT errors) {
  const double high = high_half(coefficient);
  const double low = coefficient - high;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double product = coefficient * values[i];
    const double value_high = high_half(values[i]);
    const double value_low = values[i] - value_high;
    const double sum = sums[i] + product;
    const double added = sum - sums[i];
    errors[i] += (((high * value_high - product) + high * value_low + low * value_high) + low * value_low) +
                 ((sums[i] - (sum - added)) + (product - added));
    sums[i] = sum;
  }
}

void exp_in_place(std::span<double> values) {
  for (double& value : values) value = portable_exp(value);
}

void log_in_place(std::span<double> values) {
  for (double& value : values) value = portable_log(value);
}

void weigh_terms(std::span<const std::uint8_t> mask, const double* weights, RowTerms& terms) {
  const bool has_gaps = std::memchr(mask.data(), 0, mask.size()) != nullptr;
  for (auto* array : {&terms.values, &terms.slopes, &terms.curvatures}) {
    double* HWY_RESTRICT values = array->data();
    if (weights != nullptr) {
      for (std::size_t i = 0; i < mask.size(); ++i) values[i] *= weights[i];
    }
    if (has_gaps) {
      for (std::size_t i = 0; i < mask.size(); ++i) values[i] = mask[i] != 0 ? values[i] : 0.0;
    }
    std::fill(values + mask.size(), values + kBlockRows, 0.0);
  }
}

}  // namespace wearcast::linear::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wearcast::linear {

HWY_EXPORT(standardize);
HWY_EXPORT(combine_columns);
HWY_EXPORT(dot_columns);
HWY_EXPORT(add_products_precisely);
HWY_EXPORT(multiply_columns);
HWY_EXPORT(exp_in_place);
HWY_EXPORT(log_in_place);
HWY_EXPORT(weigh_terms);

void standardize(std::span<const double> values, const std::uint8_t* mask, const Steps& steps,
                 const double* ahead, double* column) {
  HWY_DYNAMIC_DISPATCH(standardize)(values, mask, steps, ahead, column);
}

void combine_columns(const double* block, std::span<const double> coefficients, double* out) {
  HWY_DYNAMIC_DISPATCH(combine_columns)(block, coefficients, out);
}

void dot_columns(const double* block, const double* other, std::span<double> products) {
  HWY_DYNAMIC_DISPATCH(dot_columns)(block, other, products);
}

void add_products_precisely(std::span<const double> values, double coefficient, double* sums,
                            double* errors) {
  HWY_DYNAMIC_DISPATCH(add_products_precisely)(values, coefficient, sums, errors);
}

void multiply_columns(const double* first, const double* second, double* product) {
  HWY_DYNAMIC_DISPATCH(multiply_columns)(first, second, product);
}

void exp_in_place(std::span<double> values) { HWY_DYNAMIC_DISPATCH(exp_in_place)(values); }

void log_in_place(std::span<double> values) { HWY_DYNAMIC_DISPATCH(log_in_place)(values); }

void weigh_terms(std::span<const std::uint8_t> mask, const double* weights, RowTerms& terms) {
  HWY_DYNAMIC_DISPATCH(weigh_terms)(mask, weights, terms);
}

}  // namespace wearcast::linear
#endif
