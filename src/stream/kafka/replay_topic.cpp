#include "kafka/producer.hpp"
#include "paced_records.hpp"
#include "wearcast/core/error.hpp"

namespace wearcast::stream {

std::int64_t replay_to_topic(const Replay& replay, const KafkaOptions& kafka, const std::string& topic,
                             const Console& console) {
  constexpr std::int64_t kRecordsPerPoll = 1024;
  Cluster cluster(kafka, console);
  // Unlike a scorer it is no service, so it gives up after librdkafka's usual five minutes.
  Producer producer(cluster, "300000");
  const Producer::Destination destination = producer.open(topic);
  std::int64_t count = 0;
  const std::int64_t sent = send_paced(
      replay, console,
      [&](std::string_view key, std::string_view record) {
        producer.send(destination, key, record);
        if (++count % kRecordsPerPoll == 0) producer.poll(0);
      },
      [&] { producer.poll(0); });
  for (const std::int64_t mark = producer.mark(); !producer.is_confirmed(mark); producer.hurry(100)) {
    if (cluster.is_out_of_time())
      throw run_error("The brokers did not confirm the last records within {:g} s.", kDrainSeconds);
  }
  return sent;
}

}  // namespace wearcast::stream
