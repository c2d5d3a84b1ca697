#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "trees/grower/histogram.hpp"

namespace wearcast::trees {

/// What each row adds to a histogram's cell, as 64-bit words. Each word holds a count in its low bits, and
/// then one channel or, if their digits allow, several.
class RowWords {
 public:
  /// The bits of the count in a shared word. Every field has room for as many rows as that can count.
  static constexpr int kSharedCountBits = 12;

  /// Whether two channels with these digits fit one word.
  static constexpr bool fit_together(Targets::Digits first, Targets::Digits second) {
    return kSharedCountBits + width_of(first) + 1 + width_of(second) <= 64;
  }

  struct Field {
    std::size_t channel;
    WordField place;
  };

  /// The targets must last while the words are used. `first_draw` numbers the first row's draw for rounding.
  void assign(const Targets& targets, std::size_t first_draw);
  /// Makes each row's one target the integer of its slot, and its count 0.
  void assign_by_slot(const std::uint8_t* slots, const std::int32_t* target_of_slot);

  /// By word, the channels in it.
  std::span<const std::vector<Field>> layout() const { return layout_; }
  /// If not, words are as in a packed `Histogram`.
  bool are_shared() const { return are_shared_; }
  int count_bits() const { return are_shared_ ? kSharedCountBits : kCountBits; }
  bool has_counts() const { return slots_ == nullptr; }
  /// If not, no row counts more than once.
  bool has_weights() const { return targets_->weights != nullptr; }
  /// Calls `use` with a function from a row to one of its words.
  template <class Use>
  void with_word(std::size_t word, Use use) const {
    const std::int32_t* integers = targets_->channels[word].data();
    if (slots_ != nullptr) {
      use([slots = slots_, table = target_of_slot_](std::size_t row) { return pack(table[slots[row]]) - 1; });
    } else if (are_shared_) {
      use([joined = shared_[word].data()](std::size_t row) { return joined[row]; });
    } else if (const std::uint8_t* weights = targets_->weights) {
      use([=](std::size_t row) { return pack(integers[row]) * weights[row]; });
    } else {
      use([=](std::size_t row) { return pack(integers[row]); });
    }
  }

 private:
  static constexpr int width_of(Targets::Digits digits) {
    return kSharedCountBits + digits.high - digits.low;
  }
  void lay_out_shared();
  void join_shared(std::size_t first_draw);

  const Targets* targets_ = nullptr;
  std::vector<std::vector<Field>> layout_;
  bool are_shared_ = false;
  /// By word and row, if channels share words.
  std::vector<Buffer<std::int64_t>> shared_;
  const std::uint8_t* slots_ = nullptr;
  const std::int32_t* target_of_slot_ = nullptr;
};

}  // namespace wearcast::trees
