#include "column_scans.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "column_scans.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace wearcast::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

ValueScan scan_values(std::span<const double> values) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const hn::CappedTag<double, 8> d;
  const std::size_t lanes = hn::Lanes(d);
  auto least = hn::Set(d, kInfinity);
  auto most = hn::Set(d, -kInfinity);
  auto repeats = hn::FirstN(d, 0);
  std::size_t present = 0;
  std::size_t i = 0;
  for (; i + lanes < values.size(); i += lanes) {
    const auto value = hn::LoadU(d, &values[i]);
    const auto is_present = hn::Eq(value, value);
    least = hn::Min(least, hn::IfThenElse(is_present, value, hn::Set(d, kInfinity)));
    most = hn::Max(most, hn::IfThenElse(is_present, value, hn::Set(d, -kInfinity)));
    repeats = hn::Or(repeats, hn::Eq(value, hn::LoadU(d, &values[i + 1])));
    present += hn::CountTrue(d, is_present);
  }
  ValueScan found{hn::GetLane(hn::MinOfLanes(d, least)), hn::GetLane(hn::MaxOfLanes(d, most)),
                  static_cast<std::int64_t>(i - present), !hn::AllFalse(d, repeats)};
  for (; i < values.size(); ++i) {
    found.least = std::min(found.least, values[i]);
    found.most = std::max(found.most, values[i]);
    found.gaps += std::isnan(values[i]) ? 1 : 0;
    found.repeats |= i + 1 < values.size() && values[i] == values[i + 1];
  }
  // Adding 0 turns -0 into 0, which instruction sets would order differently.
  found.least += 0.0;
  found.most += 0.0;
  return found;
}

void add_scrambled(std::span<const double> values, std::uint64_t salt, std::uint64_t* HWY_RESTRICT sums) {
  constexpr auto kLargest = static_cast<float>(1e38);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const float single = static_cast<float>(values[i]) + 0.0F;
    const float finite = std::min(std::max(single, -kLargest), kLargest);
    const std::uint32_t bits =
        std::isnan(single) ? std::uint32_t{kMissingBits} : std::bit_cast<std::uint32_t>(finite);
    sums[i] += scramble(bits, salt);
  }
}

}  // namespace
}  // namespace wearcast::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wearcast {

HWY_EXPORT(scan_values);
HWY_EXPORT(add_scrambled);

ValueScan scan_values(std::span<const double> values) { return HWY_DYNAMIC_DISPATCH(scan_values)(values); }

void add_scrambled(std::span<const double> values, std::uint64_t salt, std::uint64_t* sums) {
  HWY_DYNAMIC_DISPATCH(add_scrambled)(values, salt, sums);
}

}  // namespace wearcast
#endif
