#include "thread_team.hpp"

#include <algorithm>
#include <system_error>

#include "group_handle.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/parallel/threads.hpp"

namespace wearcast {
namespace {

/// Most waits are over within microseconds. Longer ones leave the core to others.
void pause_after(int attempts) {
  if (attempts > 5000) {
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  } else if (attempts > 200) {
    std::this_thread::yield();
  }
}

}  // namespace

bool ThreadRun::has_failed() {
  if (poll_ && std::this_thread::get_id() == caller_ && !has_failed_) {
    const auto now = std::chrono::steady_clock::now();
    try {
      if (now - last_poll_ < std::chrono::milliseconds(100)) return false;
      last_poll_ = now;
      poll_();
    } catch (...) {
      fail();
    }
  }
  return has_failed_;
}

void ThreadRun::fail() {
  if (!has_failed_.exchange(true)) failure_ = std::current_exception();
}

void ThreadRun::rethrow() const {
  if (failure_) std::rethrow_exception(failure_);
}

void ThreadTeam::stop_if_failed() const {
  if (run_->has_failed()) throw ThreadRun::Stopped();
}

void ThreadTeam::wait_for_all(bool may_stop) {
  if (may_stop) stop_if_failed();
  const std::uint64_t own = ++arrivals_;
  const std::uint64_t passed = own >> 32;
  if (static_cast<std::uint32_t>(own) == shown_.size()) {
    arrivals_ = (passed + 1) << 32;
    return;
  }
  for (int attempts = 0;; attempts = std::min(attempts + 1, 10000)) {
    std::uint64_t now = arrivals_;
    if (now >> 32 != passed) return;
    const bool is_incomplete = static_cast<std::uint32_t>(now) < shown_.size();
    if (may_stop && is_incomplete && run_->has_failed() && arrivals_.compare_exchange_strong(now, now - 1))
      throw ThreadRun::Stopped();
    pause_after(attempts);
  }
}

void ThreadTeam::broadcast(int rank, std::string& bytes, int root) {
  meet(rank, bytes, [&](const auto& bytes_of) {
    if (rank != root) bytes = bytes_of(root);
  });
}

void ThreadTeam::exchange(int rank, const std::vector<std::span<const std::byte>>& parts,
                          const std::function<std::byte*(std::size_t)>& make_room) {
  const auto own = static_cast<std::size_t>(rank);
  meet(rank, parts, [&](const auto& parts_of) {
    std::size_t total = 0;
    for (int other = 0; other < size(); ++other) total += parts_of(other)[own].size();
    std::byte* next = make_room(total);
    for (int other = 0; other < size(); ++other) next = std::ranges::copy(parts_of(other)[own], next).out;
  });
}

std::pair<std::shared_ptr<ThreadTeam>, int> ThreadTeam::split(int rank, int colour) {
  std::vector<int> members;
  meet(rank, colour, [&](const auto& colour_of) {
    for (int other = 0; other < size(); ++other) {
      if (colour_of(other) == colour) members.push_back(other);
    }
  });
  const auto made = rank == members[0] ? std::make_shared<ThreadTeam>(run_, std::ssize(members)) : nullptr;
  std::shared_ptr<ThreadTeam> team;
  meet(rank, made, [&](const auto& team_of) { team = team_of(members[0]); });
  return {team, static_cast<int>(std::ranges::find(members, rank) - members.begin())};
}

void ThreadTeam::send(int destination, Message message) {
  const std::scoped_lock lock(mail_lock_);
  mailboxes_[static_cast<std::size_t>(destination)].push_back(std::move(message));
}

std::optional<Message> ThreadTeam::try_receive(int rank, std::optional<int> source) {
  stop_if_failed();
  const std::scoped_lock lock(mail_lock_);
  std::deque<Message>& waiting = mailboxes_[static_cast<std::size_t>(rank)];
  const auto first = source ? std::ranges::find(waiting, *source, &Message::source) : waiting.begin();
  if (first == waiting.end()) return std::nullopt;
  Message message = std::move(*first);
  waiting.erase(first);
  return message;
}

Message ThreadTeam::receive(int rank, std::optional<int> source) {
  for (int attempts = 0;; attempts = std::min(attempts + 1, 10000)) {
    if (std::optional<Message> message = try_receive(rank, source)) return std::move(*message);
    pause_after(attempts);
  }
}

void run_on_threads(int ranks, const std::function<void(const Communicator&)>& work,
                    const std::function<void()>& poll) {
  constexpr int kMostRanks = 1024;
  if (ranks < 1 || ranks > kMostRanks) throw input_error("[[ranks]] must be from 1 to {}.", kMostRanks);
  const auto run = std::make_shared<ThreadRun>(poll);
  const auto team = std::make_shared<ThreadTeam>(run, ranks);
  const auto run_rank = [&](int rank) {
    try {
      work(Communicator(std::make_shared<GroupHandle>(team, rank)));
      // So that the caller goes on polling.
      team->barrier();
    } catch (...) {
      run->fail();
    }
  };
  {
    std::vector<std::jthread> threads;
    try {
      for (int rank = 1; rank < ranks; ++rank) threads.emplace_back(run_rank, rank);
      run_rank(0);
    } catch (const std::system_error&) {
      run->fail();
    }
  }
  run->rethrow();
}

}  // namespace wearcast
