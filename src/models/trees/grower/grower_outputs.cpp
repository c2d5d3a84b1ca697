// What the grower does with a finished tree: it gives each row its leaf's output.
#include <algorithm>
#include <cstdlib>

#include "trees/grower/dense_loops.hpp"
#include "trees/grower/grower.hpp"

namespace wearcast::trees {

template <class T, class Add, class Output>
void Grower::add_to_rows(std::span<T> totals, Add add_by_slot, Output output_of) const {
  std::array<T, RowsInPlace::kSlots> output_of_slot{};
  for (const GrownNode& node : nodes_) {
    if (!node.is_leaf()) continue;
    if (in_records_) {
      records_.add(node.records, output_of(node), totals);
    } else {
      output_of_slot[node.slot] = output_of(node);
    }
  }
  if (!in_records_)
    add_by_slot(output_of_slot.data(), in_place_.slots().data(), totals.size(), totals.data());
}

void Grower::add_outputs(std::span<double> totals) const {
  add_to_rows(totals, dense_loops().add_doubles, [](const GrownNode& leaf) { return leaf.output; });
}

void Grower::find_leaves(Buffer<std::int32_t>& leaves) const {
  leaves.assign(rows_.rows(), 0);
  add_to_rows(std::span(leaves), dense_loops().add_integers,
              [&](const GrownNode& leaf) { return static_cast<std::int32_t>(&leaf - nodes_.data()); });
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
  if (!keeps_frontier() || frontier_.empty() || total_rows_ < frontier_rows * comm_.size()) return;
  // An output has one bit more than a target, so with more rows the shifts could overflow.
  if (total_rows_ >= std::int64_t{1} << (62 - Targets::kBits)) return;
  const auto output_of = [&](std::size_t node) {
    return static_cast<std::int64_t>(nodes_[node].output / unit);
  };

  std::array<std::int32_t, RowsInPlace::kSlots> difference_of_slot{};
  std::vector<std::int64_t> usual_outputs;
  for (const OpenNode& open : frontier_) {
    if (nodes_[open.node].is_leaf()) {
      usual_outputs.push_back(output_of(open.node));
      continue;
    }
    const std::size_t smaller = smaller_child(open.node);
    const std::size_t larger = 2 * nodes_[open.node].left + 1 - smaller;
    const std::int64_t difference = output_of(smaller) - usual_outputs.emplace_back(output_of(larger));
    if (std::abs(difference) > 1 << Targets::kBits) return;
    difference_of_slot[nodes_[smaller].slot] = static_cast<std::int32_t>(difference);
  }

  Histogram root{.channels = 1, .features = bins_.size(), .packed = false};
  next_root_.assign(root.size(), 0);
  root.words = next_root_.data();
  in_place_.fill(*targets_, root, difference_of_slot.data());
  // The counts come from the frontier, which has those of all ranks.
  comm_.sum(std::span(next_root_).first(root.packed_size()));
  std::ranges::fill(std::span(next_root_).subspan(root.packed_size()), 0);
  for (std::size_t i = 0; i < frontier_.size(); ++i)
    root.add_shifted(frontier_[i].histogram, usual_outputs[i]);
}

}  // namespace wearcast::trees
