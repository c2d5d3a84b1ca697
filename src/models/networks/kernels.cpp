#include "networks/kernels.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>

// Highway compiles what follows once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "networks/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace wearcast::networks::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Calls `visit(tag, position)` for whole vectors, and then for single values.
template <class Visit>
HWY_INLINE void for_each_vector(std::size_t count, Visit visit) {
  const hn::ScalableTag<float> all;
  std::size_t i = 0;
  for (; i + hn::Lanes(all) <= count; i += hn::Lanes(all)) visit(all, i);
  for (; i < count; ++i) visit(hn::CappedTag<float, 1>(), i);
}

/// Calls `visit(tag, row, column)`.
template <class Visit>
HWY_INLINE void for_each_vector(const Matrix shape, Visit visit) {
  for (std::size_t row = 0; row < shape.rows; ++row)
    for_each_vector(shape.columns, [&](auto d, std::size_t column) HWY_ATTR { visit(d, row, column); });
}

template <class D>
HWY_INLINE auto load(D d, const Matrix& matrix, std::size_t row, std::size_t column) {
  return hn::LoadU(d, matrix.data + row * matrix.row_stride + column);
}

template <class D>
HWY_INLINE void store(D d, hn::Vec<D> values, const Matrix& matrix, std::size_t row, std::size_t column) {
  hn::StoreU(values, d, matrix.data + row * matrix.row_stride + column);
}

/// NaN gives `limit`. Min and Max would treat it differently on each instruction set.
template <class V>
HWY_INLINE V within(V values, V limit) {
  values = hn::IfThenElse(values < limit, values, limit);
  return hn::IfThenElse(values > hn::Neg(limit), values, hn::Neg(limit));
}

/// Two to the `power` as a numerator and a denominator, by Padé's approximation of order 3. A sigmoid or a
/// tanh then takes one division.
template <class D>
HWY_INLINE void two_to_the(D d, hn::Vec<D> power, hn::Vec<D>& numerator, hn::Vec<D>& denominator) {
  constexpr float kLn2 = std::numbers::ln2_v<float>;
  const hn::RebindToSigned<D> integers;
  // Adding this rounds to a whole number, and leaves that in the low bits.
  const auto shift = hn::Set(d, 0x1.8p23F);
  power = within(power, hn::Set(d, 40.0F));
  const auto shifted = power + shift;
  const auto rest = power - (shifted - shift);
  const auto square = rest * rest;
  const auto even = hn::Set(d, 1.0F) + square * hn::Set(d, kLn2 * kLn2 / 10);
  const auto odd = rest * (hn::Set(d, kLn2 / 2) + square * hn::Set(d, kLn2 * kLn2 * kLn2 / 120));
  numerator =
      hn::BitCast(d, hn::BitCast(integers, even + odd) + hn::ShiftLeft<23>(hn::BitCast(integers, shifted)));
  denominator = even - odd;
}

template <class D>
HWY_INLINE auto sigmoid(D d, hn::Vec<D> x) {
  hn::Vec<D> numerator;
  hn::Vec<D> denominator;
  two_to_the(d, x * hn::Set(d, -std::numbers::log2e_v<float>), numerator, denominator);
  return denominator / (denominator + numerator);
}

template <class D>
HWY_INLINE auto tanh(D d, hn::Vec<D> x) {
  hn::Vec<D> numerator;
  hn::Vec<D> denominator;
  two_to_the(d, x * hn::Set(d, -2 * std::numbers::log2e_v<float>), numerator, denominator);
  return (denominator - numerator) / (denominator + numerator);
}

void standardize(std::span<const double> values, const double* offsets, const double* factors, double limit,
                 float* HWY_RESTRICT out) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double value = (values[i] - offsets[i]) * factors[i];
    const double capped = value < limit ? value : limit;
    out[i] = static_cast<float>(capped > -limit ? capped : -limit);
  }
}

void relu(const Matrix values) {
  for_each_vector(values, [=](auto d, std::size_t row, std::size_t j) HWY_ATTR {
    const auto value = load(d, values, row, j);
    store(d, hn::IfThenZeroElse(value < hn::Zero(d), value), values, row, j);
  });
}

void relu_backward(const Matrix output, const Matrix gradient) {
  for_each_vector(output, [=](auto d, std::size_t row, std::size_t j) HWY_ATTR {
    const auto is_active = load(d, output, row, j) > hn::Zero(d);
    store(d, hn::IfThenElseZero(is_active, load(d, gradient, row, j)), gradient, row, j);
  });
}

void add(const Matrix values, const Matrix sum) {
  for_each_vector(values, [=](auto d, std::size_t row, std::size_t j) HWY_ATTR {
    store(d, load(d, sum, row, j) + load(d, values, row, j), sum, row, j);
  });
}

// The recurrent kernels copy their steps, since a store might otherwise change those.

void lstm(const LstmStep& given, const Matrix state) {
  const LstmStep step = given;
  const std::size_t size = state.columns;
  for_each_vector(state, [=](auto d, std::size_t row, std::size_t j) HWY_ATTR {
    const auto input = sigmoid(d, load(d, step.gates, row, j));
    const auto forget = sigmoid(d, load(d, step.gates, row, size + j));
    const auto candidate = tanh(d, load(d, step.gates, row, 2 * size + j));
    store(d, input, step.gates, row, j);
    store(d, forget, step.gates, row, size + j);
    store(d, candidate, step.gates, row, 2 * size + j);
    store(d, forget * load(d, step.previous_cell, row, j) + input * candidate, step.cell, row, j);
  });
  // A second loop, so that no division waits for another.
  for_each_vector(state, [=](auto d, std::size_t row, std::size_t j) HWY_ATTR {
    const auto output = sigmoid(d, load(d, step.gates, row, 3 * size + j));
    const auto cell_tanh = tanh(d, load(d, step.cell, row, j));
    store(d, output, step.gates, row, 3 * size + j);
    store(d, cell_tanh, step.cell_tanh, row, j);
    store(d, output * cell_tanh, state, row, j);
  });
}

void lstm_backward(const LstmStep& given, const Matrix state_gradient, const Matrix cell_gradient) {
  const LstmStep step = given;
  const std::size_t size = state_gradient.columns;
  for_each_vector(state_gradient, [=](auto d, std::size_t row, std::size_t j) HWY_ATTR {
    const auto one = hn::Set(d, 1.0F);
    const auto input = load(d, step.gates, row, j);
    const auto forget = load(d, step.gates, row, size + j);
    const auto candidate = load(d, step.gates, row, 2 * size + j);
    const auto output = load(d, step.gates, row, 3 * size + j);
    const auto cell_tanh = load(d, step.cell_tanh, row, j);
    const auto of_state = load(d, state_gradient, row, j);
    const auto of_cell = load(d, cell_gradient, row, j) + of_state * output * (one - cell_tanh * cell_tanh);
    store(d, of_cell * candidate * input * (one - input), step.gates, row, j);
    store(d, of_cell * load(d, step.previous_cell, row, j) * forget * (one - forget), step.gates, row,
          size + j);
    store(d, of_cell * input * (one - candidate * candidate), step.gates, row, 2 * size + j);
    store(d, of_state * cell_tanh * output * (one - output), step.gates, row, 3 * size + j);
    store(d, of_cell * forget, cell_gradient, row, j);
  });
}

void gru(const GruStep& given, const Matrix state) {
  const GruStep step = given;
  const std::size_t size = state.columns;
  for_each_vector({nullptr, state.rows, 2 * size}, [=](auto d, std::size_t row, std::size_t j) HWY_ATTR {
    const auto sum = load(d, step.from_input, row, j) + load(d, step.from_state, row, j);
    store(d, sigmoid(d, sum), step.from_input, row, j);
  });
  for_each_vector(state, [=](auto d, std::size_t row, std::size_t j) HWY_ATTR {
    const auto reset = load(d, step.from_input, row, j);
    const auto update = load(d, step.from_input, row, size + j);
    const auto candidate = tanh(
        d, load(d, step.from_input, row, 2 * size + j) + reset * load(d, step.from_state, row, 2 * size + j));
    store(d, candidate, step.from_input, row, 2 * size + j);
    store(d, candidate + update * (load(d, step.previous_state, row, j) - candidate), state, row, j);
  });
}

void gru_backward(const GruStep& given, const Matrix state_gradient) {
  const GruStep step = given;
  const std::size_t size = state_gradient.columns;
  for_each_vector(state_gradient, [=](auto d, std::size_t row, std::size_t j) HWY_ATTR {
    const auto one = hn::Set(d, 1.0F);
    const auto reset = load(d, step.from_input, row, j);
    const auto update = load(d, step.from_input, row, size + j);
    const auto candidate = load(d, step.from_input, row, 2 * size + j);
    const auto of_state = load(d, state_gradient, row, j);
    const auto of_candidate = of_state * (one - update) * (one - candidate * candidate);
    const auto of_reset = of_candidate * load(d, step.from_state, row, 2 * size + j) * reset * (one - reset);
    const auto of_update =
        of_state * (load(d, step.previous_state, row, j) - candidate) * update * (one - update);
    store(d, of_reset, step.from_input, row, j);
    store(d, of_reset, step.from_state, row, j);
    store(d, of_update, step.from_input, row, size + j);
    store(d, of_update, step.from_state, row, size + j);
    store(d, of_candidate, step.from_input, row, 2 * size + j);
    store(d, of_candidate * reset, step.from_state, row, 2 * size + j);
    store(d, of_state * update, state_gradient, row, j);
  });
}

HWY_INLINE std::uint32_t sum_at(const std::byte* sums, std::size_t i) {
  std::uint32_t sum = 0;
  std::memcpy(&sum, sums + i * sizeof sum, sizeof sum);
  return sum;
}

HWY_INLINE float units_at(const std::byte* sums, std::size_t i, std::uint32_t offset) {
  return static_cast<float>(static_cast<std::int32_t>(sum_at(sums, i) - offset));
}

void add_as_integers(std::span<float> values, float scale, std::uint32_t offset,
                     std::byte* HWY_RESTRICT sums) {
  const auto limit = static_cast<float>(offset);
  for (std::size_t i = 0; i < values.size(); ++i) {
    // Cutting off the fraction treats both signs alike.
    const float scaled = values[i] * scale;
    const float capped = scaled < limit ? scaled : limit;
    const auto units = static_cast<std::int32_t>(capped > -limit ? capped : -limit);
    const std::uint32_t sum = sum_at(sums, i) + offset + static_cast<std::uint32_t>(units);
    std::memcpy(sums + i * sizeof sum, &sum, sizeof sum);
    values[i] = 0;
  }
}

double sum_of_squares(const std::byte* sums, std::size_t count, std::uint32_t offset) {
  // The same running totals, whatever the width of the vectors.
  std::array<float, 32> totals{};
  const auto add_square = [&](std::size_t first, std::size_t lane) {
    const float units = units_at(sums, first + lane, offset);
    totals[lane] += units * units;
  };
  std::size_t first = 0;
  for (; first + totals.size() <= count; first += totals.size()) {
    for (std::size_t lane = 0; lane < totals.size(); ++lane) add_square(first, lane);
  }
  for (std::size_t lane = 0; first + lane < count; ++lane) add_square(first, lane);
  double sum = 0;
  for (const float total : totals) sum += total;
  return sum;
}

void adamw(const AdamStep& given, const std::byte* HWY_RESTRICT sums, std::size_t count,
           const AdamArrays& arrays) {
  constexpr float kEpsilon = 1e-8F;
  // Moments would otherwise decay to subnormal numbers, which are slow on many CPUs.
  constexpr float kTiny = 1e-25F;
  const AdamStep step = given;
  float* HWY_RESTRICT weights = arrays.weights;
  float* HWY_RESTRICT firsts = arrays.first_moments;
  float* HWY_RESTRICT seconds = arrays.second_moments;
  float* HWY_RESTRICT averages = arrays.averages;
  for (std::size_t i = 0; i < count; ++i) {
    const float gradient = units_at(sums, i, step.offset) * step.gradient_unit;
    const float first = kFirstMomentDecay * firsts[i] + (1 - kFirstMomentDecay) * gradient;
    const float second = kSecondMomentDecay * seconds[i] + (1 - kSecondMomentDecay) * gradient * gradient;
    firsts[i] = std::abs(first) < kTiny ? 0 : first;
    seconds[i] = second < kTiny ? 0 : second;
    weights[i] =
        weights[i] * step.kept - step.rate * first / (std::sqrt(second * step.second_correction) + kEpsilon);
  }
  for (std::size_t i = 0; i < count; ++i) averages[i] += step.average_share * (weights[i] - averages[i]);
}

const Kernels* network_kernels() {
  static constexpr Kernels kKernels{
      standardize,     relu,           relu_backward, add, lstm, lstm_backward, gru, gru_backward,
      add_as_integers, sum_of_squares, adamw};
  return &kKernels;
}

}  // namespace
}  // namespace wearcast::networks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wearcast::networks {

HWY_EXPORT(network_kernels);

const Kernels& kernels() { return *HWY_DYNAMIC_DISPATCH(network_kernels)(); }

}  // namespace wearcast::networks
#endif
