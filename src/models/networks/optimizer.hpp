#pragma once

#include <vector>

#include "networks/settings.hpp"

namespace wearcast::networks {

/// The gradient and the loss of one batch. Its groups are added as integers, so it does not matter which rank
/// has which.
class BatchSums {
 public:
  /// Batches have up to `most_examples`. With no `weights`, only the loss is summed.
  BatchSums(std::size_t weights, std::size_t most_examples);

  /// Adds a group's share of the batch's mean gradient, which it clears, and the sum of its losses.
  void add_group(std::span<float> gradient, double loss);
  /// Collective. Follows this rank's groups.
  void reduce(const Communicator& comm);
  void clear() { std::ranges::fill(words_, 0); }

  /// A group's loss counts as huge if it is not finite.
  double loss() const;
  double gradient_norm() const;
  const std::byte* gradient() const { return reinterpret_cast<const std::byte*>(words_.data() + kCounters); }
  /// What the sums of `gradient` exceed their true values by.
  std::uint32_t offset() const { return static_cast<std::uint32_t>(words_[1]) * group_offset_; }

  /// What 1 stands for in those sums. A group's mean gradient is cut off at about 4, which is past any that
  /// clipping would leave.
  static constexpr float kGradientUnit = 0x1p-27F;

 private:
  static constexpr std::size_t kCounters = 2;

  std::size_t weights_;
  /// Keeps each term from being negative, so that two sums of 32 bits can share a word without a carry.
  std::uint32_t group_offset_;
  /// The loss, the number of groups, and then the gradient.
  Buffer<std::int64_t> words_;
};

/// AdamW (Loshchilov and Hutter 2019), with gradient clipping and a running average of the weights.
struct Optimizer {
  Optimizer() = default;
  explicit Optimizer(std::vector<float> initial)
      : weights(std::move(initial)),
        first_moments(weights.size()),
        second_moments(weights.size()),
        averages(weights) {}

  /// The learning rate rises over the first updates, and then falls to 0 at the last of `most_updates`.
  void update(const BatchSums& sums, const NetworkSettings& settings, std::int64_t most_updates);

  std::vector<float> weights;
  std::vector<float> first_moments;
  std::vector<float> second_moments;
  /// The model takes these, which are less noisy than the latest weights.
  std::vector<float> averages;
  std::int64_t updates = 0;
  /// The moments' decays to the power of `updates`.
  double first_bias = 1;
  double second_bias = 1;
};

}  // namespace wearcast::networks
