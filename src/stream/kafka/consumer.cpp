#include "kafka/consumer.hpp"

#include <span>
#include <tuple>

#include "wearcast/core/error.hpp"
#include "wearcast/parallel/job.hpp"

namespace wearcast::stream {
namespace {

constexpr double kLeavingSeconds = 3;

using KafkaError = Owned<rd_kafka_error_t, rd_kafka_error_destroy>;

std::vector<Property> consumer_defaults(const KafkaSettings& settings) {
  // The mock cluster sits out a fetch's whole wait even if records arrive.
  std::vector<Property> defaults{{"auto.offset.reset", "earliest"}, {"fetch.wait.max.ms", "10"}};
  // The tools in a new partition are not scored until the group has noticed it.
  defaults.push_back({"topic.metadata.refresh.interval.ms", "10000"});
  // Nobody watches a dead scorer's tools for a session, so it is the shortest that brokers allow by default.
  // In Kafka 4's protocol the brokers set it.
  if (settings.find("group.protocol") != "consumer")
    defaults.insert(defaults.end(), {{"session.timeout.ms", "6000"}, {"heartbeat.interval.ms", "1000"}});
  // A full queue stops fetching for a second, which only librdkafka 2.2 can shorten. Before that, it must
  // hold a second's work.
  constexpr int kVersionWithBackoff = 0x02020000;
  defaults.push_back(rd_kafka_version() >= kVersionWithBackoff ? Property{"fetch.queue.backoff.ms", "10"}
                                                               : Property{"queued.min.messages", "400000"});
  return defaults;
}

/// Whether retrying, which librdkafka does by itself, cannot help.
bool is_permanent(rd_kafka_resp_err_t error) {
  switch (error) {
    case RD_KAFKA_RESP_ERR__FATAL:
    case RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET:
    case RD_KAFKA_RESP_ERR__NOT_IMPLEMENTED:
    case RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_INVALID_SESSION_TIMEOUT:
    case RD_KAFKA_RESP_ERR_INVALID_GROUP_ID:
      return true;
    default:
      return false;
  }
}

}  // namespace

Consumer::Consumer(Cluster& cluster, std::string topic, const std::string& group, std::vector<Property> fixed)
    : cluster_(cluster), topic_(std::move(topic)) {
  fixed.insert(fixed.end(), {{"group.id", group},
                             {"enable.auto.commit", "false"},
                             {"enable.auto.offset.store", "false"},
                             {"enable.partition.eof", "true"}});
  client_ = cluster.connect(
      RD_KAFKA_CONSUMER, consumer_defaults(cluster.settings()), fixed,
      [](rd_kafka_conf_t* conf) { rd_kafka_conf_set_events(conf, RD_KAFKA_EVENT_REBALANCE); });
  rd_kafka_poll_set_consumer(client_.get());
  events_.reset(rd_kafka_queue_get_consumer(client_.get()));
  commits_.reset(rd_kafka_queue_new(client_.get()));
}

Consumer::~Consumer() {
  if (!is_member_ || KafkaError(rd_kafka_consumer_close_queue(client_.get(), commits_.get()))) return;
  const double deadline = seconds_since_start() + kLeavingSeconds;
  while (rd_kafka_consumer_closed(client_.get()) == 0 && seconds_since_start() < deadline) {
    const Event event(rd_kafka_queue_poll(commits_.get(), 10));
    if (rd_kafka_event_type(event.get()) == RD_KAFKA_EVENT_REBALANCE)
      apply_assignment(rd_kafka_event_error(event.get()) == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS,
                       rd_kafka_event_topic_partition_list(event.get()));
  }
  // Destroying a member that still waits for its brokers would wait too. The process is about to end.
  if (rd_kafka_consumer_closed(client_.get()) == 0) std::ignore = client_.release();
}

std::int32_t Consumer::await_topic(bool was_seen) {
  return cluster_.await_topic(client_.get(), cluster_.open_topic(client_.get(), topic_).get(), was_seen);
}

void Consumer::subscribe() {
  const rd_kafka_resp_err_t error =
      rd_kafka_subscribe(client_.get(), partition_list(topic_, {{RD_KAFKA_PARTITION_UA, 0}}).get());
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR)
    throw run_error("Cannot subscribe to topic {}: {}.", topic_, rd_kafka_err2str(error));
  is_member_ = true;
}

void Consumer::assign(const Offsets& offsets) {
  const rd_kafka_resp_err_t error = rd_kafka_assign(client_.get(), partition_list(topic_, offsets).get());
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR)
    throw run_error("Cannot read topic {}: {}.", topic_, rd_kafka_err2str(error));
}

bool Consumer::poll(int milliseconds, const Handlers& handlers) {
  const Event event(rd_kafka_queue_poll(events_.get(), milliseconds));
  const rd_kafka_event_type_t type = rd_kafka_event_type(event.get());
  if (type == RD_KAFKA_EVENT_FETCH) handlers.message(*rd_kafka_event_message_next(event.get()));
  if (type == RD_KAFKA_EVENT_REBALANCE) rebalance(event.get(), handlers);
  if (type == RD_KAFKA_EVENT_ERROR) handle_error(event.get(), handlers);
  return event != nullptr;
}

void Consumer::handle_error(rd_kafka_event_t* event, const Handlers& handlers) {
  const rd_kafka_resp_err_t error = rd_kafka_event_error(event);
  if (error == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
    const Owned<rd_kafka_topic_partition_t, rd_kafka_topic_partition_destroy> end(
        rd_kafka_event_topic_partition(event));
    if (end) handlers.end(end->partition, end->offset);
    return;
  }
  const std::string text = fmt::format("Reading topic {}: {}", topic_, rd_kafka_event_error_string(event));
  if (is_permanent(error) || rd_kafka_event_error_is_fatal(event) != 0)
    throw run_error("{}", cluster_.settings().redact(text));
  cluster_.warn(text);
}

void Consumer::rebalance(rd_kafka_event_t* event, const Handlers& handlers) {
  rd_kafka_topic_partition_list_t* list = rd_kafka_event_topic_partition_list(event);
  const std::span entries(list->elems, static_cast<std::size_t>(list->cnt));
  std::vector<std::int32_t> partitions;
  for (const auto& entry : entries) partitions.push_back(entry.partition);
  const bool assigns = rd_kafka_event_error(event) == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS;
  try {
    if (!assigns) handlers.revoked(partitions, rd_kafka_assignment_lost(client_.get()) != 0);
    const Offsets starts = assigns ? handlers.assigned(partitions) : Offsets();
    for (auto& entry : entries) {
      if (starts.contains(entry.partition)) entry.offset = starts.at(entry.partition);
    }
  } catch (const Error&) {
    // The member cannot leave while the event is unanswered.
    apply_assignment(assigns, list);
    throw;
  }
  apply_assignment(assigns, list);
}

void Consumer::apply_assignment(bool assigns, rd_kafka_topic_partition_list_t* list) {
  if (!is_cooperative()) {
    rd_kafka_assign(client_.get(), assigns ? list : nullptr);
  } else if (const KafkaError error{(assigns ? rd_kafka_incremental_assign : rd_kafka_incremental_unassign)(
                 client_.get(), list)}) {
    cluster_.warn(rd_kafka_error_string(error.get()));
  }
}

bool Consumer::is_cooperative() const {
  const char* protocol = rd_kafka_rebalance_protocol(client_.get());
  return protocol != nullptr && std::string_view(protocol) == "COOPERATIVE";
}

void Consumer::commit(const Offsets& offsets) {
  const auto note = [](rd_kafka_t* /*client*/, rd_kafka_resp_err_t error,
                       rd_kafka_topic_partition_list_t* list, void* opaque) {
    auto& consumer = *static_cast<Consumer*>(opaque);
    for (int i = 0; list != nullptr && i < list->cnt && error == RD_KAFKA_RESP_ERR_NO_ERROR; ++i)
      error = list->elems[i].err;
    consumer.committing_ = false;
    consumer.commit_failed_ = error != RD_KAFKA_RESP_ERR_NO_ERROR;
  };
  committing_ = rd_kafka_commit_queue(client_.get(), partition_list(topic_, offsets).get(), commits_.get(),
                                      note, this) == RD_KAFKA_RESP_ERR_NO_ERROR;
  commit_failed_ = !committing_;
}

bool Consumer::is_committing(int wait_milliseconds) {
  if (committing_) rd_kafka_queue_poll_callback(commits_.get(), wait_milliseconds);
  return committing_;
}

std::pair<std::int64_t, std::int64_t> Consumer::bounds(std::int32_t partition) const {
  std::pair<std::int64_t, std::int64_t> found{RD_KAFKA_OFFSET_INVALID, RD_KAFKA_OFFSET_INVALID};
  rd_kafka_get_watermark_offsets(client_.get(), topic_.c_str(), partition, &found.first, &found.second);
  return found;
}

}  // namespace wearcast::stream
