// What the grower does with a finished tree: it gives each row its leaf's output.
#include <algorithm>
#include <cstdlib>
#include <utility>

#include "trees/grower/dense_loops.hpp"
#include "trees/grower/grower.hpp"

namespace wearcast::trees {

template <class T, class Add, class Output>
void Grower::add_to_rows(std::span<T> totals, Add add_by_slot, Output output_of) const {
  std::array<T, RowsInPlace::kSlots> output_of_slot{};
  for (const GrownNode& node : nodes_) {
    if (!node.is_leaf()) continue;
    if (in_records_) {
      records_.add(node.records, output_of(node), own_rows_, totals.data());
    } else {
      output_of_slot[node.slot] = output_of(node);
    }
  }
  if (!in_records_)
    add_by_slot(output_of_slot.data(), in_place_.slots().data() + own_rows_.first, totals.size(),
                totals.data());
}

void Grower::add_outputs(std::span<double> totals) const {
  add_to_rows(totals, dense_loops().add_doubles, [](const GrownNode& leaf) { return leaf.output; });
}

void Grower::find_leaves(Buffer<std::int32_t>& leaves) const {
  leaves.assign(own_rows_.count, 0);
  add_to_rows(std::span(leaves), dense_loops().add_integers,
              [&](const GrownNode& leaf) { return static_cast<std::int32_t>(&leaf - nodes_.data()); });
}

/// The histograms had rounded integers, which are good enough to choose splits.
void Grower::sum_leaves_exactly(const Targets& targets) {
  find_leaves(leaves_);
  // Neighbouring rows often share a leaf, and would wait for each other at one sum.
  constexpr std::size_t kParts = 4;
  const std::size_t channels = targets.channels.size();
  std::vector<std::int64_t> parts(kParts * nodes_.size());
  std::vector<std::int64_t> sums(channels * nodes_.size());
  for (std::size_t channel = 0; channel < channels; ++channel) {
    const auto add_up = [&, integers = targets.channels[channel].data(),
                         leaves = leaves_.data()](auto weight_of) {
      for (std::size_t row = 0, rows = leaves_.size(); row < rows; ++row)
        parts[kParts * static_cast<std::size_t>(leaves[row]) + row % kParts] +=
            weight_of(row) * integers[row];
    };
    if (targets.weights == nullptr) {
      add_up([](std::size_t /*row*/) { return std::int64_t{1}; });
    } else {
      add_up([weights = targets.weights](std::size_t row) { return std::int64_t{weights[row]}; });
    }
    for (std::size_t i = 0; i < parts.size(); ++i)
      sums[i / kParts * channels + channel] += std::exchange(parts[i], 0);
  }
  comm_.sum(sums);
  for (std::size_t node = 0; node < nodes_.size(); ++node) {
    if (nodes_[node].is_leaf())
      std::copy_n(&sums[node * channels], channels, nodes_[node].total.sums.begin());
  }
}

bool Grower::add_to_targets(Targets& targets, double unit) {
  const std::span integers(targets.channels[0]);
  add_to_rows(integers, dense_loops().add_integers,
              [=](const GrownNode& leaf) { return static_cast<std::int32_t>(leaf.output / unit); });
  if (comm_.max(dense_loops().largest_magnitude(integers)) >= 1 << Targets::kBits) return false;
  derive_next_root(unit);
  return true;
}

/// A node's histogram gains its counts times the output of its larger leaf. Only the rows of smaller leaves,
/// which are fewer than half, need be visited for the difference.
void Grower::derive_next_root(double unit) {
  const auto frontier_rows = static_cast<std::int64_t>(frontier_.size() * limits_.rows_per_frontier_node);
  if (!keeps_frontier() || frontier_.empty() || total_rows_ < frontier_rows * adders_.size()) return;
  // An output has one bit more than a target, so with more rows the shifts could overflow.
  if (total_rows_ >= std::int64_t{1} << (62 - Targets::kBits)) return;
  const auto output_of = [&](std::size_t node) {
    return static_cast<std::int32_t>(nodes_[node].output / unit);
  };

  std::array<std::int32_t, RowsInPlace::kSlots> difference_of_slot{};
  std::vector<std::int32_t> usual_outputs;
  for (const OpenNode& open : frontier_) {
    if (nodes_[open.node].is_leaf()) {
      usual_outputs.push_back(output_of(open.node));
      continue;
    }
    const std::size_t smaller = smaller_child(open.node);
    const std::size_t larger = 2 * nodes_[open.node].left + 1 - smaller;
    const std::int64_t difference =
        std::int64_t{output_of(smaller)} - usual_outputs.emplace_back(output_of(larger));
    if (std::abs(difference) > 1 << Targets::kBits) return;
    difference_of_slot[nodes_[smaller].slot] = static_cast<std::int32_t>(difference);
  }

  Histogram root{
      .channels = 1, .features = row_major_.features().count, .packed = total_rows_ <= kMostPackedRows};
  next_root_.assign(root.size(), 0);
  root.words = next_root_.data();
  row_words_.assign_by_slot(in_place_.slots().data(), difference_of_slot.data());
  in_place_.fill_with_passed(root);
  // The counts come from the frontier, which has those of all ranks.
  adders_.sum(std::span(next_root_).first(root.channel_size()));
  for (std::size_t i = 0; i < frontier_.size(); ++i)
    root.add_shifted(frontier_[i].histogram, usual_outputs[i]);
}

}  // namespace wearcast::trees
