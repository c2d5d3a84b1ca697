#include "kafka/cluster.hpp"

#include <array>
#include <chrono>
#include <mutex>
#include <thread>

#include "wearcast/core/error.hpp"
#include "wearcast/io/files.hpp"
#include "wearcast/parallel/job.hpp"

namespace wearcast::stream {
namespace {

constexpr double kQuietSeconds = 30;
constexpr std::size_t kMostWarnings = 1000;
constexpr int kMetadataMilliseconds = 2000;
constexpr int kDebugLevel = 7;
constexpr std::chrono::milliseconds kRetryPause{100};

// The log callback's only argument is the client, whose opaque pointer the producer needs. It may also be
// called by a client that had to be abandoned.
std::recursive_mutex log_mutex;
const Cluster* logging_cluster = nullptr;

/// librdkafka's own complaints quote the name and the value, and either may be a secret on the wrong line.
void set_property(rd_kafka_conf_t* conf, const Property& property, const KafkaSettings& settings) {
  std::array<char, 512> complaint{};
  const rd_kafka_conf_res_t result = rd_kafka_conf_set(conf, property.name.c_str(), property.value.c_str(),
                                                       complaint.data(), complaint.size());
  if (result == RD_KAFKA_CONF_OK) return;
  if (property.line == 0) throw run_error("librdkafka: {}", settings.redact(complaint.data()));
  if (result == RD_KAFKA_CONF_UNKNOWN)
    throw input_error("{}: librdkafka {} has no property of that name. Its CONFIGURATION.md lists them.",
                      settings.locate(property), rd_kafka_version_str());
  const bool is_java = property.name == "sasl.jaas.config" || property.name.starts_with("ssl.truststore");
  throw input_error(
      "{}: librdkafka {} does not take that value of {}.{}", settings.locate(property),
      rd_kafka_version_str(), property.name,
      is_java ? " In place of Java's properties, use sasl.username, sasl.password and ssl.ca.location." : "");
}

struct TopicStatus {
  rd_kafka_resp_err_t error;
  /// 0 with an error.
  std::int32_t partitions;
};

/// Nothing if no broker answers.
std::optional<TopicStatus> ask_about(rd_kafka_t* client, rd_kafka_topic_t* topic) {
  const rd_kafka_metadata_t* answer = nullptr;
  if (rd_kafka_metadata(client, 0, topic, &answer, kMetadataMilliseconds) != RD_KAFKA_RESP_ERR_NO_ERROR)
    return std::nullopt;
  const Owned<const rd_kafka_metadata_t, rd_kafka_metadata_destroy> metadata(answer);
  if (metadata->topic_cnt == 0) return TopicStatus{RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART, 0};
  const rd_kafka_metadata_topic_t& found = metadata->topics[0];
  return TopicStatus{found.err, found.err == RD_KAFKA_RESP_ERR_NO_ERROR ? found.partition_cnt : 0};
}

}  // namespace

void destroy_client(rd_kafka_t* client) {
  rd_kafka_destroy_flags(client, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
}

Partitions partition_list(const std::string& topic, const Offsets& offsets) {
  Partitions list(rd_kafka_topic_partition_list_new(static_cast<int>(offsets.size())));
  for (const auto& [partition, offset] : offsets)
    rd_kafka_topic_partition_list_add(list.get(), topic.c_str(), partition)->offset = offset;
  return list;
}

Cluster::Cluster(const KafkaOptions& options, Monitor monitor)
    : options_(options), monitor_(std::move(monitor)) {
  if (options.brokers.find('@') != std::string::npos)
    throw input_error(
        "[[brokers]] takes HOST:PORT,... Put a user and a password in the file of [[kafka-config]].");
  if (!options.settings_path.empty()) settings_ = {read_file(options.settings_path), options.settings_path};
  const std::lock_guard lock(log_mutex);
  logging_cluster = this;
}

Cluster::~Cluster() {
  const std::lock_guard lock(log_mutex);
  logging_cluster = nullptr;
}

void Cluster::log(const rd_kafka_t* /*client*/, int level, const char* facility, const char* text) {
  // One settings file serves producers and consumers, so each ignores some properties.
  if (std::string_view(text).find("will be ignored by this") != std::string_view::npos) return;
  const std::lock_guard lock(log_mutex);
  if (logging_cluster == nullptr) return;
  if (level < kDebugLevel) return logging_cluster->warn(text);
  logging_cluster->monitor_.log(
      logging_cluster->settings_.redact(fmt::format("Kafka: {}: {}", facility, text)));
}

void Cluster::warn(const std::string& text) const {
  const std::lock_guard lock(log_mutex);
  if (warned_.size() > kMostWarnings) warned_.clear();
  const double now = seconds_since_start();
  const auto [entry, is_new] = warned_.try_emplace(text.substr(0, text.find(" (after ")), now);
  if (!is_new && now < entry->second + kQuietSeconds) return;
  entry->second = now;
  const bool is_of_login = text.find("SASL authentication error") != std::string::npos;
  was_login_refused_ = was_login_refused_ || is_of_login;
  monitor_.log("Kafka: " + settings_.redact(text) + (is_of_login ? '.' + scram_advice() : ""));
}

Client Cluster::connect(rd_kafka_type_t type, const std::vector<Property>& defaults,
                        const std::vector<Property>& fixed,
                        const std::function<void(rd_kafka_conf_t*)>& adjust) const {
  const std::vector<Property> usual{{"client.id", "wearcast"},
                                    {"socket.nagle.disable", "true"},
                                    {"socket.keepalive.enable", "true"},
                                    {"reconnect.backoff.max.ms", "2000"},
                                    {"log.thread.name", "false"}};
  const std::vector<Property> brokers{{"bootstrap.servers", options_.brokers}};
  Owned<rd_kafka_conf_t, rd_kafka_conf_destroy> conf(rd_kafka_conf_new());
  for (const auto* properties : {&usual, &defaults, &settings_.properties(), &fixed, &brokers}) {
    for (const Property& property : *properties) set_property(conf.get(), property, settings_);
  }
  rd_kafka_conf_set_log_cb(conf.get(), log);
  if (adjust) adjust(conf.get());
  std::array<char, 512> complaint{};
  rd_kafka_conf_t* given = conf.release();
  Client client(rd_kafka_new(type, given, complaint.data(), complaint.size()));
  if (client) return client;
  conf.reset(given);
  throw input_error("librdkafka cannot start with these settings: {}", settings_.redact(complaint.data()));
}

Topic Cluster::open_topic(rd_kafka_t* client, const std::string& name) const {
  Topic topic(rd_kafka_topic_new(client, name.c_str(), nullptr));
  if (!topic)
    throw input_error("Topic {} cannot be used: {}.", name, rd_kafka_err2str(rd_kafka_last_error()));
  return topic;
}

std::string Cluster::scram_advice() const {
  // Before 2.6.1, librdkafka repeats its nonce in the last message, which Kafka 4 no longer lets pass.
  constexpr int kVersionWithValidScram = 0x02060100;
  if (!settings_.uses_scram() || rd_kafka_version() >= kVersionWithValidScram) return {};
  return fmt::format(
      " librdkafka {} cannot log in to Kafka 4 by SCRAM, even with the right password. For such brokers, "
      "install "
      "librdkafka 2.6.1 or later, or use another sasl.mechanism.",
      rd_kafka_version_str());
}

Error Cluster::no_answer_error() const {
  const std::lock_guard lock(log_mutex);
  if (was_login_refused_) {
    return run_error("The brokers at {} refused the login. Check the SASL settings in [[kafka-config]].{}",
                     options_.brokers, scram_advice());
  }
  return run_error(
      "No broker at {} answered within {:g} s. Check the address, and any TLS and SASL settings in "
      "[[kafka-config]].{}",
      options_.brokers, options_.connect_seconds, scram_advice());
}

std::int32_t Cluster::await_topic(rd_kafka_t* client, rd_kafka_topic_t* topic, bool was_seen) {
  const std::string name = rd_kafka_topic_name(topic);
  const double deadline = seconds_since_start() + options_.connect_seconds;
  for (; !wants_stop(); std::this_thread::sleep_for(kRetryPause)) {
    const std::optional<TopicStatus> status = ask_about(client, topic);
    const bool is_late = !was_seen && seconds_since_start() > deadline;
    if (!status && is_late) throw no_answer_error();
    if (!status) continue;
    if (status->partitions > 0) return status->partitions;
    if (is_late || (!was_seen && status->error == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED)) {
      const bool is_absent_input = rd_kafka_type(client) == RD_KAFKA_CONSUMER &&
                                   status->error == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART;
      throw input_error("Topic {} cannot be used: {}. {}", name, rd_kafka_err2str(status->error),
                        is_absent_input
                            ? message("Brokers do not create a topic for a program that only reads it. Check "
                                      "[[input-topic]], or create the topic, or start its producer first.")
                            : "Create it or get access to it, or name another.");
    }
    warn(fmt::format("Waiting for topic {}: {}.", name, rd_kafka_err2str(status->error)));
  }
  return 0;
}

bool Cluster::wants_stop() {
  if (!stopped_at_ && monitor_.wants_stop()) stopped_at_ = seconds_since_start();
  return stopped_at_.has_value();
}

bool Cluster::is_out_of_time() {
  return wants_stop() && seconds_since_start() > stopped_at_.value_or(0) + kDrainSeconds;
}

}  // namespace wearcast::stream
