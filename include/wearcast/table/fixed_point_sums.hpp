#pragma once

#include <cstdint>
#include <vector>

#include "wearcast/parallel/communicator.hpp"

namespace wearcast {

/// Many sums that do not depend on the order of their terms. Each must be scaled to about 1, and then fits
/// in three integers. As many `ExactSum`s could take a gigabyte.
class FixedPointSums {
 public:
  explicit FixedPointSums(std::size_t count) : words_(3 * count) {}

  void add(std::size_t index, double term) {
    const double scaled = term * kHighScale;
    const auto high = static_cast<std::int64_t>(scaled);
    words_[3 * index] += high;
    words_[3 * index + 1] += static_cast<std::int64_t>((scaled - static_cast<double>(high)) * kLowScale);
  }

  void reduce(const Communicator& comm) {
    // The low words of all ranks could overflow, so their upper halves are summed in a word of their own.
    for (std::size_t low = 1; low < words_.size(); low += 3) {
      words_[low + 1] += words_[low] >> 32;
      words_[low] &= 0xffffffff;
    }
    comm.sum(words_);
  }

  double value(std::size_t index) const {
    const double low =
        static_cast<double>(words_[3 * index + 2]) + static_cast<double>(words_[3 * index + 1]) / kLowScale;
    return (static_cast<double>(words_[3 * index]) + low) / kHighScale;
  }

 private:
  // Room for sums up to 2^9, of 2^31 terms on each rank.
  static constexpr double kHighScale = 0x1p54;
  static constexpr double kLowScale = 0x1p32;

  std::vector<std::int64_t> words_;
};

}  // namespace wearcast
