#pragma once

#include <span>
#include <string>
#include <vector>

#include "wearcast/explore/correlation.hpp"

namespace wearcast {

/// A group of rows in which a signal is unlike that of the other groups.
struct Anomaly {
  enum class Kind { level, noisy, stuck };

  Kind kind;
  std::size_t group;
  std::string signal;
  /// The group's mean or, if it is noisy, its standard deviation, and that statistic's median over groups.
  double value;
  double usual;
};

/// Collective. Finds none among fewer than three groups.
std::vector<Anomaly> find_anomalies(const Communicator& comm, const Column& groups,
                                    std::span<const Signal> signals);

struct GroupBoxes {
  /// What a group is, such as "machine".
  std::string noun;
  std::size_t total = 0;
  /// The groups that are drawn, in the input's order.
  std::vector<std::string> names;
  /// By signal, then by name.
  std::vector<std::vector<Box>> boxes;
};

/// Collective. If there are too many groups, it takes the anomalous ones and others from all over the input.
GroupBoxes boxes_by_group(const Communicator& comm, const Column& groups, std::span<const Signal> signals,
                          std::span<const Anomaly> anomalies);

}  // namespace wearcast
