#pragma once

#include "kafka/consumer.hpp"
#include "state/state_log.hpp"

namespace wearcast::stream {

/// Where each input partition's state is kept.
struct StateTopic {
  std::string name;
  std::int32_t partitions = 0;
  std::string input;
  std::string group;

  std::int32_t partition_of(std::int32_t input_partition) const { return input_partition % partitions; }
  std::string owner(std::int32_t input_partition) const;
};

/// The saved states of all input partitions: a scorer's own to resume from, and the others' to know which
/// tools they have.
class SavedStates {
 public:
  /// Reads the latest state of each. It waits out an outage, and gives up after a stop.
  SavedStates(Cluster& cluster, StateTopic topic, std::int32_t input_partitions);

  /// The partition's state, if it has one. It is no longer followed.
  std::optional<RestoredChain> take(std::int32_t input_partition);
  /// Passes on what the other partitions have saved since the last call. It does not wait.
  void follow(const std::function<void(std::string_view saved)>& take_saved);

 private:
  struct Log {
    explicit Log(const std::string& owner) : current(owner), earlier(owner) {}

    StateLogReader current;
    /// From where the state was kept before the state topic was given more partitions.
    StateLogReader earlier;
  };

  /// Reads the last `tail` messages of each partition. Returns whether reading more could find another state.
  bool read_tails(Cluster& cluster, std::int64_t tail);
  void read(const rd_kafka_message_t& message);

  StateTopic topic_;
  std::map<std::int32_t, Log> logs_;
  std::unique_ptr<Consumer> consumer_;
};

}  // namespace wearcast::stream
