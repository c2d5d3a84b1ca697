#include "trees/grower/dense_loops.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "trees/grower/histogram.hpp"

// Highway compiles what follows once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "trees/grower/dense_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace wearcast::trees::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Adding this leaves a small number's nearest integer in the low bits. AVX2 cannot convert 64-bit integers.
constexpr double kShifter = 0x1.8p52;

double largest_distance(std::span<const double> values, double centre) {
  const std::size_t count = values.size();
  const hn::ScalableTag<double> d;
  const std::size_t lanes = hn::Lanes(d);
  const auto distances = [&](std::size_t i) HWY_ATTR {
    return hn::Abs(hn::Sub(hn::LoadU(d, values.data() + i), hn::Set(d, centre)));
  };
  auto most = hn::Zero(d);
  std::size_t i = 0;
  for (; i + 2 * lanes <= count; i += 2 * lanes)
    most = hn::Max(most, hn::Max(distances(i), distances(i + lanes)));
  double largest = hn::GetLane(hn::MaxOfLanes(d, most));
  for (; i < count; ++i) largest = std::max(largest, std::abs(values[i] - centre));
  return largest;
}

std::int32_t largest_magnitude(std::span<const std::int32_t> values) {
  std::int32_t largest = 0;
  for (const std::int32_t value : values) largest = std::max(largest, std::abs(value));
  return largest;
}

void round_to_integers(std::span<const double> values, double scale, std::int32_t* integers) {
  for (std::size_t i = 0; i < values.size(); ++i)
    integers[i] = static_cast<std::int32_t>(std::bit_cast<std::int64_t>(values[i] * scale + kShifter));
}

void find_cells(Grid grid, std::span<const double> values, std::int32_t* cells) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double cell =
        std::min(std::max(0.0, (values[i] * 0.5 - grid.half_origin) * grid.scale), Grid::kCells - 1.0);
    cells[i] = static_cast<std::int32_t>(is_missing(values[i]) ? Grid::kCells : cell);
  }
}

template <class T>
void add_looked_up(const T* HWY_RESTRICT table, const std::uint8_t* HWY_RESTRICT slots, std::size_t count,
                   T* HWY_RESTRICT totals) {
  for (std::size_t i = 0; i < count; ++i) totals[i] += table[slots[i]];
}

void subtract(std::int64_t* HWY_RESTRICT words, const std::int64_t* HWY_RESTRICT other, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) words[i] -= other[i];
}

void add_unpacked(const std::int64_t* HWY_RESTRICT packed, std::size_t count, std::int64_t flip,
                  std::int64_t* sums, std::int64_t* rows) {
  for (std::size_t i = 0; i < count; ++i) sums[i] += (packed_sum(packed[i]) ^ flip) - flip;
  if (rows == nullptr) return;
  for (std::size_t i = 0; i < count; ++i) rows[i] += (packed_rows(packed[i]) ^ flip) - flip;
}

void unpack_to_doubles(const std::int64_t* packed, std::size_t count, double* HWY_RESTRICT sums,
                       double* HWY_RESTRICT rows) {
  constexpr auto kBits = std::bit_cast<std::int64_t>(kShifter);
  for (std::size_t i = 0; i < count; ++i) {
    sums[i] = std::bit_cast<double>(packed_sum(packed[i]) + kBits) - kShifter;
    rows[i] = std::bit_cast<double>(packed_rows(packed[i]) + kBits) - kShifter;
  }
}

void add_contrasts(const double* left_sums, const double* left_rows, std::size_t count, double sum,
                   double rows, double carried, double* HWY_RESTRICT contrasts) {
  for (std::size_t i = 0; i < count; ++i)
    contrasts[i] = contrasts[i] * carried + (left_sums[i] * rows - sum * left_rows[i]);
}

void contrasts_to_gains(const double* left_rows, std::size_t count, double rows,
                        double* HWY_RESTRICT contrasts) {
  for (std::size_t i = 0; i < count; ++i)
    contrasts[i] = contrasts[i] * contrasts[i] / (left_rows[i] * (rows - left_rows[i]) * rows);
}

void interleave(std::array<const std::uint8_t*, 4> bytes, std::size_t count,
                std::uint32_t* HWY_RESTRICT words) {
  auto* HWY_RESTRICT joined = reinterpret_cast<std::uint8_t*>(words);
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t part = 0; part < 4; ++part) joined[4 * i + part] = bytes[part][i];
  }
}

const DenseLoops* loops() {
  static constexpr DenseLoops kLoops{.largest_distance = largest_distance,
                                     .largest_magnitude = largest_magnitude,
                                     .round_to_integers = round_to_integers,
                                     .find_cells = find_cells,
                                     .add_doubles = add_looked_up<double>,
                                     .add_integers = add_looked_up<std::int32_t>,
                                     .subtract = subtract,
                                     .add_unpacked = add_unpacked,
                                     .unpack_to_doubles = unpack_to_doubles,
                                     .add_contrasts = add_contrasts,
                                     .contrasts_to_gains = contrasts_to_gains,
                                     .interleave = interleave};
  return &kLoops;
}

}  // namespace
}  // namespace wearcast::trees::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wearcast::trees {

HWY_EXPORT(loops);

const DenseLoops& dense_loops() { return *HWY_DYNAMIC_DISPATCH(loops)(); }

}  // namespace wearcast::trees
#endif
