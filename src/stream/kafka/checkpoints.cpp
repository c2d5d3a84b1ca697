#include "kafka/checkpoints.hpp"

#include <utility>

#include "wearcast/parallel/job.hpp"

namespace wearcast::stream {
namespace {

/// A new chain starts this often even without records, so that a topic which deletes by age always has a
/// whole state.
constexpr double kLongestChainSeconds = 3600;
constexpr int kWaitMilliseconds = 10;

}  // namespace

Checkpointer::Checkpointer(Scorer& scorer, Producer& producer, Consumer& consumer,
                           Producer::Destination destination, StateTopic topic)
    : scorer_(scorer),
      producer_(producer),
      consumer_(consumer),
      destination_(destination),
      topic_(std::move(topic)) {}

void Checkpointer::add(std::int32_t partition, std::uint64_t generation) {
  partitions_.insert_or_assign(partition, Partition{{topic_.owner(partition), generation}});
}

void Checkpointer::remove(std::int32_t partition) { partitions_.erase(partition); }

void Checkpointer::begin() {
  if (is_under_way()) return;
  wants_commit_ |= consumer_.last_commit_failed();
  const double now = seconds_since_start();
  for (auto& [number, partition] : partitions_) {
    const std::optional<std::int64_t> offset = scorer_.state_of(number).next_offset;
    const bool is_old = now > partition.chain_started_at + kLongestChainSeconds;
    if (!offset || (offset == partition.saved && !is_old)) continue;
    const bool all = is_old || partition.log.wants_all();
    if (all) partition.chain_started_at = now;
    partition.messages = partition.log.write(scorer_.save(number, all), all);
    partition.taken = offset;
    stage_ = Stage::outputs;
  }
  if (is_under_way()) mark_ = producer_.mark();
}

void Checkpointer::advance() {
  if (stage_ == Stage::outputs && producer_.is_confirmed(mark_)) {
    for (auto& [number, partition] : partitions_) {
      for (const StateMessage& message : std::exchange(partition.messages, {}))
        producer_.send(destination_, message.key, message.value, topic_.partition_of(number));
    }
    mark_ = producer_.mark();
    stage_ = Stage::states;
  }
  if (stage_ == Stage::states && producer_.is_confirmed(mark_)) {
    for (auto& [number, partition] : partitions_) partition.saved = partition.taken;
    wants_commit_ = true;
    stage_ = Stage::none;
  }
  if (!consumer_.is_committing() && std::exchange(wants_commit_, false)) commit();
}

void Checkpointer::commit() {
  Offsets offsets;
  for (const auto& [number, partition] : partitions_) {
    if (partition.saved) offsets[number] = partition.saved.value_or(0);
  }
  if (!offsets.empty()) consumer_.commit(offsets);
}

bool Checkpointer::finish(const std::function<bool()>& gives_up) {
  // One may be under way, and more may have been scored since.
  for (int round = 0; round < 2; ++round) {
    for (begin(), advance(); is_under_way(); advance()) {
      if (gives_up()) return false;
      producer_.flush(kWaitMilliseconds);
    }
  }
  // The state holds the offset too, so a commit that fails loses nothing.
  while ((consumer_.is_committing(kWaitMilliseconds) || wants_commit_) && !gives_up()) advance();
  return true;
}

}  // namespace wearcast::stream
