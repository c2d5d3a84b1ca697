#include "network_sum.hpp"

#include <algorithm>

#include "short_integers.hpp"
#include "slices.hpp"

namespace wearcast {
namespace {

/// The largest divisor of `ranks` from 2 to `largest`, or else the smallest above that.
int team_size(int ranks, int largest) {
  for (int size = largest; size > 1; --size) {
    if (ranks % size == 0) return size;
  }
  int size = largest + 1;
  while (ranks % size != 0) ++size;
  return size;
}

}  // namespace

NetworkSum::NetworkSum(MPI_Comm comm, int largest_team) : comm_(comm), largest_team_(largest_team) {
  MPI_Comm_rank(comm, &rank_);
  MPI_Comm_size(comm, &size_);
}

/// `values` are already summed over each run of `stride` ranks. Each member of a team adds up one slice, and
/// goes on with the ranks of other teams that have the same slice.
void NetworkSum::sum_from(int stride, std::span<std::int64_t> values) {
  if (stride == size_) return;
  const int members = team_size(size_ / stride, largest_team_);
  const int own = rank_ / stride % members;
  const Team team{.first = rank_ - own * stride, .stride = stride, .size = members, .own = own};
  add_up_own_slice(team, values);
  sum_from(stride * members, slice_of(values, own, members));
  share_slices(team, values);
}

void NetworkSum::add_up_own_slice(const Team& team, std::span<std::int64_t> values) {
  make_boxes(team, values.size());
  exchange(team, [&](int member) {
    std::uint8_t* message = box(outgoing_, member);
    return std::span(message, shorten(slice_of(values, member, team.size), message));
  });
  for (int member = 0; member < team.size; ++member) {
    if (member != team.own) add_shortened(box(incoming_, member), slice_of(values, team.own, team.size));
  }
}

void NetworkSum::share_slices(const Team& team, std::span<std::int64_t> values) {
  make_boxes(team, values.size());
  const std::span message(outgoing_.data(), shorten(slice_of(values, team.own, team.size), outgoing_.data()));
  exchange(team, [&](int /*member*/) { return message; });
  for (int member = 0; member < team.size; ++member) {
    if (member == team.own) continue;
    const std::span slice = slice_of(values, member, team.size);
    std::ranges::fill(slice, 0);
    add_shortened(box(incoming_, member), slice);
  }
}

/// Sends each other member its message, and waits until theirs are in `incoming_`.
template <class Message>
void NetworkSum::exchange(const Team& team, Message message_for) {
  requests_.clear();
  // Each member starts with the one after it, so that no node gets all the first messages.
  for (int step = 1; step < team.size; ++step) {
    const int source = (team.own + team.size - step) % team.size;
    const int destination = (team.own + step) % team.size;
    MPI_Irecv(box(incoming_, source), static_cast<int>(box_bytes_), MPI_BYTE,
              team.first + source * team.stride, 0, comm_, &requests_.emplace_back());
    const std::span<const std::uint8_t> message = message_for(destination);
    MPI_Isend(message.data(), static_cast<int>(message.size()), MPI_BYTE,
              team.first + destination * team.stride, 0, comm_, &requests_.emplace_back());
  }
  MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
}

void NetworkSum::make_boxes(const Team& team, std::size_t values) {
  const auto members = static_cast<std::size_t>(team.size);
  box_bytes_ = room_for_shortened(values / members + 1);
  outgoing_.resize(std::max(outgoing_.size(), members * box_bytes_));
  incoming_.resize(outgoing_.size());
}

std::uint8_t* NetworkSum::box(std::vector<std::uint8_t>& boxes, int member) const {
  return &boxes[static_cast<std::size_t>(member) * box_bytes_];
}

}  // namespace wearcast
