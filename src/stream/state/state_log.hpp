#pragma once

// A partition's state as messages. A chain of them starts with all tools and goes on with the changes, so
// that it can be read back from a topic that is compacted, or that deletes by age. Each point in a chain was
// written after its outputs were confirmed, so resuming from any of them is safe.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wearcast::stream {

inline constexpr int kStateFormatVersion = 2;

struct StateMessage {
  std::string key;
  std::string value;
};

class StateLogWriter {
 public:
  /// `owner` names the input partition and the group. `generation` is that of the chain it was restored from.
  StateLogWriter(std::string owner, std::uint64_t generation)
      : owner_(std::move(owner)), generation_(generation) {}

  /// Whether there is no chain yet, or its changes have outgrown its start.
  bool wants_all() const;
  /// `all` starts a new chain.
  std::vector<StateMessage> write(std::string_view saved, bool all);

 private:
  std::string owner_;
  std::uint64_t generation_;
  /// Tells this chain from that of a scorer which has lost the partition and does not know yet.
  std::uint64_t chain_ = 0;
  std::uint64_t messages_ = 0;
  std::size_t first_bytes_ = 0;
  std::size_t later_bytes_ = 0;
};

struct RestoredChain {
  std::uint64_t generation = 0;
  /// What was written, in order.
  std::vector<std::string> saved;
};

class StateLogReader {
 public:
  explicit StateLogReader(std::string owner) : owner_(std::move(owner)) {}

  /// Passes over other owners' messages and damaged ones. Throws an input error for a later format.
  void read(std::string_view key, std::string_view value);
  /// The latest generation that has its start, as far as it is whole.
  std::optional<RestoredChain> best() const;
  bool has_state() const { return best_chain() != nullptr; }
  /// The whole states of any chain that no earlier call has given.
  std::vector<std::string> take_new();

 private:
  struct Piece {
    bool is_last;
    std::string bytes;
  };
  struct Chain {
    std::uint64_t generation = 0;
    std::int64_t last_seen = 0;
    std::map<std::uint64_t, Piece> pieces;
    /// The pieces from the first that are all there, and how many of them make whole states.
    std::uint64_t unbroken = 0;
    std::uint64_t usable = 0;
    /// How many pieces `take_new` has given.
    std::uint64_t taken = 0;

    /// Joins the usable pieces into states. Piece `first` must start one.
    std::vector<std::string> states_from(std::uint64_t first) const;
  };

  const Chain* best_chain() const;

  std::string owner_;
  std::map<std::uint64_t, Chain> chains_;
  std::int64_t seen_ = 0;
};

}  // namespace wearcast::stream
