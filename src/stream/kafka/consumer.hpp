#pragma once

#include "kafka/cluster.hpp"

namespace wearcast::stream {

/// Reads one topic. It uses librdkafka's events rather than its callbacks, so that handlers may throw.
class Consumer {
 public:
  struct Handlers {
    std::function<void(const rd_kafka_message_t&)> message;
    /// The partition has been read up to this offset, where it ends for now.
    std::function<void(std::int32_t, std::int64_t)> end;
    /// Returns the offsets to start the partitions at. Any that it leaves out start at the committed one.
    std::function<Offsets(const std::vector<std::int32_t>&)> assigned;
    /// If they are `lost`, another member may have them already.
    std::function<void(const std::vector<std::int32_t>&, bool lost)> revoked;
  };

  Consumer(Cluster& cluster, std::string topic, const std::string& group, std::vector<Property> fixed = {});
  Consumer(const Consumer&) = delete;
  Consumer& operator=(const Consumer&) = delete;
  /// Leaves the group, if that can be done within seconds.
  ~Consumer();

  /// See `Cluster::await_topic`.
  std::int32_t await_topic(bool was_seen = false);
  /// Joins the group.
  void subscribe();
  /// Reads these partitions without joining the group.
  void assign(const Offsets& offsets);
  /// Handles one event. Returns false if there was none within the time.
  bool poll(int milliseconds, const Handlers& handlers);

  /// Returns at once. There is one commit at a time.
  void commit(const Offsets& offsets);
  bool is_committing(int wait_milliseconds = 0);
  bool last_commit_failed() const { return commit_failed_; }

  /// The partition's first offset and its end as of the last fetch, or negative numbers.
  std::pair<std::int64_t, std::int64_t> bounds(std::int32_t partition) const;
  /// Whether a member keeps its partitions while others are moved.
  bool is_cooperative() const;

 private:
  void rebalance(rd_kafka_event_t* event, const Handlers& handlers);
  void apply_assignment(bool assigns, rd_kafka_topic_partition_list_t* list);
  void handle_error(rd_kafka_event_t* event, const Handlers& handlers);

  Cluster& cluster_;
  std::string topic_;
  Client client_;
  Queue events_;
  Queue commits_;
  bool is_member_ = false;
  bool committing_ = false;
  bool commit_failed_ = false;
};

}  // namespace wearcast::stream
