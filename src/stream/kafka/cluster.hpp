#pragma once

#include <librdkafka/rdkafka.h>

#include <map>
#include <memory>

#include "kafka/settings.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/stream/options.hpp"

namespace wearcast::stream {

template <auto kDestroy>
struct Destroyer {
  void operator()(auto* object) const { kDestroy(object); }
};
template <class T, auto kDestroy>
using Owned = std::unique_ptr<T, Destroyer<kDestroy>>;

/// Does not leave a consumer group, since that could wait without limit.
void destroy_client(rd_kafka_t* client);

using Client = Owned<rd_kafka_t, destroy_client>;
using Topic = Owned<rd_kafka_topic_t, rd_kafka_topic_destroy>;
using Queue = Owned<rd_kafka_queue_t, rd_kafka_queue_destroy>;
using Event = Owned<rd_kafka_event_t, rd_kafka_event_destroy>;
using Partitions = Owned<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy>;

using Offsets = std::map<std::int32_t, std::int64_t>;
Partitions partition_list(const std::string& topic, const Offsets& offsets);

inline std::string_view key_of(const rd_kafka_message_t& message) {
  return {static_cast<const char*>(message.key), message.key_len};
}
inline std::string_view value_of(const rd_kafka_message_t& message) {
  return {static_cast<const char*>(message.payload), message.len};
}

/// What all Kafka clients of a run share: the settings, the log and the request to stop.
class Cluster {
 public:
  Cluster(const KafkaOptions& options, Monitor monitor);
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  ~Cluster();

  /// The user's settings come after `defaults` and before `fixed`. `adjust` sees the configuration last.
  Client connect(rd_kafka_type_t type, const std::vector<Property>& defaults,
                 const std::vector<Property>& fixed,
                 const std::function<void(rd_kafka_conf_t*)>& adjust = {}) const;
  Topic open_topic(rd_kafka_t* client, const std::string& name) const;
  /// Waits for the brokers and for the topic, and returns its number of partitions, or 0 after a stop.
  /// Brokers may create a topic that a producer waits for, but not one that a consumer does.
  /// A topic that `was_seen` before is waited for through any outage.
  std::int32_t await_topic(rd_kafka_t* client, rd_kafka_topic_t* topic, bool was_seen = false);

  const KafkaSettings& settings() const { return settings_; }
  /// Logs the text without its secrets, unless it was logged a moment ago.
  void warn(const std::string& text) const;

  bool wants_stop();
  /// Whether a stop was asked for so long ago that waiting for the brokers must end.
  bool is_out_of_time();

 private:
  static void log(const rd_kafka_t* client, int level, const char* facility, const char* text);

  /// A sentence with a space before it if this librdkafka cannot log in to every broker, or nothing.
  std::string scram_advice() const;
  Error no_answer_error() const;

  KafkaOptions options_;
  Monitor monitor_;
  KafkaSettings settings_;
  std::optional<double> stopped_at_;
  /// When each warning was last given.
  mutable std::map<std::string, double> warned_;
  mutable bool was_login_refused_ = false;
};

}  // namespace wearcast::stream
