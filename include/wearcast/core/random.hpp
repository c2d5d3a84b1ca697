#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

namespace wearcast {

/// Keeps the random choices of one seed independent. Changing a value changes users' results.
enum class Purpose : std::uint32_t {
  row_sample = 1,
  bagging = 2,
  feature_subset = 3,
  folds = 4,
  tool_wear = 5,
  sensor_noise = 6,
  retirement = 7,
  benchmark = 8,
  early_stopping = 9,
  /// For a registered model's own draws.
  model = 10,
  initial_weights = 11,
  batches = 12,
  forecast_steps = 13,
  random_cuts = 14,
  explanation = 15,
  bootstrap = 16,
  learning_curve = 17,
};

/// Random numbers as a pure function of a seed, a purpose and two counters (Philox 4x32-10).
/// There is no state, so any rank can draw any row's number.
class Random {
 public:
  Random(std::uint32_t seed, Purpose purpose) : seed_(seed), purpose_(purpose) {}

  std::array<std::uint32_t, 4> words(std::uint64_t stream, std::uint64_t index) const;
  std::uint64_t bits(std::uint64_t stream, std::uint64_t index) const;
  /// An integer in [0, bound).
  std::uint64_t below(std::uint64_t bound, std::uint64_t stream, std::uint64_t index) const;
  /// Strictly between 0 and 1.
  double uniform(std::uint64_t stream, std::uint64_t index) const;
  /// Mean 0, standard deviation 1.
  double normal(std::uint64_t stream, std::uint64_t index) const;

 private:
  std::uint32_t seed_;
  Purpose purpose_;
};

/// A permutation of [0, count) that needs no list: a Feistel network, repeated until it lands in range.
/// `scramble(round, value)` gives random bits for each of the rounds 1 to 4.
template <class Scramble>
std::int64_t shuffled(std::int64_t position, std::int64_t count, Scramble scramble) {
  const auto half = (std::bit_width(static_cast<std::uint64_t>(count)) + 1) / 2;
  const std::uint64_t mask = (std::uint64_t{1} << half) - 1;
  auto value = static_cast<std::uint64_t>(position);
  do {
    for (std::uint64_t round = 1; round <= 4; ++round)
      value = ((value & mask) << half) | (((value >> half) ^ scramble(round, value & mask)) & mask);
  } while (value >= static_cast<std::uint64_t>(count));
  return static_cast<std::int64_t>(value);
}

/// FNV-1a. Unlike `std::hash` it is the same everywhere, which draws and saved files rely on.
std::uint64_t hash_text(std::string_view text);

}  // namespace wearcast
