// Integers without their leading bytes of zeros or ones. A histogram's counts and sums keep about half.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace wearcast {

/// The bytes that the functions below may touch. It is more than they use, as they move whole words.
constexpr std::size_t room_for_shortened(std::size_t count) { return count * 8 + count / 2 + 9; }

/// Writes each value's length in four bits, and after all of those the values. Returns the bytes used.
std::size_t shorten(std::span<const std::int64_t> values, std::uint8_t* bytes);

/// Adds what `shorten` wrote to as many `totals`, modulo 2^64.
void add_shortened(const std::uint8_t* bytes, std::span<std::int64_t> totals);

}  // namespace wearcast
