#pragma once

#include "networks/training.hpp"

namespace wearcast::networks {

/// It averages the outputs of the networks.
std::unique_ptr<Model> network_model(std::unique_ptr<Coding> coding, std::vector<TrainedNetwork> networks,
                                     const NetworkSettings& settings);
/// Throws an input error if the weights do not suit the settings.
std::vector<TrainedNetwork> read_networks(const Json& json, const Coding& coding,
                                          const NetworkSettings& settings);

/// For a design without windows: each row as a window of its own. The result refers to `windows`.
Design with_single_rows(const Design& design, std::vector<RowWindow>& windows);

}  // namespace wearcast::networks
