#pragma once

#include <functional>
#include <map>
#include <vector>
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

using LifeModel = std::function<WeibullLives(const Design&)>;

/// The models that `fit_weibull_lives` has fitted, by the hashes of their samples' columns. Most candidates
/// of a study have the same sample in a fold.
struct KnownLifeModels {
  std::map<std::vector<std::size_t>, LifeModel> by_sample;
};

/// Collective. A quick AFT model of a sample of the examples, from which censored labels are estimated.
/// `encoding` is that of their features. `known` saves time, and changes no result.
WeibullLives fit_weibull_lives(const Communicator& comm, const Examples& examples, Encoding encoding,
                               KnownLifeModels* known = nullptr);

}  // namespace wearcast
