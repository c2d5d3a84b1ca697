#pragma once

#include <cstdint>
#include <span>

#include "trees/grower/row_major_bins.hpp"
#include "trees/grower/row_words.hpp"

namespace wearcast::trees {

/// Some rows, each with its cells and then its words. Sizes are in units of 32 bits.
struct Records {
  const std::uint32_t* first = nullptr;
  std::size_t count = 0;
  std::size_t stride = 0;
};

/// Copies rows to records, which is the form in which histograms take them.
struct RecordWriter {
  /// The most rows in one call of `write`. Their records stay in the first-level cache while it works.
  static constexpr std::size_t kMostRows = 256;

  RowMajorBins& bins;
  const RowWords& words;

  /// Where a record's words start, and its size, in units of 32 bits.
  std::size_t first_word() const { return (bins.features().count + 3) / 4; }
  std::size_t size() const { return first_word() + 2 * words.layout().size(); }

  void write(std::span<const std::uint32_t> rows, std::uint32_t* const* places) const;
};

}  // namespace wearcast::trees
