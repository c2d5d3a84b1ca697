#include "kafka/producer.hpp"

#include <array>

#include "wearcast/core/error.hpp"

namespace wearcast::stream {

Producer::Producer(Cluster& cluster, const char* timeout_milliseconds) : cluster_(cluster) {
  // Without idempotence, only one request at a time keeps retries in order.
  // The partitioner is that of Java's clients, so that a tool has the same partition whoever sends it.
  client_ = cluster.connect(RD_KAFKA_PRODUCER,
                            {{"enable.idempotence", "true"},
                             {"max.in.flight", cluster.settings().is_idempotent() ? "5" : "1"},
                             {"message.timeout.ms", timeout_milliseconds},
                             {"partitioner", "murmur2_random"},
                             {"queue.buffering.max.kbytes", "65536"}},
                            {}, [this](rd_kafka_conf_t* conf) {
                              rd_kafka_conf_set_opaque(conf, this);
                              rd_kafka_conf_set_dr_msg_cb(conf, report);
                            });
}

Producer::~Producer() {
  rd_kafka_purge(client_.get(),
                 RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT | RD_KAFKA_PURGE_F_NON_BLOCKING);
  rd_kafka_poll(client_.get(), 0);
}

void Producer::report(rd_kafka_t* /*client*/, const rd_kafka_message_t* message, void* producer) {
  std::string& failure = static_cast<Producer*>(producer)->failure_;
  if (message->err == RD_KAFKA_RESP_ERR_NO_ERROR) {
    --*static_cast<std::int64_t*>(message->_private);
  } else if (failure.empty()) {
    failure = fmt::format("A message for topic {} was not delivered: {}.", rd_kafka_topic_name(message->rkt),
                          rd_kafka_err2str(message->err));
  }
}

Producer::Destination Producer::open(const std::string& topic) {
  rd_kafka_topic_t* opened = topics_.emplace_back(cluster_.open_topic(client_.get(), topic)).get();
  return {opened, cluster_.await_topic(client_.get(), opened)};
}

void Producer::send(Destination to, std::string_view key, std::string_view value, std::int32_t partition) {
  while (rd_kafka_produce(to.topic, partition, RD_KAFKA_MSG_F_COPY, const_cast<char*>(value.data()),
                          value.size(), key.empty() ? nullptr : key.data(), key.size(),
                          &unconfirmed_.back()) != 0) {
    const rd_kafka_resp_err_t error = rd_kafka_last_error();
    poll(10);
    if (error != RD_KAFKA_RESP_ERR__QUEUE_FULL || cluster_.is_out_of_time())
      throw run_error("A message for topic {} cannot be sent: {}.", rd_kafka_topic_name(to.topic),
                      rd_kafka_err2str(error));
  }
  ++unconfirmed_.back();
}

void Producer::poll(int milliseconds) {
  rd_kafka_poll(client_.get(), milliseconds);
  if (!failure_.empty()) throw run_error("{}", failure_);
  std::array<char, 512> reason;
  if (rd_kafka_fatal_error(client_.get(), reason.data(), reason.size()) != RD_KAFKA_RESP_ERR_NO_ERROR)
    throw run_error("The producer has failed: {}", cluster_.settings().redact(reason.data()));
}

std::int64_t Producer::mark() {
  unconfirmed_.push_back(0);
  return first_mark_ + std::ssize(unconfirmed_) - 2;
}

bool Producer::is_confirmed(std::int64_t mark) {
  for (; unconfirmed_.size() > 1 && unconfirmed_.front() == 0; ++first_mark_) unconfirmed_.pop_front();
  return mark < first_mark_;
}

void Producer::flush(int milliseconds) {
  rd_kafka_flush(client_.get(), milliseconds);
  poll(0);
}

}  // namespace wearcast::stream
