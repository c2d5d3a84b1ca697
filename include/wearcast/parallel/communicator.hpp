#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "wearcast/core/exact_sum.hpp"

namespace wearcast {

class GroupHandle;

struct Message {
  int source = 0;
  std::string bytes;
};

/// One rank's time in MPI calls, and the bytes that it sent.
struct Traffic {
  /// Each collective's time on the rank that entered it last, and so had nobody to wait for.
  double communicating_seconds = 0;
  double waiting_seconds = 0;
  std::int64_t bytes_sent = 0;
};

/// For timing work. While MPI runs this is its clock, which a simulator of MPI replaces.
double wall_seconds();

/// A group of ranks. Apart from sending and receiving, its calls are collective: every rank of the group must
/// make them, in the same order. A build without NDEBUG checks that, and throws `std::logic_error`.
/// There is no sum of doubles, because its result would depend on the number of ranks. Use `ExactSum`.
class Communicator {
 public:
  /// All ranks. MPI must be running: see launch.hpp, or from_mpi.hpp for a communicator of your own.
  static Communicator world();
  /// This process alone. It never calls MPI, so MPI need not be running.
  static Communicator self();
  explicit Communicator(std::shared_ptr<GroupHandle> handle);

  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_root() const { return rank_ == 0; }

  /// The group of the ranks that pass the same `colour`, in their present order.
  Communicator split(int colour) const;
  /// Runs `work` on a copy of this group, and measures that copy's calls and those of groups split from it.
  Traffic measure(const std::function<void(const Communicator&)>& work) const;

  void barrier() const;
  /// A barrier for long waits: it leaves the core free, but is slow to notice the last rank.
  void sleeping_barrier() const;

  // These reduce each element over the ranks, in place. Every rank gets the result.
  void sum(std::span<std::int64_t> values) const;
  void sum(std::span<ExactSum> values) const;
  void min(std::span<std::int64_t> values) const;
  void max(std::span<std::int64_t> values) const;
  void min(std::span<double> values) const;
  void max(std::span<double> values) const;

  std::int64_t sum(std::int64_t value) const;
  double sum(ExactSum value) const;
  double max(double value) const;

  void broadcast(std::string& bytes, int root = 0) const;

  /// Every rank's values, joined in rank order.
  template <class T>
  std::vector<T> concatenate(std::span<const T> values) const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> all;
    concatenate_bytes(std::as_bytes(values), sizeof(T), resizer(all));
    return all;
  }
  template <class T>
  std::vector<T> concatenate(const std::vector<T>& values) const {
    return concatenate(std::span<const T>(values));
  }
  std::vector<std::string> concatenate(const std::vector<std::string>& texts) const;

  /// One value from each rank.
  template <class T>
  std::vector<T> all_gather(const T& value) const {
    return concatenate(std::vector<T>{value});
  }

  /// Sends `parts[r]` to rank r, and fills `received` with what arrives, in rank order.
  template <class T, class Allocator>
  void exchange(const std::vector<std::span<const T>>& parts, std::vector<T, Allocator>& received) const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<std::span<const std::byte>> bytes;
    bytes.reserve(parts.size());
    for (const auto& part : parts) bytes.push_back(std::as_bytes(part));
    exchange_bytes(bytes, sizeof(T), resizer(received));
  }

  void send(int destination, std::string_view bytes) const;
  /// Waits for a message from `source`, or from any rank if none is given.
  Message receive(std::optional<int> source = {}) const;
  /// A message from any rank, if one is waiting.
  std::optional<Message> try_receive() const;

  /// Runs `work`, which must make no collective call. If it throws an `Error` on any rank, every rank throws
  /// the error of the lowest such rank, which holds the earliest rows.
  void together(const std::function<void()>& work) const;

 private:
  /// Makes room for a number of elements and returns their address.
  using Resize = std::function<std::byte*(std::size_t)>;

  template <class Vector>
  static Resize resizer(Vector& vector) {
    return [&vector](std::size_t count) {
      vector.resize(count);
      return reinterpret_cast<std::byte*>(vector.data());
    };
  }
  void concatenate_bytes(std::span<const std::byte> bytes, std::size_t element_size,
                         const Resize& resize) const;
  void exchange_bytes(const std::vector<std::span<const std::byte>>& parts, std::size_t element_size,
                      const Resize& resize) const;

  std::shared_ptr<GroupHandle> handle_;
  int rank_;
  int size_;
};

}  // namespace wearcast
