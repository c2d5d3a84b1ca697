#pragma once

#include <mpi.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "network_sum.hpp"
#include "shared_memory.hpp"

namespace wearcast {

/// An all-reduce of integers that adds within each node first, in shared memory. A node's link then carries
/// each value once, however many ranks the node has.
class NodeSum {
 public:
  /// Collective. Longer arrays are summed `piece_size` values at a time. Ranks that give different
  /// values of `pretended_node` are treated as if they were on different nodes.
  NodeSum(MPI_Comm comm, std::size_t piece_size, int pretended_node);
  NodeSum(const NodeSum&) = delete;
  NodeSum& operator=(const NodeSum&) = delete;
  ~NodeSum();

  /// The same on all ranks. False if a rank got no shared memory, or if no two ranks share a node.
  bool is_usable() const { return is_usable_; }
  /// Collective.
  void sum(std::span<std::int64_t> values);

 private:
  void sum_piece(std::span<std::int64_t> values);
  /// Each of the node's ranks has an area for its values, and one more holds the totals.
  std::int64_t* area(int index) const;
  void wait_for_node() const;

  std::size_t piece_size_;
  MPI_Comm node_ = MPI_COMM_NULL;
  int node_rank_ = 0;
  int node_size_ = 1;
  /// The ranks of the smallest node. So many of each node take a slice of its totals to the other nodes.
  int senders_ = 1;
  /// For a sender, those of all nodes that have its slice.
  MPI_Comm same_slice_ = MPI_COMM_NULL;
  std::optional<NetworkSum> network_;
  std::unique_ptr<SharedMemory> memory_;
  bool is_usable_ = false;
};

}  // namespace wearcast
