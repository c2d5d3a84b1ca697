#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "wearcast/features/design.hpp"

namespace wearcast {

/// A fit holds square matrices of this size on every rank, and its time grows with the cube.
inline constexpr std::size_t kMostLinearFeatures = 2000;

/// A linear predictor over a design's features, and how its fit went.
struct LinearFit {
  double intercept = 0;
  /// One per feature, 0 for those left out.
  std::vector<double> coefficients;
  /// The features that were constant, or combinations of earlier ones, on the training rows.
  /// A ridge penalty shares the effect among dependent features instead, as in glmnet.
  std::vector<std::size_t> left_out;
  /// AFT only: the scale of the log life's error, which is 1 / the Weibull shape.
  std::optional<double> scale;
  bool converged = false;
  std::int64_t iterations = 0;
  /// Whole sentences for the user: what was left out, counted or not reached.
  std::vector<std::string> notes;
};

/// The intercept plus each coefficient times its feature, for every row of the share.
void linear_predictor(const LinearFit& fit, const Design& design, std::span<double> out);

}  // namespace wearcast
