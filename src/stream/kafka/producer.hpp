#pragma once

#include <deque>

#include "kafka/cluster.hpp"

namespace wearcast::stream {

/// Sends messages, and knows up to which the brokers have confirmed them all. Once one has failed for good,
/// nothing counts as confirmed any more, and calls throw.
class Producer {
 public:
  /// By default a message waits out any outage.
  explicit Producer(Cluster& cluster, const char* timeout_milliseconds = "0");
  Producer(const Producer&) = delete;
  Producer& operator=(const Producer&) = delete;
  ~Producer();

  struct Destination {
    rd_kafka_topic_t* topic = nullptr;
    /// 0 if a stop came first.
    std::int32_t partitions = 0;
  };
  Destination open(const std::string& topic);

  /// Waits while too many are unconfirmed. By default the key decides the partition.
  void send(Destination to, std::string_view key, std::string_view value,
            std::int32_t partition = RD_KAFKA_PARTITION_UA);
  /// Takes the brokers' answers, and waits for one if there is none.
  void poll(int milliseconds);

  /// Returns a token for all messages sent so far, which `is_confirmed` takes.
  std::int64_t mark();
  bool is_confirmed(std::int64_t mark);
  /// Asks for the messages to be sent without lingering, and waits as `poll` does.
  void flush(int milliseconds);

 private:
  static void report(rd_kafka_t* client, const rd_kafka_message_t* message, void* producer);

  Cluster& cluster_;
  /// Counts the unconfirmed messages between one mark and the next. Each message points to its count.
  std::deque<std::int64_t> unconfirmed_{0};
  std::int64_t first_mark_ = 0;
  std::string failure_;
  Client client_;
  std::vector<Topic> topics_;
};

}  // namespace wearcast::stream
