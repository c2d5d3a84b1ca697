#pragma once

#include "wearcast/core/portable_math.hpp"
#include "wearcast/models/learner.hpp"

namespace wearcast {

/// A Weibull life for each row: exp(location) times the cumulative hazard to the power of `scale`.
struct WeibullLives {
  Buffer<double> locations;
  double scale = 1;

  double hazard_at(std::size_t row, double age) const {
    return age > 0 ? portable_exp((portable_log(age) - locations[row]) / scale) : 0;
  }
  double age_at(std::size_t row, double hazard) const {
    return portable_exp(locations[row] + scale * portable_log(hazard));
  }
};

/// Collective. A quick AFT model of a sample of the examples, from which censored labels are estimated.
/// `encoding` is that of their features.
WeibullLives fit_weibull_lives(const Communicator& comm, const Examples& examples, Encoding encoding);

}  // namespace wearcast
