#include "trees/grower/grower.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace wearcast::trees {

Grower::Grower(Communicator comm, const BinnedRows& rows, std::span<const FeatureBins> bins,
               GrowthSettings settings, bool follow_rows, GrowerLimits limits)
    : comm_(std::move(comm)),
      rows_(rows),
      bins_(bins),
      settings_(settings),
      follow_rows_(follow_rows),
      limits_(limits),
      own_features_(bins.size() > kFewFeatures && 3 * (settings.features_per_node - 1) < bins.size()),
      total_rows_(comm_.sum(static_cast<std::int64_t>(rows.rows()))),
      in_place_(rows),
      records_(rows, follow_rows),
      words_(settings.max_depth + 1) {}

std::vector<GrownNode>& Grower::grow(const Targets& targets, const Criterion& criterion, std::size_t tree) {
  targets_ = &targets;
  criterion_ = &criterion;
  tree_ = tree;
  grow_from(open_root(), 0);
  for (GrownNode& node : nodes_) {
    if (node.is_leaf()) node.output = criterion.output(node.total, 0);
  }
  return nodes_;
}

std::vector<Grower::OpenNode> Grower::open_root() {
  const std::int64_t most_rows = total_rows_ * (targets_->weights == nullptr ? 1 : Targets::kMostWeight);
  nodes_.assign(1, {.total = {.rows = most_rows}});
  in_place_.reset();
  in_records_ = false;
  frontier_.clear();
  std::vector<OpenNode> root{open(0)};
  allocate(root, 0);
  if (!next_root_.empty()) {
    std::ranges::copy(next_root_, words_[0].begin());
  } else if (own_features_) {
    switch_to_records();
    records_.fill(nodes_[0].records, root[0].features, root[0].histogram);
  } else {
    in_place_.fill(*targets_, root[0].histogram);
  }
  if (next_root_.empty()) comm_.sum(words_[0]);
  next_root_.clear();
  nodes_[0].total = root[0].histogram.total(0, ~CategorySet());
  if (!can_split(0, 0)) root.clear();
  return root;
}

void Grower::grow_from(std::vector<OpenNode> batch, std::size_t depth) {
  choose_splits(batch);
  for (const OpenNode& open : batch) {
    if (keeps_frontier() && (nodes_[open.node].is_leaf() || depth + 1 == settings_.max_depth))
      frontier_.push_back(open);
  }
  std::erase_if(batch, [&](const OpenNode& open) { return nodes_[open.node].is_leaf(); });
  if (batch.empty() || (depth + 1 == settings_.max_depth && !follow_rows_)) return;

  if (!in_records_) {
    if (stays_in_place(batch.size(), depth)) {
      grow_from(descend_in_place(batch, depth), depth + 1);
      return;
    }
    switch_to_records();
  }
  // Neighbouring nodes often have their rows on the same rank, so each part takes nodes from all over the
  // batch.
  const std::size_t parts =
      std::min(batch.size(), batch.size() * histogram_bytes() / limits_.batch_bytes + 1);
  for (std::size_t part = 0; part < parts; ++part) {
    std::vector<OpenNode> parents;
    for (std::size_t i = part; i < batch.size(); i += parts) parents.push_back(std::move(batch[i]));
    grow_from(descend_in_records(parents, depth), depth + 1);
  }
}

void Grower::choose_splits(std::span<const OpenNode> batch) {
  // Searching this many features takes about as long as telling the other ranks the result.
  constexpr std::size_t kWorthSharing = 64;
  const bool shared = batch.size() > 1 && batch.size() * settings_.features_per_node >= kWorthSharing;
  const auto start = [&](int rank) {
    return batch.size() * static_cast<std::size_t>(rank) / static_cast<std::size_t>(comm_.size());
  };
  SplitSearch search(*criterion_, settings_.fewest_leaf_rows);
  std::vector<SplitChoice> choices(batch.size());
  std::ranges::fill(std::as_writable_bytes(std::span(choices)), std::byte{});
  for (std::size_t i = shared ? start(comm_.rank()) : 0;
       i < (shared ? start(comm_.rank() + 1) : batch.size()); ++i) {
    choices[i] = best_split(batch[i], search);
  }
  if (shared) comm_.merge(std::span(choices));

  for (std::size_t i = 0; i < batch.size(); ++i) {
    if (choices[i].gain == 0) continue;
    GrownNode& node = nodes_[batch[i].node];
    node.choice = choices[i];
    node.left = nodes_.size();
    GrownNode left{.total = batch[i].histogram.total(node.choice.position, node.choice.split.left),
                   .path = 2 * node.path};
    GrownNode right{.total = node.total - left.total, .path = 2 * node.path + 1};
    nodes_.push_back(std::move(left));
    nodes_.push_back(std::move(right));
  }
}

SplitChoice Grower::best_split(const OpenNode& open, SplitSearch& search) const {
  const RowTotals& total = nodes_[open.node].total;
  SplitChoice best;
  // If none of its own features can split the node, it goes on to the others that it has a histogram of.
  for (std::size_t i = 0; i < open.features.size() && (i < settings_.features_per_node || best.gain == 0);
       ++i) {
    const std::uint32_t feature = open.features[i];
    search.improve(open.histogram, total, {feature, own_features_ ? i : feature, bins_[feature]}, best);
  }
  const double per_row = best.gain * criterion_->gain_unit() / criterion_->weight(total);
  return per_row >= settings_.least_gain ? best : SplitChoice{};
}

std::vector<Grower::OpenNode> Grower::descend_in_place(std::span<const OpenNode> parents, std::size_t depth) {
  Routes routes(std::size_t{1} << depth);
  std::vector<OpenNode> filled = children_to_fill(parents, depth + 1);
  // Leaves from earlier levels move along with their rows.
  for (GrownNode& node : nodes_) {
    if (node.is_leaf()) node.slot *= 2;
  }
  for (const OpenNode& open : parents) {
    const GrownNode& parent = nodes_[open.node];
    const std::size_t smaller = smaller_child(open.node);
    routes.set(parent.slot, parent.choice.split, smaller == parent.left);
    for (const std::size_t child : {parent.left, parent.left + 1})
      nodes_[child].slot = 2 * parent.slot + (child == smaller ? 1 : 0);
  }
  std::vector<Histogram> histograms(routes.slots);
  for (const OpenNode& child : filled) histograms[nodes_[child.node].slot / 2] = child.histogram;
  in_place_.route(routes, *targets_, histograms);
  return with_siblings(parents, std::move(filled), depth + 1);
}

std::vector<Grower::OpenNode> Grower::descend_in_records(std::span<const OpenNode> parents,
                                                         std::size_t depth) {
  std::vector<OpenNode> filled = children_to_fill(parents, depth + 1);
  auto child = filled.begin();
  for (const OpenNode& open : parents) {
    const GrownNode& parent = nodes_[open.node];
    std::tie(nodes_[parent.left].records, nodes_[parent.left + 1].records) =
        records_.split(parent.records, parent.choice.split);
    for (; child != filled.end() && nodes_[child->node].path / 2 == parent.path; ++child) {
      const auto features = own_features_ ? std::span(child->features) : std::span<std::uint32_t>();
      records_.fill(nodes_[child->node].records, features, child->histogram);
    }
  }
  return with_siblings(parents, std::move(filled), depth + 1);
}

/// The children whose histograms must come from their rows, with room for them.
std::vector<Grower::OpenNode> Grower::children_to_fill(std::span<const OpenNode> parents, std::size_t depth) {
  std::vector<OpenNode> children;
  for (const OpenNode& parent : parents) {
    const std::size_t left = nodes_[parent.node].left;
    if (own_features_) {
      if (can_split(left, depth)) children.push_back(open(left));
      if (can_split(left + 1, depth)) children.push_back(open(left + 1));
    } else if (needs_histogram(left, depth) || needs_histogram(left + 1, depth)) {
      children.push_back(open(smaller_child(parent.node)));
    }
  }
  allocate(children, depth);
  return children;
}

/// Adds up the ranks' histograms, derives the siblings', and returns the nodes that may be split.
std::vector<Grower::OpenNode> Grower::with_siblings(std::span<const OpenNode> parents,
                                                    std::vector<OpenNode> filled, std::size_t depth) {
  comm_.sum(words_[depth]);
  if (own_features_) return filled;
  std::vector<OpenNode> children;
  auto parent = parents.begin();
  for (OpenNode& child : filled) {
    while (nodes_[parent->node].path != nodes_[child.node].path / 2) ++parent;
    const std::size_t left = nodes_[parent->node].left;
    OpenNode& sibling = children.emplace_back(open(child.node == left ? left + 1 : left));
    sibling.histogram = parent->histogram;
    sibling.histogram.subtract(child.histogram);
    if (needs_histogram(child.node, depth)) children.push_back(std::move(child));
  }
  return children;
}

void Grower::switch_to_records() {
  in_records_ = true;
  const std::vector<RowRange> ranges = records_.copy_rows(in_place_.slots(), *targets_);
  for (GrownNode& node : nodes_) node.records = ranges[node.slot];
}

Grower::OpenNode Grower::open(std::size_t node) const {
  std::vector<std::uint32_t> features = feature_order(settings_, bins_.size(), tree_, nodes_[node].path);
  if (own_features_) features.resize(settings_.features_per_node);
  const Histogram histogram{.channels = targets_->channels.size(),
                            .features = features.size(),
                            .packed = nodes_[node].total.rows <= kMostPackedRows};
  return {node, histogram, std::move(features)};
}

void Grower::allocate(std::span<OpenNode> nodes, std::size_t depth) {
  std::size_t size = 0;
  for (const OpenNode& open : nodes) size += open.histogram.size();
  words_[depth].assign(size, 0);
  std::int64_t* next = words_[depth].data();
  for (OpenNode& open : nodes) open.histogram.words = std::exchange(next, next + open.histogram.size());
}

bool Grower::stays_in_place(std::size_t parents, std::size_t depth) const {
  const std::size_t slots = std::size_t{1} << depth;
  if (depth + 1 == settings_.max_depth) return slots <= Routes::kMostSlots;
  // Copying the rows does not pay for the last level or two.
  const bool ends_soon = settings_.max_depth <= limits_.depth;
  return (slots <= limits_.slots || ends_soon) && parents * histogram_bytes() <= limits_.level_bytes;
}

bool Grower::can_split(std::size_t node, std::size_t depth) const {
  return depth < settings_.max_depth && nodes_[node].total.rows >= 2 * settings_.fewest_leaf_rows;
}

bool Grower::needs_histogram(std::size_t node, std::size_t depth) const {
  return can_split(node, depth) || (depth < settings_.max_depth && keeps_frontier());
}

bool Grower::keeps_frontier() const {
  return follow_rows_ && !in_records_ && targets_->weights == nullptr && targets_->channels.size() == 1 &&
         total_rows_ > kMostPackedRows;
}

std::size_t Grower::smaller_child(std::size_t parent) const {
  const std::size_t left = nodes_[parent].left;
  return nodes_[left].total.rows <= nodes_[left + 1].total.rows ? left : left + 1;
}

std::size_t Grower::histogram_bytes() const {
  const std::size_t features = own_features_ ? 2 * settings_.features_per_node : bins_.size();
  return targets_->channels.size() * features * kBinStride * sizeof(std::int64_t);
}

}  // namespace wearcast::trees
