#include "wearcast/core/random.hpp"

#include <Random123/philox.h>

#include <cmath>

#include "wearcast/core/portable_math.hpp"

namespace wearcast {
namespace {

std::uint32_t low(std::uint64_t value) { return static_cast<std::uint32_t>(value); }
std::uint32_t high(std::uint64_t value) { return static_cast<std::uint32_t>(value >> 32); }
std::uint64_t join(std::uint32_t upper, std::uint32_t lower) { return (std::uint64_t{upper} << 32) | lower; }
double to_unit(std::uint64_t bits) { return (static_cast<double>(bits >> 12) + 0.5) * 0x1p-52; }

}  // namespace

std::array<std::uint32_t, 4> Random::words(std::uint64_t stream, std::uint64_t index) const {
  const r123::Philox4x32::ctr_type counter{{low(index), high(index), low(stream), high(stream)}};
  const r123::Philox4x32::key_type key{{seed_, static_cast<std::uint32_t>(purpose_)}};
  const auto result = r123::Philox4x32()(counter, key);
  return {result[0], result[1], result[2], result[3]};
}

std::uint64_t Random::bits(std::uint64_t stream, std::uint64_t index) const {
  const auto drawn = words(stream, index);
  return join(drawn[0], drawn[1]);
}

std::uint64_t Random::below(std::uint64_t bound, std::uint64_t stream, std::uint64_t index) const {
  return bits(stream, index) % bound;
}

double Random::uniform(std::uint64_t stream, std::uint64_t index) const {
  return to_unit(bits(stream, index));
}

double Random::normal(std::uint64_t stream, std::uint64_t index) const {
  // Marsaglia's polar method needs no sine, which would differ between CPUs. A rejected draw names the next.
  for (auto drawn = words(stream, index);;
       drawn = words(join(drawn[0], drawn[1]), join(drawn[2], drawn[3]))) {
    const double x = 2 * to_unit(join(drawn[0], drawn[1])) - 1;
    const double y = 2 * to_unit(join(drawn[2], drawn[3])) - 1;
    const double square = x * x + y * y;
    if (square < 1) return x * std::sqrt(-2 * portable_log(square) / square);
  }
}

std::uint64_t hash_text(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char letter : text) hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
  return hash;
}

}  // namespace wearcast
