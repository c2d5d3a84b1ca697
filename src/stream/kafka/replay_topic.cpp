#include "kafka/producer.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/stream/replay.hpp"

namespace wearcast::stream {

std::int64_t replay_to_topic(const Replay& replay, const KafkaOptions& kafka, const std::string& topic,
                             const Monitor& monitor) {
  constexpr std::int64_t kRecordsPerPoll = 1024;
  Cluster cluster(kafka, monitor);
  // Unlike a scorer it is no service, so it gives up after librdkafka's usual five minutes.
  Producer producer(cluster, "300000");
  const Producer::Destination destination = producer.open(topic);
  std::int64_t count = 0;
  const std::int64_t sent = replay_records(
      replay, monitor,
      [&](std::string_view key, std::string_view record) {
        producer.send(destination, key, record);
        if (++count % kRecordsPerPoll == 0) producer.poll(0);
      },
      [&] { producer.poll(0); });
  for (const std::int64_t mark = producer.mark(); !producer.is_confirmed(mark); producer.flush(100)) {
    if (cluster.is_out_of_time())
      throw run_error("The brokers did not confirm the last records within {:g} s.", kDrainSeconds);
  }
  return sent;
}

}  // namespace wearcast::stream
