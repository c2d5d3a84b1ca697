#include "stream/kafka/state_topic.hpp"

#include "stream/kafka/consumer.hpp"
#include "wearcast/core/error.hpp"

namespace wearcast::stream {
namespace {

// A topic that is not compacted holds days of states, so only its end is read, and more as long as that has
// none.
constexpr std::int64_t kFirstTail = 64;
constexpr std::int64_t kTailGrowth = 16;

using Readers = std::map<std::int32_t, StateLogReader>;

/// Returns where each of the topic's partitions ends, or nothing after a stop.
std::optional<Offsets> read_tails(Cluster& cluster, Consumer& consumer, const StateTopic& topic,
                                  std::int64_t tail, Readers& readers) {
  Offsets starts;
  for (const auto& entry : readers) starts[topic.partition_of(entry.first)] = RD_KAFKA_OFFSET_TAIL(tail);
  consumer.assign(starts);
  Offsets ends;
  const Consumer::Handlers handlers{
      .message =
          [&](const rd_kafka_message_t& message) {
            for (auto& [partition, reader] : readers) {
              if (topic.partition_of(partition) == message.partition)
                reader.read(key_of(message), value_of(message));
            }
          },
      .end = [&](std::int32_t partition, std::int64_t offset) { ends[partition] = offset; }};
  while (ends.size() < starts.size()) {
    if (cluster.wants_stop()) return std::nullopt;
    consumer.poll(100, handlers);
  }
  return ends;
}

}  // namespace

std::string StateTopic::owner(std::int32_t input_partition) const {
  return fmt::format("{}/{}/{}", group, input, input_partition);
}

std::optional<std::map<std::int32_t, RestoredChain>> read_states(
    Cluster& cluster, const StateTopic& topic, const std::vector<std::int32_t>& input_partitions) {
  std::map<std::int32_t, RestoredChain> states;
  std::vector<std::int32_t> wanted = input_partitions;
  for (std::int64_t tail = kFirstTail; !wanted.empty(); tail *= kTailGrowth) {
    Readers readers;
    for (const std::int32_t partition : wanted) readers.emplace(partition, topic.owner(partition));
    // A new client, so that nothing which the last one fetched can still arrive.
    Consumer consumer(cluster, topic.name, topic.group, {{"auto.offset.reset", "earliest"}});
    const std::optional<Offsets> ends = read_tails(cluster, consumer, topic, tail, readers);
    if (!ends) return std::nullopt;
    std::erase_if(wanted, [&](std::int32_t partition) {
      std::optional<RestoredChain> chain = readers.at(partition).best();
      if (chain) states.emplace(partition, std::move(*chain));
      return chain || ends->at(topic.partition_of(partition)) <= tail;
    });
  }
  return states;
}

}  // namespace wearcast::stream
