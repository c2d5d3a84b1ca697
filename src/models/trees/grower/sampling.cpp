#include "trees/grower/sampling.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "wearcast/core/portable_math.hpp"

namespace wearcast::trees {

Bagging::Bagging(const std::array<double, Targets::kMostWeight>& at_most, std::uint32_t seed)
    : random_(seed, Purpose::bagging) {
  std::ranges::transform(at_most, limits_.begin(), [](double chance) {
    return static_cast<std::uint16_t>(std::clamp(std::round(chance * 65536) - 1, 0.0, 65535.0));
  });
}

Bagging Bagging::with_replacement(double rate, std::uint32_t seed) {
  std::array<double, Targets::kMostWeight> at_most{};
  double chance = portable_exp(-rate);
  double total = 0;
  for (std::size_t count = 0; count < at_most.size(); ++count) {
    at_most[count] = total += chance;
    chance *= rate / static_cast<double>(count + 1);
  }
  return {at_most, seed};
}

Bagging Bagging::without_replacement(double rate, std::uint32_t seed) {
  std::array<double, Targets::kMostWeight> at_most{};
  at_most.fill(1);
  at_most[0] = 1 - rate;
  return {at_most, seed};
}

const std::uint8_t* Bagging::draw(const Communicator& comm, const Share& share, const RowMask& mask,
                                  std::size_t tree) {
  // Never empty, since null would mean that there are no weights.
  weights_.resize((share.rows / kTileRows + 1) * kTileRows);
  std::size_t kept = 0;
  for_each_block(share.rows, [&](RowRange block) {
    const std::uint64_t first = (static_cast<std::uint64_t>(share.first_row) + block.first) / kRowsPerDraw;
    std::array<std::uint8_t, kBlockRows> weights;  // NOLINT(*-member-init): filled below
    dense_loops().draw_weights(random_, tree, first, limits_, weights.data());
    kept += keep_masked<std::uint8_t>({weights.data(), block.count}, &mask[block.first], &weights_[kept]);
  });
  std::ranges::fill(std::span(weights_).subspan(kept), 0);
  const bool any = std::ranges::any_of(weights_, [](std::uint8_t weight) { return weight != 0; });
  return comm.sum(any ? 1 : 0) > 0 ? weights_.data() : nullptr;
}

std::vector<std::uint32_t> feature_order(const GrowthSettings& settings, std::size_t features,
                                         std::size_t tree, NodePath path, bool only_own) {
  std::vector<std::uint32_t> order(features);
  std::iota(order.begin(), order.end(), 0U);
  if (settings.features_per_node == features) return order;

  const Random random(settings.seed, Purpose::feature_subset);
  std::array<std::uint32_t, 4> words{};
  for (std::size_t i = 0; i < (only_own ? settings.features_per_node : features - 1); ++i) {
    if (i % words.size() == 0) words = random.words((std::uint64_t{tree} << 32) | path, i);
    std::swap(order[i], order[i + ((std::uint64_t{words[i % words.size()]} * (features - i)) >> 32)]);
  }
  // Marking the subset and listing the marks is faster than sorting it.
  std::vector<std::uint8_t> is_own(features);
  for (std::size_t i = 0; i < settings.features_per_node; ++i) is_own[order[i]] = 1;
  for (std::size_t feature = 0, count = 0; count < settings.features_per_node; count += is_own[feature++])
    order[count] = static_cast<std::uint32_t>(feature);
  if (only_own) order.resize(settings.features_per_node);
  return order;
}

}  // namespace wearcast::trees
