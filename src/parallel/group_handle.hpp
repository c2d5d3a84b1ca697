#pragma once

#include <mpi.h>

#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "node_sum.hpp"
#include "thread_team.hpp"
#include "wearcast/parallel/communicator.hpp"

namespace wearcast {

/// Passed on to the groups that are made from a group.
struct GroupOptions {
  /// The most elements in one MPI call. MPI's counts are ints, so longer arrays travel in pieces.
  std::size_t piece_size = std::size_t{1} << 27;
  /// Sums of at least this many integers go through a `NodeSum`. Shorter ones are as fast without.
  std::size_t long_sum = 256;
  /// For tests on one machine: ranks with different values act as if they were on different nodes.
  int pretended_node = 0;
  /// Whether each collective first checks that all ranks are making the same call.
#ifdef NDEBUG
  bool check_calls = false;
#else
  bool check_calls = true;
#endif
  /// Where the calls' times and bytes are added up, if anywhere.
  std::shared_ptr<Traffic> traffic;
};

/// What all ranks must agree on in a collective call.
struct CallSignature {
  std::string_view name;
  /// The size in bytes or the root, where ranks must give the same one.
  std::string_view argument_name;
  std::size_t argument = 0;
};

/// Waits without using the core, at the price of noticing the end late.
void sleep_until_complete(MPI_Request& request);

/// False after MPI has ended. Also false while an exception unwinds: the other ranks may not be unwinding,
/// and would then not join a collective.
bool can_free_communicators();

/// Holds an MPI communicator, and checks and times the calls on it. Destroying it is collective.
class GroupHandle {
 public:
  /// A group of this process alone, which needs no MPI.
  explicit GroupHandle(std::function<void()> on_collective = {}) : on_collective_(std::move(on_collective)) {}
  GroupHandle(std::shared_ptr<ThreadTeam> team, int rank)
      : rank_(rank), size_(team->size()), team_(std::move(team)) {}
  /// Frees `comm` at the end, unless it is MPI_COMM_WORLD.
  explicit GroupHandle(MPI_Comm comm, GroupOptions options = {});
  GroupHandle(const GroupHandle&) = delete;
  GroupHandle& operator=(const GroupHandle&) = delete;
  ~GroupHandle();

  MPI_Comm comm() const { return comm_; }
  /// Null unless the ranks are threads, which then take the place of MPI.
  ThreadTeam* team() const { return team_.get(); }
  int rank() const { return rank_; }
  int size() const { return size_; }
  const GroupOptions& options() const { return options_; }
  /// In a group of one, the messages that the rank has sent to itself.
  std::deque<std::string>& own_messages() { return own_messages_; }
  /// Collective on the first call.
  NodeSum& node_sum();

  /// In a group of one, this stands in for a collective.
  void skip_collective() const {
    if (on_collective_) on_collective_();
    if (team_) team_->stop_if_failed();
  }

  /// Runs `mpi_calls`, unless the group has only one rank.
  template <class Calls>
  void collective(const CallSignature& signature, std::size_t bytes_sent, Calls mpi_calls) {
    if (size_ == 1) return skip_collective();
    const double seconds = timed(bytes_sent, [&] {
      check_call(signature);
      mpi_calls();
    });
    if (options_.traffic) collective_seconds_.push_back(seconds);
  }

  /// Runs a send or a receive. Its time counts as waiting, since such messages are few and short.
  template <class Calls>
  void point_to_point(std::size_t bytes_sent, Calls mpi_calls) {
    const double seconds = timed(bytes_sent, mpi_calls);
    if (options_.traffic) options_.traffic->waiting_seconds += seconds;
  }

  /// Collective. If calls are checked and the ranks' signatures differ, all ranks throw `std::logic_error`.
  void check_call(const CallSignature& signature, bool sleep = false) const {
    if (options_.check_calls && !team_) compare_signatures(signature, sleep);
  }

 private:
  template <class Calls>
  double timed(std::size_t bytes_sent, Calls mpi_calls) {
    if (!options_.traffic) {
      mpi_calls();
      return 0;
    }
    options_.traffic->bytes_sent += static_cast<std::int64_t>(bytes_sent);
    const double start = MPI_Wtime();
    mpi_calls();
    return MPI_Wtime() - start;
  }
  void compare_signatures(const CallSignature& signature, bool sleep) const;

  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  std::shared_ptr<ThreadTeam> team_;
  GroupOptions options_;
  std::vector<double> collective_seconds_;
  std::deque<std::string> own_messages_;
  std::function<void()> on_collective_;
  std::unique_ptr<NodeSum> node_sum_;
};

}  // namespace wearcast
