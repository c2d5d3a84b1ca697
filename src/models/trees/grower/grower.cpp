#include "trees/grower/grower.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace wearcast::trees {

bool RowCopy::fits_every_rank() const {
  constexpr double kSmallBytes = 64 << 20;
  return ranks > 1 && rows < 0x1p31 && bytes() <= std::max(kSmallBytes, 8 * rows * features / ranks);
}

bool RowCopy::pays_by_feature(double depth, const GrowerLimits& limits) const {
  const double break_even = std::exp2(depth - 1) * features * static_cast<double>(limits.rows_per_histogram);
  return features >= 4 * ranks && rows < break_even && fits_every_rank();
}

bool RowCopy::pays_by_tree(double depth, double trees) const {
  // With many rows for each node, histograms are a small part of the work, and a rank's own rows fit its
  // caches better.
  constexpr double kRowsPerNode = 1000;
  return trees >= ranks && rows < kRowsPerNode * std::exp2(depth) && fits_every_rank();
}

Grower::Grower(Communicator comm, const BinnedRows& rows, std::span<const FeatureBins> bins,
               GrowthSettings settings, bool follow_rows, GrowerLimits limits)
    : comm_(std::move(comm)),
      bins_(bins),
      settings_(std::move(settings)),
      follow_rows_(follow_rows),
      limits_(limits),
      own_features_(bins.size() > kFewFeatures && 3 * (settings_.features_per_node - 1) < bins.size()),
      total_rows_(comm_.sum(static_cast<std::int64_t>(rows.rows()))),
      copy_(copies_rows() ? std::make_optional<BinnedRows>(comm_, rows) : std::nullopt),
      rows_(copy_ ? *copy_ : rows),
      own_rows_{0, rows.rows()},
      adders_(copy_ ? Communicator::self() : comm_),
      row_major_(rows_, copy_ ? searched_by(comm_.rank()) : FeatureRange{0, bins.size()}),
      filler_({row_major_, row_words_}),
      in_place_(rows_, filler_),
      records_({row_major_, row_words_}, follow_rows),
      words_(settings_.max_depth + 1) {
  const std::vector<std::size_t> counts = comm_.all_gather(rows.rows());
  (copy_ ? own_rows_.first : first_row_) = std::reduce(counts.begin(), counts.begin() + comm_.rank());
}

bool Grower::copies_rows() const {
  const RowCopy copy{static_cast<double>(comm_.size()), static_cast<double>(total_rows_),
                     static_cast<double>(bins_.size()), static_cast<double>(settings_.channels)};
  return !own_features_ && copy.pays_by_feature(static_cast<double>(settings_.max_depth), limits_);
}

std::vector<GrownNode>& Grower::grow(const Targets& targets, const Criterion& criterion, std::size_t tree) {
  targets_ = copy_ ? &copied_targets_.gather(comm_, targets, own_rows_.count) : &targets;
  criterion_ = &criterion;
  tree_ = tree;
  row_words_.assign(*targets_, first_row_ + tree);
  grow_from(open_root(), 0);
  if (std::ranges::any_of(targets.digits, [](Targets::Digits digits) { return digits.low > 0; }))
    sum_leaves_exactly(targets);
  for (GrownNode& node : nodes_) {
    if (node.is_leaf()) node.output = output_of_node(node);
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
  } else if (starts_in_records()) {
    switch_to_records(0);
    records_.fill(nodes_[0].records, filled_features(root[0]), root[0].histogram, filler_);
  } else {
    in_place_.fill_with_all(targets_->weights, root[0].histogram);
  }
  if (next_root_.empty()) adders_.sum(words_[0]);
  next_root_.clear();
  nodes_[0].total = root[0].histogram.left_total(0, BinSplit::up_to(0, kMissingBin - 1, true));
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
    switch_to_records(depth);
  }
  // Neighbouring nodes often have their rows on the same rank, so each part takes nodes from all over the
  // batch.
  const std::size_t batch_bytes = limits_.batch_bytes * (adders_.size() > 1 ? 8 : 1);
  const std::size_t parts = std::min(batch.size(), batch.size() * histogram_bytes() / batch_bytes + 1);
  for (std::size_t part = 0; part < parts; ++part) {
    std::vector<OpenNode> parents;
    for (std::size_t i = part; i < batch.size(); i += parts) parents.push_back(std::move(batch[i]));
    grow_from(descend_in_records(parents, depth), depth + 1);
  }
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
  in_place_.route(routes, targets_->weights, histograms);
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
      records_.fill(nodes_[child->node].records, filled_features(*child), child->histogram, filler_);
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
  adders_.sum(words_[depth]);
  if (own_features_) return filled;
  std::vector<OpenNode> children;
  auto parent = parents.begin();
  for (OpenNode& child : filled) {
    while (nodes_[parent->node].path != nodes_[child.node].path / 2) ++parent;
    const std::size_t left = nodes_[parent->node].left;
    OpenNode& sibling = children.emplace_back(open(child.node == left ? left + 1 : left));
    sibling.histogram = parent->histogram;
    sibling.histogram.subtract(child.histogram);
    if (!needs_histogram(sibling.node, depth)) children.pop_back();
    if (needs_histogram(child.node, depth)) children.push_back(std::move(child));
  }
  return children;
}

void Grower::switch_to_records(std::size_t depth) {
  in_records_ = true;
  const std::vector<RowRange> ranges =
      records_.copy_rows(in_place_.slots(), std::size_t{1} << depth, targets_->weights);
  for (GrownNode& node : nodes_) node.records = ranges[node.slot];
}

Grower::OpenNode Grower::open(std::size_t node) const {
  std::vector<std::uint32_t> features;
  if (settings_.features_per_node < bins_.size())
    features = feature_order(settings_, bins_.size(), tree_, nodes_[node].path, own_features_);
  const Histogram histogram{.channels = targets_->channels.size(),
                            .features = own_features_ ? features.size() : row_major_.features().count,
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

std::span<const std::uint32_t> Grower::filled_features(const OpenNode& open) const {
  return own_features_ ? open.features : std::span<const std::uint32_t>();
}

bool Grower::starts_in_records() const {
  // Rows that were not drawn are then never visited again, and no output has to find its way back to a row.
  return own_features_ || (!follow_rows_ && targets_->weights != nullptr &&
                           settings_.max_depth > limits_.depth && !copy_ && records_.holds_rows());
}

bool Grower::stays_in_place(std::size_t parents, std::size_t depth) const {
  const std::size_t slots = std::size_t{1} << depth;
  if (depth + 1 == settings_.max_depth) return slots <= Routes::kMostSlots;
  // Copying the rows does not pay for the last level or two.
  const bool ends_soon = settings_.max_depth <= limits_.depth;
  return (slots <= limits_.slots || ends_soon) && parents * histogram_bytes() <= limits_.level_bytes;
}

bool Grower::can_split(std::size_t node, std::size_t depth) const {
  return depth < settings_.max_depth && nodes_[node].total.rows >= 2 * settings_.fewest_leaf_rows &&
         !criterion_->is_pure(nodes_[node].total);
}

bool Grower::needs_histogram(std::size_t node, std::size_t depth) const {
  return can_split(node, depth) || (depth < settings_.max_depth && keeps_frontier());
}

bool Grower::keeps_frontier() const {
  return follow_rows_ && !in_records_ && targets_->weights == nullptr && targets_->channels.size() == 1 &&
         total_rows_ >= 8 * static_cast<std::int64_t>(limits_.rows_per_frontier_node) * adders_.size();
}

std::size_t Grower::smaller_child(std::size_t parent) const {
  const std::size_t left = nodes_[parent].left;
  return nodes_[left].total.rows <= nodes_[left + 1].total.rows ? left : left + 1;
}

std::size_t Grower::histogram_bytes() const {
  // The same on all ranks, which must take the same batches.
  const std::size_t filled = copy_ ? searched_by(0).count : bins_.size();
  const std::size_t features = own_features_ ? 2 * settings_.features_per_node : filled;
  return targets_->channels.size() * features * kBinStride * sizeof(std::int64_t);
}

}  // namespace wearcast::trees
