#include "trees/grower/gain_bound.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

// Highway compiles what follows once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "trees/grower/gain_bound.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace wearcast::trees::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR

float largest_ratio(const GainBound& /*node*/, const std::int64_t* /*sums*/,
                    const std::int64_t* /*weights*/) {
  return std::numeric_limits<float>::infinity();
}

#else

namespace hn = hwy::HWY_NAMESPACE;
using Words = hn::CappedTag<std::uint64_t, kBinRuns / 2>;
using Integers = hn::Repartition<std::int32_t, Words>;
using Floats = hn::Repartition<float, Words>;
using Starts = std::array<std::uint64_t, kBinRuns>;

/// For each run of bins, the total of the runs before it.
HWY_INLINE Starts starts_of(const std::uint64_t* cells) {
  const Words d;
  Starts starts;
  for (std::size_t run = 0; run < kBinRuns; run += hn::Lanes(d)) {
    auto even = hn::Zero(d);
    auto odd = hn::Zero(d);
    for (std::size_t cell = run; cell < 256; cell += 2 * kBinRuns) {
      even = hn::Add(even, hn::LoadU(d, cells + cell));
      odd = hn::Add(odd, hn::LoadU(d, cells + cell + kBinRuns));
    }
    hn::StoreU(hn::Add(even, odd), d, &starts[run]);
  }
  std::uint64_t before = 0;
  for (std::uint64_t& start : starts) before += std::exchange(start, before);
  return starts;
}

/// The running totals of two vectors of runs.
struct LeftWords {
  hn::Vec<Words> first;
  hn::Vec<Words> second;

  HWY_INLINE LeftWords(const std::uint64_t* starts, std::uint64_t missing)
      : first(hn::Set(Words(), missing)), second(first) {
    add(starts);
  }
  HWY_INLINE void add(const std::uint64_t* cells) {
    first = hn::Add(first, hn::LoadU(Words(), cells));
    second = hn::Add(second, hn::LoadU(Words(), cells + hn::Lanes(Words())));
  }
  /// Each word's 32 bits from `shift` on, which is at most 32.
  HWY_INLINE hn::Vec<Integers> bits_from(int shift) const {
    return hn::OddEven(hn::BitCast(Integers(), hn::ShiftLeftSame(second, 32 - shift)),
                       hn::BitCast(Integers(), hn::ShiftRightSame(first, shift)));
  }
};

template <bool kWeighted>
float scan(const GainBound& node, const std::uint64_t* sums, const std::uint64_t* weights) {
  const Integers integers;
  const Floats d;
  const Starts sum_starts = starts_of(sums);
  const Starts weight_starts = kWeighted ? starts_of(weights) : sum_starts;
  const int sum_shift = kCountBits + node.sum_shift;
  const int weight_shift = kCountBits + node.weight_shift;
  auto largest = hn::Zero(d);
  for (const bool missing_left : {false, true}) {
    if (missing_left && sums[kMissingBin] == 0) break;
    for (std::size_t run = 0; run < kBinRuns; run += hn::Lanes(d)) {
      LeftWords left(&sum_starts[run], missing_left ? sums[kMissingBin] : 0);
      LeftWords left_weights(&weight_starts[run], kWeighted && missing_left ? weights[kMissingBin] : 0);
      for (std::size_t cell = run; cell < 256; cell += kBinRuns) {
        // The next feature's cells are usually wanted next.
        __builtin_prefetch(sums + kBinStride + cell);
        left.add(sums + cell);
        const auto rows = hn::ConvertTo(d, hn::And(left.bits_from(0), hn::Set(integers, kMostPackedRows)));
        auto product = hn::Mul(rows, hn::Sub(hn::Set(d, node.rows), rows));
        const auto is_allowed = hn::Ge(product, hn::Set(d, node.least_row_product));
        auto weight = rows;
        if constexpr (kWeighted) {
          __builtin_prefetch(weights + kBinStride + cell);
          left_weights.add(weights + cell);
          const auto whole = left_weights.bits_from(weight_shift);
          const auto other = hn::ConvertTo(d, hn::Sub(hn::Set(integers, node.weight - 1), whole));
          const auto least = hn::Set(d, node.least_weight);
          weight = hn::ConvertTo(d, whole);
          product = hn::Mul(hn::Max(weight, least), hn::Max(other, least));
        }
        auto contrast =
            hn::Sub(hn::ConvertTo(d, left.bits_from(sum_shift)), hn::Mul(weight, hn::Set(d, node.mean)));
        contrast = hn::Add(hn::Abs(contrast), hn::Set(d, node.error));
        largest =
            hn::Max(largest, hn::IfThenElseZero(is_allowed, hn::Div(hn::Mul(contrast, contrast), product)));
      }
    }
  }
  return hn::GetLane(hn::MaxOfLanes(d, largest));
}

float largest_ratio(const GainBound& node, const std::int64_t* sums, const std::int64_t* weights) {
  // Unsigned, since the total wraps around where it takes the missing values twice.
  const auto words = [](const std::int64_t* cells) { return reinterpret_cast<const std::uint64_t*>(cells); };
  return weights == nullptr ? scan<false>(node, words(sums), nullptr)
                            : scan<true>(node, words(sums), words(weights));
}

#endif

}  // namespace
}  // namespace wearcast::trees::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wearcast::trees {

HWY_EXPORT(largest_ratio);

GainBound::GainBound(const GainForm& form, const Targets& targets, const RowTotals& total,
                     std::int64_t fewest_leaf_rows)
    : weight_channel(form.weight_channel), rows(static_cast<float>(total.rows)) {
  const auto shift_of = [&](std::size_t channel) {
    const auto row_bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(total.rows)));
    return std::max(0, targets.digits_of(channel).high + row_bits - Targets::kBits);
  };
  const auto power = [](int exponent) { return static_cast<double>(std::int64_t{1} << exponent); };
  sum_shift = shift_of(0);
  const double sum = static_cast<double>(total.sums[0]) / power(sum_shift);
  double whole = static_cast<double>(total.rows);
  if (weight_channel) {
    weight_shift = shift_of(*weight_channel);
    whole = static_cast<double>(total.sums[*weight_channel]) / power(weight_shift);
    weight = static_cast<std::int32_t>(whole);
    least_weight = static_cast<float>(std::max(1.0, form.least_weight) / power(weight_shift));
  }
  mean = static_cast<float>(sum / whole);
  // The most by which the pass can understate `left sum - left weight * mean`. Shifting a sum drops less than
  // 1, and further channels of digits add at most as much. Shifting a weight drops less than one mean. Floats
  // have 24 bits, and a few roundings take three of them.
  error = static_cast<float>((sum_shift > 0 ? 2 : 0) + (weight_channel ? std::abs(mean) : 0) +
                             0x1p-21 * std::abs(sum));
  const auto fewest = static_cast<float>(fewest_leaf_rows);
  least_row_product = std::max(1.0F, fewest * (rows - fewest));
  factor = (1 + 0x1p-19) * form.factor * whole * power(2 * sum_shift) / power(weight_shift);
}

double GainBound::of(const Histogram& histogram, std::size_t position) const {
  const std::int64_t* weights = weight_channel ? histogram.sums(*weight_channel, position) : nullptr;
  return factor * HWY_DYNAMIC_DISPATCH(largest_ratio)(*this, histogram.sums(0, position), weights);
}

}  // namespace wearcast::trees
#endif
