#include "trees/grower/row_words.hpp"

#include <algorithm>

namespace wearcast::trees {

void RowWords::assign(const Targets& targets, std::size_t first_draw) {
  targets_ = &targets;
  slots_ = nullptr;
  are_shared_ = !targets.digits.empty() && targets.channels.size() > 1;
  layout_.clear();
  if (are_shared_) {
    lay_out_shared();
    join_shared(first_draw);
    return;
  }
  for (std::size_t channel = 0; channel < targets.channels.size(); ++channel)
    layout_.push_back({{channel, {.shift = kCountBits, .bits = 64 - kCountBits, .is_signed = true}}});
}

void RowWords::assign_by_slot(const std::uint8_t* slots, const std::int32_t* target_of_slot) {
  slots_ = slots;
  target_of_slot_ = target_of_slot;
}

/// The first channel comes last, since a negative sum would borrow from a field above it.
void RowWords::lay_out_shared() {
  int used = 64;
  for (std::size_t channel = targets_->channels.size(); channel-- > 0;) {
    const Targets::Digits digits = targets_->digits[channel];
    const int bits = width_of(digits) + (channel == 0 ? 1 : 0);
    if (used + bits > 64) {
      layout_.emplace_back();
      used = kSharedCountBits;
    }
    layout_.back().push_back(
        {channel, {.shift = used, .bits = bits, .is_signed = channel == 0, .low = digits.low}});
    used += bits;
  }
}

void RowWords::join_shared(std::size_t first_draw) {
  const std::size_t rows = targets_->channels[0].size();
  shared_.resize(layout_.size());
  for (std::size_t word = 0; word < layout_.size(); ++word) {
    shared_[word].resize(rows);
    // A tile at a time, which stays in the cache from one channel to the next.
    for (std::size_t first = 0; first < rows; first += kTileRows) {
      const std::span words(&shared_[word][first], std::min(kTileRows, rows - first));
      std::ranges::fill(words, 1);
      for (const auto& [channel, place] : layout_[word])
        dense_loops().insert_field(&targets_->channels[channel][first], place,
                                   static_cast<std::uint32_t>(first_draw + first), words);
      if (targets_->weights != nullptr) dense_loops().multiply_words(targets_->weights + first, words);
    }
  }
}

}  // namespace wearcast::trees
