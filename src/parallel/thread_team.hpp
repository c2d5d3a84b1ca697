#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>

#include "slices.hpp"
#include "wearcast/parallel/communicator.hpp"

namespace wearcast {

/// What all threads of one `run_on_threads` share.
class ThreadRun {
 public:
  /// Unwinds a rank after another's failure. It is no `std::exception`, so that nothing on the way handles
  /// it.
  struct Stopped {};

  explicit ThreadRun(std::function<void()> poll) : poll_(std::move(poll)) {}

  /// Also polls, if this is the caller's thread and that is due.
  bool has_failed();
  /// Keeps the current exception if it is the first.
  void fail();
  void rethrow() const;

 private:
  std::function<void()> poll_;
  std::thread::id caller_ = std::this_thread::get_id();
  std::chrono::steady_clock::time_point last_poll_ = std::chrono::steady_clock::now();
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr failure_;
};

/// The collectives of a group of ranks that are threads. Each reads the others' memory directly.
class ThreadTeam {
 public:
  ThreadTeam(std::shared_ptr<ThreadRun> run, int size)
      : run_(std::move(run)), shown_(static_cast<std::size_t>(size)), mailboxes_(shown_.size()) {}

  int size() const { return static_cast<int>(shown_.size()); }
  void stop_if_failed() const;
  void barrier() { wait_for_all(true); }

  template <class T, class Combine>
  void reduce(int rank, std::span<T> values, Combine combine) {
    meet(rank, values, [&](const auto& values_of) {
      const std::span<T> result = slice_of(values, rank, size());
      for (int other = 0; other < size(); ++other) {
        if (other != rank)
          std::ranges::transform(result, slice_of(values_of(other), rank, size()), result.begin(), combine);
      }
      for (int other = 0; other < size(); ++other) {
        if (other != rank) std::ranges::copy(result, slice_of(values_of(other), rank, size()).begin());
      }
    });
  }
  void broadcast(int rank, std::string& bytes, int root);
  /// `make_room` takes a number of bytes.
  void exchange(int rank, const std::vector<std::span<const std::byte>>& parts,
                const std::function<std::byte*(std::size_t)>& make_room);
  /// The team of those with the same colour, and this rank's place in it.
  std::pair<std::shared_ptr<ThreadTeam>, int> split(int rank, int colour);

  void send(int destination, Message message);
  std::optional<Message> try_receive(int rank, std::optional<int> source);
  Message receive(int rank, std::optional<int> source);

 private:
  /// Shows `own` to the other ranks, and calls `work` with a function that gives any rank's.
  template <class Shown, class Work>
  void meet(int rank, const Shown& own, Work work) {
    shown_[static_cast<std::size_t>(rank)] = &own;
    wait_for_all(true);
    try {
      work([&](int other) -> const Shown& {
        return *static_cast<const Shown*>(shown_[static_cast<std::size_t>(other)]);
      });
    } catch (...) {
      wait_for_all(false);
      throw;
    }
    // Even after a failure, no rank may free what another still reads.
    wait_for_all(false);
  }
  void wait_for_all(bool may_stop);

  std::shared_ptr<ThreadRun> run_;
  std::vector<const void*> shown_;
  /// The barriers that have been passed, times 2^32, plus the ranks that wait at the next.
  alignas(64) std::atomic<std::uint64_t> arrivals_ = 0;
  std::mutex mail_lock_;
  std::vector<std::deque<Message>> mailboxes_;
};

}  // namespace wearcast
