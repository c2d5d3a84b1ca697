#pragma once

#include <span>

#include "trees/grower/histogram_filler.hpp"
#include "trees/grower/routes.hpp"

namespace wearcast::trees {

/// The rows of a tree's upper levels. They stay where they are, each with a byte for its node's slot, and one
/// streaming pass per level routes them and fills the histograms of all the level's nodes. Given `weights`,
/// only the drawn rows are added.
class RowsInPlace {
 public:
  static constexpr std::size_t kSlots = 2 * Routes::kMostSlots;

  RowsInPlace(const BinnedRows& rows, HistogramFiller& filler);

  /// Puts every row back in slot 0.
  void reset();
  void fill_with_all(const std::uint8_t* weights, const Histogram& histogram);
  /// Adds the rows of all odd slots.
  void fill_with_passed(const Histogram& histogram);
  /// Moves the rows down a level. Those that pass the test of slot s are added to `histograms[s]`, if it has
  /// words.
  void route(const Routes& routes, const std::uint8_t* weights, std::span<const Histogram> histograms);

  std::span<const std::uint8_t> slots() const { return {slots_.data(), rows_.rows()}; }

 private:
  template <class Select>
  void pass(std::span<const Histogram> histograms, Select select);

  const BinnedRows& rows_;
  HistogramFiller& filler_;
  Buffer<std::uint8_t> slots_;
};

}  // namespace wearcast::trees
