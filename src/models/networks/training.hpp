#pragma once

#include <vector>

#include "networks/coding.hpp"

namespace wearcast::networks {

struct TrainedNetwork {
  /// The network's, and then for lives that of the scale.
  std::vector<float> weights;
  /// The mean losses of each epoch. The second are there only with early stopping.
  std::vector<double> training_losses;
  std::vector<double> held_out_losses;

  /// The epoch that the weights are from, counted from 1.
  std::size_t best_epoch() const;
};

/// Collective. One network for each seed, or fewer if the observer stops the fit. Throws an input error if
/// one diverges.
std::vector<TrainedNetwork> train_networks(const Communicator& comm, const Examples& examples,
                                           const Coding& coding, const NetworkSettings& settings,
                                           const FitOptions& options);

}  // namespace wearcast::networks
