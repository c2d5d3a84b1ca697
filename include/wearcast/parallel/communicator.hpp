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
  int source;
  std::string bytes;
};

/// One rank's time in MPI, and the bytes that it handed over.
struct Traffic {
  /// What the calls took on the rank that came last, which had nobody to wait for.
  double communicating_seconds = 0;
  double waiting_seconds = 0;
  std::int64_t bytes_sent = 0;
};

/// MPI's clock, which a simulator of MPI replaces.
double wall_seconds();

/// A group of ranks. Apart from `send` and the two `receive`s, every rank of the group must make each call.
/// There is no sum of doubles on purpose: its result would depend on the number of ranks.
class Communicator {
 public:
  static Communicator world();
  /// This rank alone.
  static Communicator self();

  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_root() const { return rank_ == 0; }

  /// The ranks that give the same colour, in their present order.
  Communicator split(int colour) const;
  /// Runs `work` on a copy of this group, and measures that copy's calls and those of groups split from it.
  Traffic measure(const std::function<void(const Communicator&)>& work) const;

  void barrier() const;
  /// Slow to notice the last rank, but leaves the core free meanwhile.
  void sleeping_barrier() const;

  // Element by element, in place, with the result on every rank.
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

  /// Gives all ranks each element that one of them set. The others have left its bytes 0.
  /// Unlike `concatenate`, it takes no list of the ranks' sizes.
  template <class T>
  void merge(std::span<T> values) const {
    static_assert(std::is_trivially_copyable_v<T>);
    merge_bytes(std::as_writable_bytes(values));
  }

  /// Every rank's values, joined in rank order.
  template <class T>
  std::vector<T> concatenate(std::span<const T> values) const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> all;
    concatenate_bytes(values.data(), values.size(), sizeof(T), resizer(all));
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

  /// Sends `pieces[r]` to rank r, and fills `received` with what arrives, in rank order.
  template <class T, class Allocator>
  void exchange(const std::vector<std::span<const T>>& pieces, std::vector<T, Allocator>& received) const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<std::span<const std::byte>> bytes;
    bytes.reserve(pieces.size());
    for (const auto& piece : pieces) bytes.push_back(std::as_bytes(piece));
    exchange_bytes(bytes, sizeof(T), resizer(received));
  }

  void send(int destination, std::string_view bytes) const;
  /// From `source`, or from any rank.
  Message receive(std::optional<int> source = {}) const;
  /// A message from any rank, if one is waiting.
  std::optional<Message> try_receive() const;

  /// Runs `work`, which must make no collective call. If it throws an `Error` on any rank, every rank throws
  /// that of the lowest, which holds the earliest rows.
  void together(const std::function<void()>& work) const;

 private:
  /// Makes room for a number of elements and returns their address.
  using Resize = std::function<void*(std::size_t)>;

  explicit Communicator(std::shared_ptr<GroupHandle> handle);

  template <class Vector>
  static Resize resizer(Vector& vector) {
    return [&vector](std::size_t count) {
      vector.resize(count);
      return static_cast<void*>(vector.data());
    };
  }
  void merge_bytes(std::span<std::byte> bytes) const;
  void concatenate_bytes(const void* data, std::size_t count, std::size_t element_size,
                         const Resize& resize) const;
  void exchange_bytes(const std::vector<std::span<const std::byte>>& pieces, std::size_t element_size,
                      const Resize& resize) const;

  std::shared_ptr<GroupHandle> handle_;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace wearcast
