#pragma once

#include <span>

#include "trees/grower/accumulate.hpp"
#include "trees/grower/routes.hpp"

namespace wearcast::trees {

/// The rows of a tree's upper levels. They stay where they are, each with a byte for its node's slot, and one
/// streaming pass per level routes them and fills the histograms of all the level's nodes.
class RowsInPlace {
 public:
  static constexpr std::size_t kSlots = 2 * Routes::kMostSlots;

  explicit RowsInPlace(const BinnedRows& rows);

  /// Puts every row back in slot 0.
  void reset();
  /// Adds all rows, which are in slot 0. Given `target_of_slot`, it adds only the rows in odd slots, each
  /// with its slot's integer in place of its one target.
  void fill(const Targets& targets, const Histogram& histogram, const std::int32_t* target_of_slot = nullptr);
  /// Moves the rows down a level. Those that pass the test of slot s are added to `histograms[s]`, if it has
  /// words.
  void route(const Routes& routes, const Targets& targets, std::span<const Histogram> histograms);

  std::span<const std::uint8_t> slots() const { return {slots_.data(), rows_.rows()}; }

 private:
  void pass(const Routes* routes, const Targets& targets, std::span<const Histogram> histograms,
            const std::int32_t* target_of_slot = nullptr);
  void accumulate(std::span<const TileRows> tiles, const Targets& targets,
                  std::int64_t* const* words_of_slot) const;

  const BinnedRows& rows_;
  std::vector<FeatureRange> groups_;
  Buffer<std::uint8_t> slots_;
  Buffer<std::uint16_t> selected_;
  /// Packed words on their way to histograms that are not packed. All 0 between passes.
  Buffer<std::int64_t> pending_;
  /// Takes the rows of nodes that need no histogram.
  Buffer<std::int64_t> discarded_;
};

}  // namespace wearcast::trees
