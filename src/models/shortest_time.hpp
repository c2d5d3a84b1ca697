#pragma once

#include <cmath>
#include <limits>

#include "wearcast/core/error.hpp"
#include "wearcast/models/learner.hpp"

namespace wearcast {

/// Collective. The smallest positive label, which stands in for times of 0 in AFT's loss.
inline double shortest_time(const Communicator& comm, const Examples& examples) {
  double shortest = std::numeric_limits<double>::infinity();
  for (std::size_t row = 0; row < examples.rows.size(); ++row) {
    if (examples.rows[row] != 0 && examples.label()[row] > 0)
      shortest = std::min(shortest, examples.label()[row]);
  }
  comm.min({&shortest, 1});
  if (std::isinf(shortest)) throw input_error("The AFT loss needs a time above 0, and these rows have none.");
  return shortest;
}

}  // namespace wearcast
