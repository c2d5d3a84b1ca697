#include "block_summary.hpp"

#include <algorithm>
#include <array>

#include "wearcast/core/exact_sum.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "block_summary.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace wearcast::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Lanes = std::array<double, kSumLanes>;

double total_of(const Lanes& lanes) {
  return lane_sum(kSumLanes, [&](std::size_t lane) { return lanes[lane]; });
}

BlockSummary summarize_block(std::span<const double> values) {
  const hn::CappedTag<double, kSumLanes> d;
  const std::size_t whole = values.size() / kSumLanes * kSumLanes;
  const std::span<const double> tail = values.subspan(whole);
  Lanes totals;  // NOLINT(*-member-init): filled below
  auto least = hn::Set(d, values[0]);
  auto most = least;
  for (std::size_t lane = 0; lane < kSumLanes; lane += hn::Lanes(d)) {
    auto total = hn::Zero(d);
    for (std::size_t i = lane; i < whole; i += kSumLanes) {
      const auto value = hn::LoadU(d, &values[i]);
      total = hn::Add(total, value);
      least = hn::Min(least, value);
      most = hn::Max(most, value);
    }
    hn::StoreU(total, d, &totals[lane]);
  }
  // Adding 0 turns -0 into 0, which instruction sets would order differently.
  BlockSummary found{.least = hn::GetLane(hn::MinOfLanes(d, least)) + 0.0,
                     .most = hn::GetLane(hn::MaxOfLanes(d, most)) + 0.0};
  for (std::size_t lane = 0; lane < tail.size(); ++lane) {
    totals[lane] += tail[lane];
    found.least = std::min(found.least, tail[lane] + 0.0);
    found.most = std::max(found.most, tail[lane] + 0.0);
  }
  found.total = total_of(totals);
  found.centre =
      std::min(std::max(found.total / static_cast<double>(values.size()), found.least), found.most);

  Lanes squares;  // NOLINT(*-member-init): filled below
  for (std::size_t lane = 0; lane < kSumLanes; lane += hn::Lanes(d)) {
    auto total = hn::Zero(d);
    auto square = total;
    for (std::size_t i = lane; i < whole; i += kSumLanes) {
      const auto distance = hn::Sub(hn::LoadU(d, &values[i]), hn::Set(d, found.centre));
      total = hn::Add(total, distance);
      square = hn::Add(square, hn::Mul(distance, distance));
    }
    hn::StoreU(total, d, &totals[lane]);
    hn::StoreU(square, d, &squares[lane]);
  }
  for (std::size_t lane = 0; lane < tail.size(); ++lane) {
    totals[lane] += tail[lane] - found.centre;
    squares[lane] += (tail[lane] - found.centre) * (tail[lane] - found.centre);
  }
  found.residual = total_of(totals);
  found.squares = total_of(squares);
  return found;
}

}  // namespace
}  // namespace wearcast::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wearcast {

HWY_EXPORT(summarize_block);

BlockSummary summarize_block(std::span<const double> values) {
  return HWY_DYNAMIC_DISPATCH(summarize_block)(values);
}

}  // namespace wearcast
#endif
