#pragma once

#include <cstddef>

namespace wearcast::numeric {

// The layout of `GramSums`, which is the same on every CPU. A row starts at the group of columns that holds
// its diagonal. Each group has its high words, and then its low ones.
inline constexpr std::size_t kGroup = 16;
inline constexpr double kHighUnit = 0x1p-42;
inline constexpr double kLowUnit = 0x1p-81;

inline std::size_t word_of(std::size_t row, std::size_t column, std::size_t variables) {
  const std::size_t groups = (variables + kGroup - 1) / kGroup;
  const std::size_t band = row / kGroup;
  const std::size_t skipped = kGroup * (band * band - band) / 2 + (row % kGroup + 1) * band;
  return 2 * kGroup * (row * groups - skipped + column / kGroup) + column % kGroup;
}

}  // namespace wearcast::numeric
