#include "short_integers.hpp"

#include <array>
#include <bit>
#include <cstring>

namespace wearcast {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr auto kMaskOfLength = [] {
  std::array<std::uint64_t, 9> masks{};
  for (std::size_t length = 1; length < masks.size(); ++length) masks[length] = masks[length - 1] << 8 | 0xff;
  return masks;
}();

/// Numbers 0, -1, 1, -2, ... in turn, so that small values of either sign have leading zeros.
std::uint64_t zigzag(std::int64_t value) {
  return static_cast<std::uint64_t>(value) << 1 ^ static_cast<std::uint64_t>(value >> 63);
}

std::uint64_t undo_zigzag(std::uint64_t code) { return code >> 1 ^ (0 - (code & 1)); }

}  // namespace

std::size_t shorten(std::span<const std::int64_t> values, std::uint8_t* bytes) {
  std::uint8_t* next = bytes + (values.size() + 1) / 2;
  const auto write = [&](std::int64_t value) {
    const std::uint64_t code = zigzag(value);
    const auto length = static_cast<unsigned>(std::bit_width(code) + 7) / 8;
    std::memcpy(next, &code, sizeof code);
    next += length;
    return length;
  };
  for (std::size_t i = 0; i < values.size(); i += 2) {
    const unsigned first = write(values[i]);
    const unsigned second = i + 1 < values.size() ? write(values[i + 1]) : 0;
    bytes[i / 2] = static_cast<std::uint8_t>(first | second << 4);
  }
  return static_cast<std::size_t>(next - bytes);
}

void add_shortened(const std::uint8_t* bytes, std::span<std::int64_t> totals) {
  const std::uint8_t* next = bytes + (totals.size() + 1) / 2;
  const auto add = [&](std::int64_t& total, unsigned length) {
    std::uint64_t code = 0;
    std::memcpy(&code, next, sizeof code);
    next += length;
    total = static_cast<std::int64_t>(static_cast<std::uint64_t>(total) +
                                      undo_zigzag(code & kMaskOfLength[length]));
  };
  for (std::size_t i = 0; i < totals.size(); i += 2) {
    const unsigned lengths = bytes[i / 2];
    add(totals[i], lengths & 15);
    if (i + 1 < totals.size()) add(totals[i + 1], lengths >> 4);
  }
}

}  // namespace wearcast
