#include "kafka/state_topic.hpp"

#include <algorithm>
#include <utility>

#include "wearcast/core/error.hpp"

namespace wearcast::stream {
namespace {

// A topic that is not compacted holds days of states, so only its end is read, and more as long as that has
// none.
constexpr std::int64_t kFirstTail = 64;
constexpr std::int64_t kTailGrowth = 16;

}  // namespace

std::string StateTopic::owner(std::int32_t input_partition) const {
  return fmt::format("{}/{}/{}", group, input, input_partition);
}

SavedStates::SavedStates(Cluster& cluster, StateTopic topic, std::int32_t input_partitions)
    : topic_(std::move(topic)) {
  for (std::int64_t tail = kFirstTail;; tail *= kTailGrowth) {
    logs_.clear();
    for (std::int32_t partition = 0; partition < input_partitions; ++partition)
      logs_.emplace(partition, topic_.owner(partition));
    if (!read_tails(cluster, tail)) return;
  }
}

bool SavedStates::read_tails(Cluster& cluster, std::int64_t tail) {
  // A new client, so that nothing which the last one fetched can still arrive.
  consumer_ = std::make_unique<Consumer>(cluster, topic_.name, topic_.group,
                                         std::vector<Property>{{"auto.offset.reset", "earliest"}});
  Offsets starts;
  for (std::int32_t partition = 0; partition < topic_.partitions; ++partition)
    starts[partition] = RD_KAFKA_OFFSET_TAIL(tail);
  consumer_->assign(starts);
  Offsets ends;
  const Consumer::Handlers handlers{
      .message = std::bind_front(&SavedStates::read, this),
      .end = [&](std::int32_t partition, std::int64_t offset) { ends[partition] = offset; }};
  while (ends.size() < starts.size()) {
    if (cluster.wants_stop()) return false;
    consumer_->poll(100, handlers);
  }
  return std::ranges::any_of(ends, [&](const auto& end) { return end.second > tail; }) &&
         std::ranges::any_of(logs_, [](const auto& log) { return !log.second.current.has_state(); });
}

void SavedStates::read(const rd_kafka_message_t& message) {
  for (auto& [partition, log] : logs_) {
    StateLogReader& reader = topic_.partition_of(partition) == message.partition ? log.current : log.earlier;
    reader.read(key_of(message), value_of(message));
  }
}

std::optional<RestoredChain> SavedStates::take(std::int32_t input_partition) {
  const auto log = logs_.extract(input_partition);
  if (logs_.empty()) consumer_.reset();
  if (log.empty()) return std::nullopt;
  return (log.mapped().current.has_state() ? log.mapped().current : log.mapped().earlier).best();
}

void SavedStates::follow(const std::function<void(std::string_view saved)>& take_saved) {
  const Consumer::Handlers handlers{.message = std::bind_front(&SavedStates::read, this),
                                    .end = [](std::int32_t /*partition*/, std::int64_t /*offset*/) {}};
  while (consumer_ && consumer_->poll(0, handlers)) continue;
  for (auto& [partition, log] : logs_) {
    std::ranges::for_each(log.earlier.take_new(), take_saved);
    std::ranges::for_each(log.current.take_new(), take_saved);
  }
}

}  // namespace wearcast::stream
