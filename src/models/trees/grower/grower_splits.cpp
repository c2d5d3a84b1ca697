// How the ranks share the search for a batch of nodes' splits.
#include <algorithm>
#include <cstring>
#include <numeric>

#include "trees/grower/grower.hpp"

namespace wearcast::trees {

FeatureRange Grower::searched_by(int rank) const {
  const std::size_t searchers = std::min(static_cast<std::size_t>(comm_.size()), bins_.size());
  const auto start = [&](int which) {
    return bins_.size() * std::min(static_cast<std::size_t>(which), searchers) / searchers;
  };
  return {start(rank), start(rank + 1) - start(rank)};
}

void Grower::choose_splits(std::span<const OpenNode> batch) {
  if (batch.empty()) return;
  // Searching this many features takes about as long as telling the other ranks the result.
  constexpr std::size_t kWorthSharing = 128;
  const bool shares =
      comm_.size() > 1 && (copy_ || batch.size() * settings_.features_per_node >= kWorthSharing);
  const FeatureRange searched = shares ? searched_by(comm_.rank()) : FeatureRange{0, bins_.size()};
  SplitSearch search(*criterion_, *targets_, settings_, tree_);
  std::vector<SplitChoice> choices;
  std::vector<RowTotals> left_totals(batch.size());
  for (const OpenNode& open : batch) {
    const SplitChoice& choice = choices.emplace_back(best_split(open, searched, search));
    if (choice.gain > 0)
      left_totals[choices.size() - 1] = open.histogram.left_total(choice.position, choice.split);
  }
  if (shares) agree_on_splits(choices, left_totals);

  for (std::size_t i = 0; i < batch.size(); ++i) {
    GrownNode& node = nodes_[batch[i].node];
    const double per_row = choices[i].gain * criterion_->gain_unit() / criterion_->weight(node.total);
    if (choices[i].gain == 0 || !(per_row >= settings_.least_gain)) continue;
    node.choice = choices[i];
    node.left = nodes_.size();
    GrownNode right{.total = node.total - left_totals[i], .path = 2 * node.path + 1};
    nodes_.push_back({.total = std::move(left_totals[i]), .path = right.path - 1});
    nodes_.push_back(std::move(right));
    if (!settings_.rules.directions.empty()) bound_children(batch[i].node);
  }
}

double Grower::output_of_node(const GrownNode& node) const {
  const double best = criterion_->output(node.total, 0);
  return settings_.rules.any() ? settings_.rules.output(best, criterion_->weight(node.total), node.bounds)
                               : best;
}

void Grower::bound_children(std::size_t parent) {
  const GrownNode& node = nodes_[parent];
  GrownNode& left = nodes_[node.left];
  GrownNode& right = nodes_[node.left + 1];
  left.bounds = right.bounds = node.bounds;
  const int direction = settings_.rules.direction(node.choice.split.feature);
  if (direction == 0) return;
  const double middle = std::midpoint(output_of_node(left), output_of_node(right));
  (direction > 0 ? left : right).bounds.most = (direction > 0 ? right : left).bounds.least = middle;
}

SplitChoice Grower::best_split(const OpenNode& open, FeatureRange searched, SplitSearch& search) {
  const auto search_among = [&](std::size_t first, std::size_t end) {
    candidates_.clear();
    for (std::size_t turn = first; turn < end; ++turn) {
      const std::size_t feature = open.features.empty() ? turn : open.features[turn];
      if (!searched.contains(feature)) continue;
      const std::size_t position = own_features_ ? turn : feature - row_major_.features().first;
      candidates_.push_back({static_cast<std::uint32_t>(feature), position, turn, &bins_[feature]});
    }
    const GrownNode& node = nodes_[open.node];
    return search.best_of({open.histogram, node.total, node.path, node.bounds}, candidates_);
  };
  if (open.features.empty()) return search_among(searched.first, searched.first + searched.count);
  SplitChoice best = search_among(0, settings_.features_per_node);
  // If none of its own features can split the node, it goes on to the others that it has a histogram of.
  for (std::size_t turn = settings_.features_per_node; turn < open.features.size() && best.gain == 0; ++turn)
    best = search_among(turn, turn + 1);
  return best;
}

/// Replaces this rank's choices by the best of all ranks.
void Grower::agree_on_splits(std::span<SplitChoice> choices, std::span<RowTotals> left_totals) const {
  // An offer is a choice, and then the rows and the sums of its left side.
  static_assert(std::is_trivially_copyable_v<SplitChoice> && sizeof(SplitChoice) % sizeof(std::int64_t) == 0);
  constexpr std::size_t kChoiceWords = sizeof(SplitChoice) / sizeof(std::int64_t);
  const std::size_t offer_words = kChoiceWords + 1 + targets_->channels.size();
  const std::size_t searchers = std::min(static_cast<std::size_t>(comm_.size()), bins_.size());
  std::vector<std::int64_t> offers(searchers * choices.size() * offer_words);
  const auto offer_of = [&](std::size_t rank, std::size_t i) {
    return std::span(offers).subspan((rank * choices.size() + i) * offer_words, offer_words);
  };
  for (std::size_t i = 0; i < choices.size(); ++i) {
    if (choices[i].gain == 0) continue;
    const std::span offer = offer_of(static_cast<std::size_t>(comm_.rank()), i);
    std::memcpy(offer.data(), &choices[i], sizeof(SplitChoice));
    offer[kChoiceWords] = left_totals[i].rows;
    std::ranges::copy(left_totals[i].sums, &offer[kChoiceWords + 1]);
  }
  // Each word is set by one rank alone. A sum crosses the network once for each node, and not for each rank.
  comm_.sum(offers);

  const auto is_better = [&](const SplitChoice& one, const SplitChoice& other) {
    if (one.gain == 0 || other.gain == 0) return one.gain > 0;
    // Beyond the node's own features, the first one that can split it wins.
    return std::max(one.turn, other.turn) < settings_.features_per_node ? one.beats(other)
                                                                        : one.turn < other.turn;
  };
  for (std::size_t rank = 0; rank < searchers; ++rank) {
    for (std::size_t i = 0; i < choices.size(); ++i) {
      const std::span offer = offer_of(rank, i);
      SplitChoice offered;
      std::memcpy(static_cast<void*>(&offered), offer.data(), sizeof offered);
      if (!is_better(offered, choices[i])) continue;
      choices[i] = offered;
      left_totals[i] = {offer[kChoiceWords], {&offer[kChoiceWords + 1], offer.data() + offer_words}};
    }
  }
}

}  // namespace wearcast::trees
