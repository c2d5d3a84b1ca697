#pragma once

// The loops that read every training value, compiled for each SIMD target.

#include <cstdint>
#include <span>

namespace wearcast {

struct ValueScan {
  /// Of the values that are present. Without any, `least` is above `most`.
  double least;
  double most;
  std::int64_t gaps;
  /// Whether some value equals the one before it.
  bool repeats;
};

ValueScan scan_values(std::span<const double> values);

// A row's hash is the sum of its cells' `scramble`, times `kHashFactor`. Model files hold hashes, so none of
// this may change.
inline constexpr std::uint64_t kHashFactor = 0xD6E8FEB86659FD93;
/// The bits that stand for a missing cell.
inline constexpr std::uint64_t kMissingBits = 1;

[[gnu::always_inline]] inline std::uint64_t scramble(std::uint64_t bits, std::uint64_t salt) {
  constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  // Vectors multiply 32 bits faster than 64, so the salt is multiplied apart.
  bits = bits * kGoldenRatio + salt * kGoldenRatio;
  return bits ^ (bits >> 32);
}

/// Adds each number's `scramble` to its sum. Numbers count in single precision, so a copy of the data in that
/// has the same hashes.
void add_scrambled(std::span<const double> values, std::uint64_t salt, std::uint64_t* sums);

}  // namespace wearcast
