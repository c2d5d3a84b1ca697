#pragma once

#include <mpi.h>

#include <cstdint>
#include <span>
#include <vector>

namespace wearcast {

/// An all-reduce of integers for ranks on different nodes. Unlike MPI's, it sends the integers shortened, and
/// takes two steps of the network's latency for each factor of eight in the ranks.
class NetworkSum {
 public:
  /// `comm` must carry no other messages. Larger teams take fewer steps, but send more and shorter messages.
  explicit NetworkSum(MPI_Comm comm, int largest_team = 8);

  /// Collective.
  void sum(std::span<std::int64_t> values) { sum_from(1, values); }

 private:
  /// The ranks that exchange slices in one step: `first`, `first + stride`, and so on.
  struct Team {
    int first;
    int stride;
    int size;
    /// This rank's place in it.
    int own;
  };

  void sum_from(int stride, std::span<std::int64_t> values);
  void add_up_own_slice(const Team& team, std::span<std::int64_t> values);
  void share_slices(const Team& team, std::span<std::int64_t> values);
  template <class Message>
  void exchange(const Team& team, Message message_for);
  void make_boxes(const Team& team, std::size_t values);
  std::uint8_t* box(std::vector<std::uint8_t>& boxes, int member) const;

  MPI_Comm comm_;
  int largest_team_;
  int rank_ = 0;
  int size_ = 1;
  /// A box for each member of the team.
  std::vector<std::uint8_t> outgoing_;
  std::vector<std::uint8_t> incoming_;
  std::size_t box_bytes_ = 0;
  std::vector<MPI_Request> requests_;
};

}  // namespace wearcast
