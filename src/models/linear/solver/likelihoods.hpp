#pragma once

// Each model's terms for a block of rows, compiled for each SIMD target. All targets give the same bits.

#include <cmath>
#include <optional>

#include "linear/solver/kernels.hpp"
#include "wearcast/core/distributions.hpp"

namespace wearcast::linear {

/// Minus the log likelihood, without the scale's part. The combination is the standardised log time.
void life_terms(Distribution distribution, std::span<const Censoring> censoring, RowTerms& terms);

/// A GLM's family and link.
struct GlmShape {
  /// Set for the binomial family, whose link is this distribution's quantile function.
  std::optional<Distribution> binomial;
  /// In other families, the variance goes with this power of the mean.
  double variance_power = 0;
  /// The linear predictor is this power of the mean, or for 0 its log.
  double link_power = 1;

  double link(double mean) const;
  /// Missing where the link has no mean.
  double mean(double predictor) const;
  /// Whether a linear predictor of 0 or less has no meaningful mean.
  bool needs_positive_predictor() const {
    return !binomial && link_power != 0 && (variance_power > 0 || std::abs(link_power) != 1);
  }
};

/// Half the deviance, with Fisher's expected curvature. The combination is the linear predictor. For a
/// binomial label between 0 and 1, the value is off by a constant.
void glm_terms(const GlmShape& shape, std::span<const double> labels, RowTerms& terms);

}  // namespace wearcast::linear
