#pragma once

#include "wearcast/api/dataset.hpp"

namespace wearcast::api {

/// Collective. The milliseconds within which `stream` scores 19 of 20 lone records with such a model. The
/// model is fitted briefly and on few rows, since its time depends only on its size.
double measure_latency(const Communicator& comm, const TrainingData& data, const std::string& family,
                       std::int64_t lookback, std::int64_t seeds);

}  // namespace wearcast::api
