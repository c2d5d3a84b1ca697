#pragma once

#include "kafka/consumer.hpp"
#include "kafka/producer.hpp"
#include "kafka/state_topic.hpp"
#include "scorer.hpp"

namespace wearcast::stream {

/// Saves progress while scoring goes on. A checkpoint takes the partitions' states, waits until the
/// outputs up to them are confirmed, sends the states, waits until those are, and only then commits their
/// offsets.
class Checkpointer {
 public:
  Checkpointer(Scorer& scorer, Producer& producer, Consumer& consumer, Producer::Destination destination,
               StateTopic topic);

  const StateTopic& topic() const { return topic_; }
  /// `generation` is that of the state which the partition was restored from.
  void add(std::int32_t partition, std::uint64_t generation);
  void remove(std::int32_t partition);

  bool is_under_way() const { return stage_ != Stage::none; }
  /// Begins a checkpoint, unless one is under way.
  void begin();
  /// Takes the checkpoint as far as it can go without waiting.
  void advance();
  /// Returns whether all that has been scored was saved before `gives_up`.
  bool finish(const std::function<bool()>& gives_up);

 private:
  enum class Stage { none, outputs, states };

  struct Partition {
    StateLogWriter log;
    double chain_started_at = 0;
    // The state and the offset of the checkpoint under way.
    std::vector<StateMessage> messages;
    std::optional<std::int64_t> taken;
    /// The offset of the last complete checkpoint.
    std::optional<std::int64_t> saved;
  };

  void commit();

  Scorer& scorer_;
  Producer& producer_;
  Consumer& consumer_;
  Producer::Destination destination_;
  StateTopic topic_;
  std::map<std::int32_t, Partition> partitions_;
  Stage stage_ = Stage::none;
  std::int64_t mark_ = 0;
  bool wants_commit_ = false;
};

}  // namespace wearcast::stream
