#pragma once

#include "wearcast/core/distributions.hpp"
#include "wearcast/pipeline/pipeline.hpp"

namespace wearcast {

/// The distribution that an AFT model gives a life, around the median that it predicts before clipping.
struct LifeCurves {
  Distribution distribution;
  double scale;
  /// Longer lives count as this.
  double cap = std::numeric_limits<double>::infinity();

  /// For a pipeline whose model has `life_errors`.
  static LifeCurves of(const Pipeline& pipeline);

  // Both are of the life that is left at `age`, given survival so far.
  double quantile(double median, double age, double probability) const;
  /// Infinite for log-logistic lives of scale 1 and above.
  double mean(double median, double age) const;
};

}  // namespace wearcast
