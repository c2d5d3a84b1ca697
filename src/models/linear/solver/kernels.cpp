#include "linear/solver/kernels.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "wearcast/core/exact_sum.hpp"
#include "wearcast/core/portable_math.hpp"
#include "wearcast/numeric/rounding_errors.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linear/solver/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace wearcast::linear::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Doubles = hn::CappedTag<double, kSumLanes>;

void standardize(std::span<const double> values, const std::uint8_t* HWY_RESTRICT mask, const Steps& given,
                 const double* ahead, double* HWY_RESTRICT column) {
  const Steps steps = given;
  constexpr std::size_t kLine = 64 / sizeof(double);
  const hn::CappedTag<double, kLine> d;
  const auto convert = [&](auto tag, std::size_t i) {
    const auto raw = hn::LoadU(tag, &values[i]);
    auto value = hn::IfThenElse(hn::Eq(raw, raw), raw, hn::Set(tag, steps.fill));
    value = hn::Mul(hn::Sub(value, hn::Set(tag, steps.offset)), hn::Set(tag, steps.scale));
    hn::StoreU(hn::Mul(hn::Sub(value, hn::Set(tag, steps.centre)), hn::Set(tag, steps.factor)), tag,
               column + i);
  };
  std::size_t i = 0;
  for (; i + kLine <= values.size(); i += kLine) {
    if (ahead != nullptr) __builtin_prefetch(ahead + i);
    for (std::size_t k = 0; k < kLine; k += hn::Lanes(d)) convert(d, i + k);
  }
  for (; i < values.size(); ++i) convert(hn::CappedTag<double, 1>(), i);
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

void multiply_column(const double* factors, double* HWY_RESTRICT column) {
  for (std::size_t i = 0; i < kBlockRows; ++i) column[i] *= factors[i];
}

void add_products_precisely(std::span<const double> values, double coefficient, double* HWY_RESTRICT sums,
                            double* HWY_RESTRICT errors) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    const numeric::Rounded product = numeric::exact_product_of(coefficient, values[i]);
    const numeric::Rounded sum = numeric::exact_sum_of(sums[i], product.value);
    errors[i] += product.error + sum.error;
    sums[i] = sum.value;
  }
}

void exp_in_place(std::span<double> values) {
  for (double& value : values) value = portable_exp(value);
}

void log_in_place(std::span<double> values) {
  for (double& value : values) value = portable_log(value);
}

void sqrt_in_place(std::span<double> values) {
  for (double& value : values) value = std::sqrt(std::max(value, 0.0));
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
HWY_EXPORT(add_products_precisely);
HWY_EXPORT(multiply_column);
HWY_EXPORT(sqrt_in_place);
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

void add_products_precisely(std::span<const double> values, double coefficient, double* sums,
                            double* errors) {
  HWY_DYNAMIC_DISPATCH(add_products_precisely)(values, coefficient, sums, errors);
}

void multiply_column(const double* factors, double* column) {
  HWY_DYNAMIC_DISPATCH(multiply_column)(factors, column);
}

void sqrt_in_place(std::span<double> values) { HWY_DYNAMIC_DISPATCH(sqrt_in_place)(values); }

void exp_in_place(std::span<double> values) { HWY_DYNAMIC_DISPATCH(exp_in_place)(values); }

void log_in_place(std::span<double> values) { HWY_DYNAMIC_DISPATCH(log_in_place)(values); }

void weigh_terms(std::span<const std::uint8_t> mask, const double* weights, RowTerms& terms) {
  HWY_DYNAMIC_DISPATCH(weigh_terms)(mask, weights, terms);
}

}  // namespace wearcast::linear
#endif
