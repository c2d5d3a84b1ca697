#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "wearcast/models/learner.hpp"

namespace wearcast::linear {

struct LinearPredictor {
  double intercept = 0;
  /// One per feature, 0 for those left out.
  std::vector<double> coefficients;

  /// The intercept, each coefficient times its feature, and the offset, for every row of the share.
  Buffer<double> values(const Design& design) const;
};

/// Standard errors in the data's own units: the intercept's, each feature's and, for AFT, that of the log of
/// the scale. They are missing for what was not estimated.
struct Inference {
  /// If rows were independent.
  std::vector<double> errors;
  /// If only clusters are. Empty without two or more of them.
  std::vector<double> clustered_errors;
  std::int64_t clusters = 0;
  /// Of the t distribution that tests a coefficient; 0 for the normal.
  double degrees = 0;

  bool is_clustered() const { return !clustered_errors.empty(); }
  /// The clustered errors if there are any, and else the plain ones.
  std::span<const double> best_errors() const { return is_clustered() ? clustered_errors : errors; }
};

/// A linear model over a design's features, and how its fit went.
struct LinearFit {
  /// One, or in a multinomial model one per class.
  std::vector<LinearPredictor> predictors;
  /// The features that were constant, or combinations of earlier ones, on the training rows.
  /// A penalty shares the effect among dependent features instead, as in glmnet.
  std::vector<std::size_t> left_out;
  /// The scale of the errors: of the log life in AFT, and of the label under Huber's loss.
  std::optional<double> scale;
  bool converged = false;
  std::int64_t iterations = 0;
  /// On request, for a fit that converged without a penalty.
  std::optional<Inference> inference;
  /// On request: deviances, dispersion, AIC and the like, by name.
  std::vector<std::pair<std::string, double>> statistics;
};

}  // namespace wearcast::linear
