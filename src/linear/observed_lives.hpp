#pragma once

#include <string>
#include <vector>

#include "linear/weibull.hpp"
#include "wearcast/linear/aft.hpp"

namespace wearcast::linear {

/// Times and events as the likelihood takes them.
struct ObservedLives {
  LifeBounds bounds;
  /// The masked rows that say something about a life.
  RowMask informative;
  /// Those of them that failed at a positive time.
  RowMask failed;
  /// What became of times of 0.
  std::vector<std::string> notes;
};

/// Collective. Throws an input error if no row failed at a positive time.
ObservedLives observe_lives(const Communicator& comm, const Lives& lives, const RowMask& rows);

}  // namespace wearcast::linear
