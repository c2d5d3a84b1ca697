#include "node_sum.hpp"

#include <algorithm>
#include <array>
#include <atomic>

#include "group_handle.hpp"
#include "slices.hpp"

namespace wearcast {
namespace {

/// Half a megabyte stays in the cache, and takes far longer to send than the network's latency.
constexpr std::size_t kMostSharedValues = std::size_t{1} << 16;
/// For fewer values, the number of messages matters more than their bytes, and MPI's own sum sends fewer.
constexpr std::size_t kWorthShortening = 1024;

MPI_Comm ranks_of_own_node(MPI_Comm comm, int pretended_node) {
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_split(machine, pretended_node, 0, &node);
  MPI_Comm_free(&machine);
  return node;
}

void add_values(const std::int64_t* left, const std::int64_t* right, std::span<std::int64_t> totals) {
  // Unsigned, since a partial sum may overflow where the whole does not.
  for (std::size_t i = 0; i < totals.size(); ++i)
    totals[i] =
        static_cast<std::int64_t>(static_cast<std::uint64_t>(left[i]) + static_cast<std::uint64_t>(right[i]));
}

}  // namespace

NodeSum::NodeSum(MPI_Comm comm, std::size_t piece_size, int pretended_node)
    : piece_size_(std::min(piece_size, kMostSharedValues)), node_(ranks_of_own_node(comm, pretended_node)) {
  MPI_Comm_rank(node_, &node_rank_);
  MPI_Comm_size(node_, &node_size_);
  memory_ = std::make_unique<SharedMemory>(
      node_, static_cast<std::size_t>(node_size_ + 1) * piece_size_ * sizeof(std::int64_t));

  std::array least{memory_->data() != nullptr ? 1 : 0, node_size_, -node_size_};
  MPI_Allreduce(MPI_IN_PLACE, least.data(), least.size(), MPI_INT, MPI_MIN, comm);
  const auto [all_have_memory, smallest_node, minus_largest_node] = least;
  is_usable_ = all_have_memory != 0 && -minus_largest_node > 1;
  senders_ = smallest_node;

  int size = 0;
  MPI_Comm_size(comm, &size);
  if (!is_usable_) memory_.reset();
  if (!is_usable_ || node_size_ == size) return;
  MPI_Comm_split(comm, node_rank_ < senders_ ? node_rank_ : MPI_UNDEFINED, 0, &same_slice_);
  if (same_slice_ != MPI_COMM_NULL) network_.emplace(same_slice_);
}

NodeSum::~NodeSum() {
  if (!can_free_communicators()) return;
  MPI_Comm_free(&node_);
  if (same_slice_ != MPI_COMM_NULL) MPI_Comm_free(&same_slice_);
}

void NodeSum::sum(std::span<std::int64_t> values) {
  const auto pieces = static_cast<int>((values.size() + piece_size_ - 1) / piece_size_);
  for (int piece = 0; piece < pieces; ++piece) sum_piece(slice_of(values, piece, pieces));
}

/// No wait is needed at the end: the totals are next written after the following piece's first wait.
void NodeSum::sum_piece(std::span<std::int64_t> values) {
  const std::span totals(area(node_size_), values.size());
  const std::span own = slice_of(values, node_rank_, node_size_);
  const auto first = static_cast<std::size_t>(own.data() - values.data());
  std::ranges::copy(values.first(first), area(node_rank_));
  std::ranges::copy(values.subspan(first + own.size()), area(node_rank_) + first + own.size());
  wait_for_node();

  const std::span own_totals = totals.subspan(first, own.size());
  if (node_size_ == 1) std::ranges::copy(own, own_totals.begin());
  for (int step = 1; step < node_size_; ++step)
    add_values(step == 1 ? own.data() : own_totals.data(), area((node_rank_ + step) % node_size_) + first,
               own_totals);

  // On a larger node than the smallest, a sender's slice is not the one that it has added up.
  if (senders_ < node_size_) wait_for_node();
  if (network_) {
    const std::span slice = slice_of(totals, node_rank_, senders_);
    if (slice.size() >= kWorthShortening) {
      network_->sum(slice);
    } else {
      MPI_Allreduce(MPI_IN_PLACE, slice.data(), static_cast<int>(slice.size()), MPI_INT64_T, MPI_SUM,
                    same_slice_);
    }
  }
  wait_for_node();
  std::ranges::copy(totals, values.begin());
}

std::int64_t* NodeSum::area(int index) const {
  return static_cast<std::int64_t*>(memory_->data()) + static_cast<std::size_t>(index) * piece_size_;
}

void NodeSum::wait_for_node() const {
  // MPI does not promise that its barrier orders accesses to memory that it does not know of.
  std::atomic_thread_fence(std::memory_order_seq_cst);
  MPI_Barrier(node_);
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

}  // namespace wearcast
