#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace wearcast::io {

/// As `std::find`, but eight bytes at a time. Cells are too short for a call of `memchr` to pay.
inline const char* find_byte(const char* first, const char* end, char byte) {
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  constexpr std::ptrdiff_t kWordBytes = sizeof kOnes;
  for (; end - first >= kWordBytes && std::endian::native == std::endian::little; first += kWordBytes) {
    std::uint64_t word = 0;
    std::memcpy(&word, first, sizeof word);
    word ^= kOnes * static_cast<unsigned char>(byte);
    // Subtracting 1 sets the top bit of a zero byte. It can also mark later bytes, but never an earlier one.
    const std::uint64_t matches = (word - kOnes) & ~word & (kOnes << 7);
    if (matches != 0) return first + std::countr_zero(matches) / 8;
  }
  while (first != end && *first != byte) ++first;
  return first;
}

}  // namespace wearcast::io
