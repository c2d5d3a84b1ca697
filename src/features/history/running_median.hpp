#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace wearcast {

/// The median of the values in numbered slots. A heap holds each half of them, so a change takes a time in
/// proportion to the logarithm of their number (Härdle and Steiger 1995).
class RunningMedian {
 public:
  /// Replaces the slot's value. A missing value empties it.
  void set(std::size_t slot, double value);
  /// Missing if all slots are empty.
  double value() const;

 private:
  enum Half : std::uint8_t { kLower, kUpper, kNeither };

  struct Entry {
    /// Negated in the lower half, so that both heaps have their least key on top, next to the median.
    double key;
    std::uint32_t slot;
  };
  struct Place {
    Half half = kNeither;
    std::uint32_t index = 0;
  };

  void push(Half half, Entry entry);
  Entry remove(Half half, std::size_t index);
  /// Puts the entry into the heap, starting from a free place.
  void settle(Half half, std::size_t index, Entry entry);

  /// The lower half has as many entries as the upper, or one more.
  std::array<std::vector<Entry>, 2> heaps_;
  /// By slot.
  std::vector<Place> places_;
};

}  // namespace wearcast
