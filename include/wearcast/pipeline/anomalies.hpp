#pragma once

#include "wearcast/dataset/labels.hpp"
#include "wearcast/features/feature_map.hpp"

namespace wearcast {

/// The name of each feature of a detector. A column's is its own.
std::vector<std::string> watched_signals(const FeatureMap& features);

/// The columns `score`, `alarm` and `cause`, from a detector's outputs. Only a row with an alarm has a cause.
std::vector<Column> anomaly_columns(const FeatureMap& features, Predictions outputs);

/// Collective. Takes a quarter out of `training`, to set the threshold by. With four or more tools that is
/// whole tools, since new ones differ more than later rows do. With fewer, it is the last rows of each.
RowMask hold_out_healthy_rows(const Communicator& comm, const Dataset& data, RowMask& training);

}  // namespace wearcast
