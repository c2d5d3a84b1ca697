// What `stream` and `replay` share.
#pragma once

#include "command.hpp"
#include "wearcast/stream/options.hpp"

namespace wearcast::cli {

/// `--brokers`, `--kafka-config` and `--connect-timeout`, with `more` options that need brokers too.
OptionGroup kafka_options(const std::vector<Option>& more);
/// Nothing without `--brokers`. Throws an input error if another of the `group` is then on the command line.
std::optional<stream::KafkaOptions> kafka_wanted(const Arguments& arguments, const OptionGroup& group);
/// The option's value, which is required if there is no `fallback`.
std::string topic_named(const Arguments& arguments, const std::string& option,
                        const std::string& fallback = "");

/// Collective. Rank 0 does the work, with a group of its own, while the others sleep. SIGTERM and SIGINT ask
/// it to stop, and end it if it does not.
void run_live(const Communicator& world,
              const std::function<void(const Communicator&, const stream::Monitor&)>& work);

}  // namespace wearcast::cli
