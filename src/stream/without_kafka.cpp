// Stands in for kafka/ in a build without librdkafka.
#include "wearcast/core/error.hpp"
#include "wearcast/stream/replay.hpp"
#include "wearcast/stream/score.hpp"

#ifndef WEARCAST_KAFKA
namespace wearcast::stream {
namespace {

Error lacks_kafka() {
  return input_error(
      "This wearcast was built without librdkafka, which [[brokers]] needs. Install librdkafka 2.0 or later "
      "(Debian's librdkafka-dev, or conda-forge's librdkafka), then configure and build again. Pipes work "
      "without it.");
}

}  // namespace

void score_topics(const Pipeline& /*pipeline*/, const ScoringOptions& /*options*/,
                  const KafkaOptions& /*kafka*/, const GroupOptions& /*group*/, const Monitor& /*monitor*/) {
  throw lacks_kafka();
}

std::int64_t replay_to_topic(const Replay& /*replay*/, const KafkaOptions& /*kafka*/,
                             const std::string& /*topic*/, const Monitor& /*monitor*/) {
  throw lacks_kafka();
}

}  // namespace wearcast::stream
#endif
