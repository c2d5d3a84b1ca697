#pragma once

#include "kafka/consumer.hpp"
#include "kafka/producer.hpp"
#include "kafka/state_topic.hpp"
#include "scorer.hpp"

namespace wearcast::stream {

/// Makes progress last, while scoring goes on. A checkpoint takes the partitions' states, waits until the
/// outputs up to them are confirmed, sends the states, waits until those are, and only then commits their
/// offsets.
class Checkpoints {
 public:
  Checkpoints(Scorer& scorer, Producer& producer, Consumer& consumer, Producer::Destination destination,
              StateTopic topic);

  const StateTopic& topic() const { return topic_; }
  /// `generation` is that of the state which the partition was restored from.
  void add(std::int32_t partition, std::uint64_t generation);
  void remove(std::int32_t partition);

  bool is_under_way() const { return stage_ != Stage::none; }
  /// Unless one is under way.
  void begin();
  /// As far as it can without waiting.
  void advance();
  /// Returns whether all that has been scored was saved before `gives_up`.
  bool finish(const std::function<bool()>& gives_up);

 private:
  enum class Stage { none, outputs, states };

  struct Partition {
    StateLogWriter log;
    double chain_second = 0;
    /// Of the checkpoint under way, and of the last whole one.
    std::vector<StateMessage> messages;
    std::optional<std::int64_t> taken;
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
