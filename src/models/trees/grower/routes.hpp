#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "trees/grower/bins.hpp"

namespace wearcast::trees {

/// A threshold on bytes that wrap around: a bin passes if `uint8(bin + shift) > limit`.
/// The missing bin lies next to both the last bin and the first, so either side of a split can be tested this
/// way.
struct WrappedThreshold {
  std::uint8_t shift = 0;
  /// By default nothing passes.
  std::uint8_t limit = 255;

  /// Passes the bins that go left, or those that go right.
  static WrappedThreshold passing(const BinSplit& split, bool left);
  bool passes(std::uint8_t bin) const { return static_cast<std::uint8_t>(bin + shift) > limit; }
};

/// One level of a tree, as tables that a byte shuffle can look up. Each row has a byte for its node's slot.
/// A row in slot s moves to slot 2s + 1 if it passes the slot's test, and otherwise, as in a leaf, to 2s.
struct Routes {
  static constexpr std::size_t kMostSlots = 128;

  explicit Routes(std::size_t slot_count);
  void set(std::size_t slot, const BinSplit& split, bool left_passes);

  std::size_t slots;
  /// Where each feature that the level uses starts in a tile.
  std::vector<std::size_t> column_offsets;
  /// By slot: a position in `column_offsets`, and a `WrappedThreshold`.
  std::array<std::uint8_t, kMostSlots> columns{};
  std::array<std::uint8_t, kMostSlots> shifts{};
  std::array<std::uint8_t, kMostSlots> limits{};
  /// By slot, the bins that pass.
  std::vector<CategorySet> passing;
  /// A level with a split on sets of categories is routed row by row.
  bool has_sets = false;
};

/// Moves a tile's rows down a level. `slots` has room for a whole tile.
void route_tile(const Routes& routes, const std::uint8_t* tile, std::size_t rows, std::uint8_t* slots);

/// Lists the rows of a tile that are in an odd slot and, given `weights`, were drawn. Returns their number.
/// `slots`, `weights` and `selected` have room for `rows` rounded up to a multiple of 64.
std::size_t select_passed(const std::uint8_t* slots, const std::uint8_t* weights, std::size_t rows,
                          std::uint16_t* selected);

/// Like `select_passed`, but lists the drawn rows of all slots.
std::size_t select_drawn(const std::uint8_t* weights, std::size_t rows, std::uint16_t* selected);

}  // namespace wearcast::trees
