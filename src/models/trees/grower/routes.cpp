#include "trees/grower/routes.hpp"

#include <algorithm>
#include <array>

// Highway compiles what follows once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "trees/grower/routes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace wearcast::trees::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

void route_row_by_row(const Routes& routes, const std::uint8_t* tile, std::size_t rows, std::uint8_t* slots) {
  const std::size_t* offsets = routes.column_offsets.data();
  const CategorySet* passing = routes.passing.data();
  for (std::size_t row = 0; row < rows; ++row) {
    const std::size_t slot = slots[row];
    const std::uint8_t bin = tile[offsets[routes.columns[slot]] + row];
    slots[row] = static_cast<std::uint8_t>(2 * slot + (passing[slot][bin] ? 1 : 0));
  }
}

#if HWY_TARGET == HWY_SCALAR

void route(const Routes& routes, const std::uint8_t* tile, std::size_t rows, std::uint8_t* slots) {
  route_row_by_row(routes, tile, rows, slots);
}

std::size_t select(const std::uint8_t* slots, const std::uint8_t* weights, std::size_t rows,
                   std::uint16_t* selected) {
  std::size_t count = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    selected[count] = static_cast<std::uint16_t>(row);
    count += weights == nullptr || weights[row] != 0 ? slots[row] & 1U : 0;
  }
  return count;
}

#else

using Bytes = hn::CappedTag<std::uint8_t, 64>;

/// A byte shuffle looks up 16 entries, so a level of more slots takes `kParts` of them.
template <std::size_t kParts>
void route_vectors(const Routes& routes, const std::uint8_t* HWY_RESTRICT tile, std::size_t rows,
                   std::uint8_t* HWY_RESTRICT slots) {
  const Bytes d;
  const std::size_t* offsets = routes.column_offsets.data();
  const std::size_t column_count = routes.column_offsets.size();
  const auto one = hn::Set(d, 1);
  for (std::size_t row = 0; row < rows; row += hn::Lanes(d)) {
    const auto slot = hn::LoadU(d, slots + row);
    const auto entry = hn::And(slot, hn::Set(d, 15));
    const auto part = hn::Sub(slot, entry);
    const auto look_up = [&](const std::uint8_t* table) HWY_ATTR {
      auto found = hn::TableLookupBytes(hn::LoadDup128(d, table), entry);
      for (std::size_t first = 16; first < 16 * kParts; first += 16) {
        found = hn::IfThenElse(hn::Eq(part, hn::Set(d, static_cast<std::uint8_t>(first))),
                               hn::TableLookupBytes(hn::LoadDup128(d, table + first), entry), found);
      }
      return found;
    };
    auto column = look_up(routes.columns.data());
    auto bin = hn::LoadU(d, tile + offsets[0] + row);
    for (std::size_t next = 1; next < column_count; ++next) {
      bin = hn::IfThenElse(hn::Eq(column, one), hn::LoadU(d, tile + offsets[next] + row), bin);
      column = hn::Sub(column, one);
    }
    const auto passed = hn::Gt(hn::Add(bin, look_up(routes.shifts.data())), look_up(routes.limits.data()));
    hn::StoreU(hn::Add(hn::Add(slot, slot), hn::IfThenElseZero(passed, one)), d, slots + row);
  }
}

void route(const Routes& routes, const std::uint8_t* tile, std::size_t rows, std::uint8_t* slots) {
  if (routes.has_sets) {
    route_row_by_row(routes, tile, rows, slots);
  } else if (routes.slots <= 16) {
    route_vectors<1>(routes, tile, rows, slots);
  } else if (routes.slots <= 32) {
    route_vectors<2>(routes, tile, rows, slots);
  } else if (routes.slots <= 64) {
    route_vectors<4>(routes, tile, rows, slots);
  } else {
    route_vectors<Routes::kMostSlots / 16>(routes, tile, rows, slots);
  }
}

/// For each byte, the positions of its set bits.
constexpr auto kBitPositions = [] {
  std::array<std::array<std::uint16_t, 8>, 256> positions{};
  for (std::size_t byte = 0; byte < 256; ++byte) {
    std::size_t count = 0;
    for (std::uint16_t bit = 0; bit < 8; ++bit) {
      if (((byte >> bit) & 1) != 0) positions[byte][count++] = bit;
    }
  }
  return positions;
}();

std::size_t select(const std::uint8_t* slots, const std::uint8_t* weights, std::size_t rows,
                   std::uint16_t* selected) {
  const Bytes d;
  std::array<std::uint8_t, kTileRows / 8 + 8> bits;  // NOLINT(*-member-init): filled below
  for (std::size_t row = 0; row < rows; row += hn::Lanes(d)) {
    auto wanted = hn::TestBit(hn::LoadU(d, slots + row), hn::Set(d, 1));
    if (weights != nullptr) wanted = hn::AndNot(hn::Eq(hn::LoadU(d, weights + row), hn::Zero(d)), wanted);
    hn::StoreMaskBits(d, wanted, &bits[row / 8]);
  }
  if (rows % 8 != 0) bits[rows / 8] &= static_cast<std::uint8_t>((1U << (rows % 8)) - 1);

  const hn::Full128<std::uint16_t> eight;
  auto first = hn::Zero(eight);
  std::size_t count = 0;
  for (std::size_t byte = 0; byte < (rows + 7) / 8; ++byte) {
    const std::uint8_t set = bits[byte];
    hn::StoreU(hn::Add(first, hn::LoadU(eight, kBitPositions[set].data())), eight, selected + count);
    count += hwy::PopCount(set);
    first = hn::Add(first, hn::Set(eight, 8));
  }
  return count;
}

#endif

}  // namespace
}  // namespace wearcast::trees::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wearcast::trees {

WrappedThreshold WrappedThreshold::passing(const BinSplit& split, bool left) {
  const int missing_left = split.left[kMissingBin] ? 1 : 0;
  const int left_bins = split.last_left_bin + 1 + missing_left;
  // The shift takes the first bin of the side that does not pass to 0.
  if (left)
    return {static_cast<std::uint8_t>(-split.last_left_bin - 1), static_cast<std::uint8_t>(255 - left_bins)};
  return {static_cast<std::uint8_t>(missing_left), static_cast<std::uint8_t>(left_bins - 1)};
}

Routes::Routes(std::size_t slot_count) : slots(slot_count) { limits.fill(WrappedThreshold().limit); }

void Routes::set(std::size_t slot, const BinSplit& split, bool left_passes) {
  const std::size_t offset = split.feature * kColumnStride;
  const auto column = std::ranges::find(column_offsets, offset) - column_offsets.begin();
  if (column == std::ssize(column_offsets)) column_offsets.push_back(offset);
  columns[slot] = static_cast<std::uint8_t>(column);

  passing.resize(slots);
  passing[slot] = left_passes ? split.left : ~split.left;
  has_sets = has_sets || !split.is_threshold();
  const WrappedThreshold test = WrappedThreshold::passing(split, left_passes);
  shifts[slot] = test.shift;
  limits[slot] = test.limit;
}

std::size_t select_drawn(const std::uint8_t* weights, std::size_t rows, std::uint16_t* selected) {
  static const std::vector<std::uint8_t> all_passed(kTileRows, 1);
  return select_passed(all_passed.data(), weights, rows, selected);
}

HWY_EXPORT(route);
HWY_EXPORT(select);

void route_tile(const Routes& routes, const std::uint8_t* tile, std::size_t rows, std::uint8_t* slots) {
  HWY_DYNAMIC_DISPATCH(route)(routes, tile, rows, slots);
}

std::size_t select_passed(const std::uint8_t* slots, const std::uint8_t* weights, std::size_t rows,
                          std::uint16_t* selected) {
  return HWY_DYNAMIC_DISPATCH(select)(slots, weights, rows, selected);
}

}  // namespace wearcast::trees
#endif
