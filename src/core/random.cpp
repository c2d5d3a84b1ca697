#include "wearcast/core/random.hpp"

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
  // Philox4x32-10 (Salmon, Moraes, Dror and Shaw 2011). Their library, Random123, is not on conda-forge.
  std::array<std::uint32_t, 4> state{low(index), high(index), low(stream), high(stream)};
  for (std::uint32_t round = 0; round < 10; ++round) {
    const std::uint64_t first = std::uint64_t{0xD2511F53} * state[0];
    const std::uint64_t second = std::uint64_t{0xCD9E8D57} * state[2];
    state = {high(second) ^ state[1] ^ (seed_ + round * 0x9E3779B9U), low(second),
             high(first) ^ state[3] ^ (static_cast<std::uint32_t>(purpose_) + round * 0xBB67AE85U),
             low(first)};
  }
  return state;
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
  // Marsaglia's polar method needs no sine, which would differ between CPUs. A rejected draw seeds the next.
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
