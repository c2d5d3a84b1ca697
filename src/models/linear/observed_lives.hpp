#pragma once

#include <vector>

#include "linear/likelihoods.hpp"
#include "wearcast/models/learner.hpp"

namespace wearcast::linear {

/// Times and events as the likelihood takes them.
struct ObservedLives {
  Buffer<double> log_times;
  std::vector<Censoring> sightings;
  /// The masked rows that say something about a life.
  RowMask informative;
  /// Those of them that failed at a positive time.
  RowMask failed;
  /// The number of these on all ranks. At least 1.
  std::int64_t failures = 0;
  /// What became of times of 0.
  Warnings warnings;
};

/// Collective. Throws an input error if no row failed at a positive time.
ObservedLives observe_lives(const Communicator& comm, const Examples& examples, const RowMask& failed);

}  // namespace wearcast::linear
