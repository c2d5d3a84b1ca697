#pragma once

#include "stream/kafka/cluster.hpp"
#include "stream/state_log.hpp"

namespace wearcast::stream {

/// Where each input partition's state is kept.
struct StateTopic {
  std::string name;
  std::int32_t partitions = 0;
  std::string input;
  std::string group;

  std::int32_t partition_of(std::int32_t input_partition) const { return input_partition % partitions; }
  std::string owner(std::int32_t input_partition) const;
};

/// The latest state of each input partition that has one. It waits out an outage, and gives nothing after a
/// stop.
std::optional<std::map<std::int32_t, RestoredChain>> read_states(
    Cluster& cluster, const StateTopic& topic, const std::vector<std::int32_t>& input_partitions);

}  // namespace wearcast::stream
