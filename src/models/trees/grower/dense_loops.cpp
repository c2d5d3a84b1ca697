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

std::int64_t count_below(std::span<const std::int32_t> values, std::int32_t limit) {
  std::uint32_t count = 0;
  for (const std::int32_t value : values) count += std::abs(value) < limit ? 1 : 0;
  return count;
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

void draw_weights(Random random, std::uint64_t stream, std::uint64_t first,
                  std::span<const std::uint16_t> limits, std::uint8_t* HWY_RESTRICT weights) {
  std::array<std::uint32_t, kBlockRows / 2> words;  // NOLINT(*-member-init): filled below
  for (std::size_t i = 0; i < kBlockRows / kRowsPerDraw; ++i)
    std::ranges::copy(random.words(stream, first + i), &words[4 * i]);
  const auto draws = std::bit_cast<std::array<std::uint16_t, kBlockRows>>(words);
  std::array<std::uint16_t, kBlockRows> counts{};
  for (const std::uint16_t limit : limits) {
    for (std::size_t i = 0; i < kBlockRows; ++i) counts[i] += draws[i] > limit ? 1 : 0;
  }
  for (std::size_t i = 0; i < kBlockRows; ++i) weights[i] = static_cast<std::uint8_t>(counts[i]);
}

template <class T>
void add_looked_up(const T* HWY_RESTRICT table, const std::uint8_t* HWY_RESTRICT slots, std::size_t count,
                   T* HWY_RESTRICT totals) {
  for (std::size_t i = 0; i < count; ++i) totals[i] += table[slots[i]];
}

void subtract(std::int64_t* HWY_RESTRICT words, const std::int64_t* HWY_RESTRICT other, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) words[i] -= other[i];
}

void subtract_packed(std::span<const std::int64_t> packed, std::int64_t* HWY_RESTRICT sums,
                     std::int64_t* HWY_RESTRICT rows) {
  for (std::size_t i = 0; i < packed.size(); ++i) sums[i] -= packed_sum(packed[i]);
  if (rows == nullptr) return;
  for (std::size_t i = 0; i < packed.size(); ++i) rows[i] -= packed_rows(packed[i]);
}

void add_shifted(std::span<const std::int64_t> packed, std::int32_t shift, std::int64_t* HWY_RESTRICT sums,
                 std::int64_t* HWY_RESTRICT rows) {
  // A product of 32-bit numbers without a sign is one instruction. Totals may wrap around on the way.
  const auto biased = static_cast<std::uint32_t>(shift) ^ 0x80000000U;
  const auto added = [=](std::int64_t word) {
    const auto count = static_cast<std::uint64_t>(packed_rows(word));
    return count * biased - (count << 31);
  };
  for (std::size_t i = 0; rows == nullptr && i < packed.size(); ++i) {
    sums[i] =
        static_cast<std::int64_t>(static_cast<std::uint64_t>(sums[i]) +
                                  static_cast<std::uint64_t>(packed[i]) + (added(packed[i]) << kCountBits));
  }
  for (std::size_t i = 0; rows != nullptr && i < packed.size(); ++i) {
    sums[i] += packed_sum(packed[i]) + static_cast<std::int64_t>(added(packed[i]));
    rows[i] += packed_rows(packed[i]);
  }
}

void insert_field(const std::int32_t* HWY_RESTRICT integers, WordField field, std::uint32_t first_draw,
                  std::span<std::int64_t> words) {
  // The multiples of the golden ratio spread their fractions evenly, also over every second or third row.
  constexpr std::uint32_t kGoldenFraction = 0x9E3779B9;
  // The bound below is 1 for a positive integer in a field without a sign, and has no effect on any other.
  const std::int32_t least = field.is_signed ? -(1 << Targets::kBits) : 1;
  std::uint32_t fraction = first_draw * kGoldenFraction;
  for (std::size_t i = 0; i < words.size(); ++i, fraction += kGoldenFraction) {
    const auto offset = static_cast<std::int32_t>(fraction >> 1) >> (31 - field.low);
    const std::int32_t rounded = std::max((integers[i] + offset) >> field.low, std::min(integers[i], least));
    words[i] += std::int64_t{rounded} << field.shift;
  }
}

void multiply_words(const std::uint8_t* HWY_RESTRICT factors, std::span<std::int64_t> words) {
  for (std::size_t i = 0; i < words.size(); ++i) words[i] *= factors[i];
}

void extract_field(std::span<const std::int64_t> words, WordField field, std::int64_t kept,
                   std::int64_t* HWY_RESTRICT sums) {
  // AVX2 cannot shift 64 bits with their sign.
  const std::uint64_t mask = (std::uint64_t{1} << field.bits) - 1;
  const std::int64_t sign = field.is_signed ? std::int64_t{1} << (field.bits - 1) : 0;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const auto bits = static_cast<std::int64_t>((static_cast<std::uint64_t>(words[i]) >> field.shift) & mask);
    sums[i] += (((bits ^ sign) - sign) << field.low) + (words[i] & kept);
  }
}

void add_masked(std::span<const std::int64_t> words, std::int64_t mask, std::int64_t* HWY_RESTRICT sums) {
  for (std::size_t i = 0; i < words.size(); ++i) sums[i] += words[i] & mask;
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

void interleave_cells(std::array<const std::uint8_t*, 4> bytes, std::size_t count,
                      std::uint32_t* HWY_RESTRICT words) {
  auto* HWY_RESTRICT joined = reinterpret_cast<std::uint8_t*>(words);
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t part = 0; part < 4; ++part) joined[4 * i + part] = cell_of(bytes[part][i]);
  }
}

const DenseLoops* loops() {
  static constexpr DenseLoops kLoops{.largest_distance = largest_distance,
                                     .largest_magnitude = largest_magnitude,
                                     .count_below = count_below,
                                     .round_to_integers = round_to_integers,
                                     .find_cells = find_cells,
                                     .draw_weights = draw_weights,
                                     .add_doubles = add_looked_up<double>,
                                     .add_integers = add_looked_up<std::int32_t>,
                                     .subtract = subtract,
                                     .subtract_packed = subtract_packed,
                                     .add_shifted = add_shifted,
                                     .insert_field = insert_field,
                                     .multiply_words = multiply_words,
                                     .extract_field = extract_field,
                                     .add_masked = add_masked,
                                     .unpack_to_doubles = unpack_to_doubles,
                                     .add_contrasts = add_contrasts,
                                     .contrasts_to_gains = contrasts_to_gains,
                                     .interleave_cells = interleave_cells};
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
