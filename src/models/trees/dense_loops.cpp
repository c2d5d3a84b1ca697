#include "trees/dense_loops.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "trees/histogram.hpp"

// Highway compiles what follows once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "trees/dense_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace wearcast::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Adding this leaves a small number's nearest integer in the low bits. AVX2 cannot convert 64-bit integers.
constexpr double kShifter = 0x1.8p52;

double largest_distance(const double* values, std::size_t count, double centre) {
  const hn::ScalableTag<double> d;
  const std::size_t lanes = hn::Lanes(d);
  const auto distances = [&](std::size_t i) HWY_ATTR {
    return hn::Abs(hn::Sub(hn::LoadU(d, values + i), hn::Set(d, centre)));
  };
  auto most = hn::Zero(d);
  std::size_t i = 0;
  for (; i + 2 * lanes <= count; i += 2 * lanes)
    most = hn::Max(most, hn::Max(distances(i), distances(i + lanes)));
  double largest = hn::GetLane(hn::MaxOfLanes(d, most));
  for (; i < count; ++i) largest = std::max(largest, std::abs(values[i] - centre));
  return largest;
}

void round_values(const double* values, std::size_t count, double centre, double scale,
                  std::int32_t* integers) {
  for (std::size_t i = 0; i < count; ++i) {
    integers[i] =
        static_cast<std::int32_t>(std::bit_cast<std::int64_t>((values[i] - centre) * scale + kShifter));
  }
}

void place(Grid grid, const double* values, std::size_t count, std::int32_t* cells) {
  for (std::size_t i = 0; i < count; ++i) {
    const double cell =
        std::min(std::max(0.0, (values[i] * 0.5 - grid.half_origin) * grid.scale), Grid::kCells - 1.0);
    cells[i] = static_cast<std::int32_t>(is_missing(values[i]) ? Grid::kCells : cell);
  }
}

void look_up(const double* HWY_RESTRICT table, const std::uint8_t* HWY_RESTRICT slots, std::size_t count,
             double* HWY_RESTRICT totals) {
  for (std::size_t i = 0; i < count; ++i) totals[i] += table[slots[i]];
}

void look_up_integers(const std::int32_t* HWY_RESTRICT table, const std::uint8_t* HWY_RESTRICT slots,
                      std::size_t count, std::int32_t* HWY_RESTRICT totals) {
  for (std::size_t i = 0; i < count; ++i) totals[i] += table[slots[i]];
}

std::int32_t magnitude(const std::int32_t* values, std::size_t count) {
  std::int32_t largest = 0;
  for (std::size_t i = 0; i < count; ++i) largest = std::max(largest, std::abs(values[i]));
  return largest;
}

void subtract(std::int64_t* HWY_RESTRICT words, const std::int64_t* HWY_RESTRICT other, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) words[i] -= other[i];
}

void add_halves(const std::int64_t* HWY_RESTRICT packed, std::size_t count, std::int64_t flip,
                std::int64_t* sums, std::int64_t* rows) {
  for (std::size_t i = 0; i < count; ++i) sums[i] += (packed_sum(packed[i]) ^ flip) - flip;
  if (rows == nullptr) return;
  for (std::size_t i = 0; i < count; ++i) rows[i] += (packed_rows(packed[i]) ^ flip) - flip;
}

void unpack(const std::int64_t* packed, std::size_t count, double* HWY_RESTRICT sums,
            double* HWY_RESTRICT rows) {
  constexpr auto kBits = std::bit_cast<std::int64_t>(kShifter);
  for (std::size_t i = 0; i < count; ++i) {
    sums[i] = std::bit_cast<double>(packed_sum(packed[i]) + kBits) - kShifter;
    rows[i] = std::bit_cast<double>(packed_rows(packed[i]) + kBits) - kShifter;
  }
}

void contrast(const double* left_sums, const double* left_rows, std::size_t count, double sum, double rows,
              double carried, double* HWY_RESTRICT contrasts) {
  for (std::size_t i = 0; i < count; ++i)
    contrasts[i] = contrasts[i] * carried + (left_sums[i] * rows - sum * left_rows[i]);
}

void square(const double* left_rows, std::size_t count, double rows, double* HWY_RESTRICT contrasts) {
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

}  // namespace
}  // namespace wearcast::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wearcast {

HWY_EXPORT(largest_distance);
HWY_EXPORT(round_values);
HWY_EXPORT(place);
HWY_EXPORT(look_up);
HWY_EXPORT(look_up_integers);
HWY_EXPORT(magnitude);
HWY_EXPORT(subtract);
HWY_EXPORT(add_halves);
HWY_EXPORT(unpack);
HWY_EXPORT(contrast);
HWY_EXPORT(square);
HWY_EXPORT(interleave);

double largest_distance(std::span<const double> values, double centre) {
  return HWY_DYNAMIC_DISPATCH(largest_distance)(values.data(), values.size(), centre);
}

void round_to_integers(std::span<const double> values, double centre, double scale, std::int32_t* integers) {
  HWY_DYNAMIC_DISPATCH(round_values)(values.data(), values.size(), centre, scale, integers);
}

void Grid::find_cells(std::span<const double> values, std::int32_t* cells) const {
  HWY_DYNAMIC_DISPATCH(place)(*this, values.data(), values.size(), cells);
}

void add_looked_up(const double* table, const std::uint8_t* slots, std::span<double> totals) {
  HWY_DYNAMIC_DISPATCH(look_up)(table, slots, totals.size(), totals.data());
}

void add_looked_up(const std::int32_t* table, const std::uint8_t* slots, std::span<std::int32_t> totals) {
  HWY_DYNAMIC_DISPATCH(look_up_integers)(table, slots, totals.size(), totals.data());
}

std::int32_t largest_magnitude(std::span<const std::int32_t> values) {
  return HWY_DYNAMIC_DISPATCH(magnitude)(values.data(), values.size());
}

void subtract_words(std::int64_t* words, const std::int64_t* other, std::size_t count) {
  HWY_DYNAMIC_DISPATCH(subtract)(words, other, count);
}

void add_unpacked(const std::int64_t* packed, std::size_t count, bool negate, std::int64_t* sums,
                  std::int64_t* rows) {
  HWY_DYNAMIC_DISPATCH(add_halves)(packed, count, negate ? -1 : 0, sums, rows);
}

void unpack_to_doubles(const std::int64_t* packed, std::size_t count, double* sums, double* rows) {
  HWY_DYNAMIC_DISPATCH(unpack)(packed, count, sums, rows);
}

void add_contrasts(const double* left_sums, const double* left_rows, std::size_t count, double sum,
                   double rows, double carried, double* contrasts) {
  HWY_DYNAMIC_DISPATCH(contrast)(left_sums, left_rows, count, sum, rows, carried, contrasts);
}

void contrasts_to_gains(const double* left_rows, std::size_t count, double rows, double* contrasts) {
  HWY_DYNAMIC_DISPATCH(square)(left_rows, count, rows, contrasts);
}

void interleave_bytes(std::array<const std::uint8_t*, 4> bytes, std::size_t count, std::uint32_t* words) {
  HWY_DYNAMIC_DISPATCH(interleave)(bytes, count, words);
}

}  // namespace wearcast
#endif
