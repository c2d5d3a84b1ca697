#pragma once

#include <cstdint>
#include <vector>

#include "wearcast/core/buffer.hpp"
#include "wearcast/parallel/communicator.hpp"

namespace wearcast::trees {

/// Each row adds one integer to each channel of a histogram. The criterion gives the channels a meaning.
struct Targets {
  /// No integer's magnitude is above 2 to this power.
  static constexpr int kBits = 30;
  static constexpr std::int64_t kMostWeight = 8;

  /// The binary digits of a channel that the search for splits needs.
  struct Digits {
    /// The search may round the integers to multiples of 2 to this power. Leaves get the exact sums.
    int low = 0;
    /// No magnitude is above 2 to this power.
    int high = kBits;
  };

  std::vector<Buffer<std::int32_t>> channels;
  /// By channel, or empty if all need every digit. If given, only the first channel may have negative
  /// integers, and channels share words, which saves additions.
  std::vector<Digits> digits;
  /// How often each row was drawn, padded to whole tiles. If there are none, each row counts once.
  const std::uint8_t* weights = nullptr;

  Digits digits_of(std::size_t channel) const { return digits.empty() ? Digits() : digits[channel]; }
};

/// A copy of the targets of all ranks, in rank order.
class GatheredTargets {
 public:
  /// Collective. `own` is for this rank's `rows`. The result lasts until the next call.
  Targets& gather(const Communicator& comm, const Targets& own, std::size_t rows);

 private:
  Targets all_;
  std::vector<std::uint8_t> weights_;
};

}  // namespace wearcast::trees
