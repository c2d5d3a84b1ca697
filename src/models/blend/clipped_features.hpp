#pragma once

#include "windows/feature_scaling.hpp"

namespace wearcast::blend {

/// Standardises features, and cuts them off. A sensor that behaves unlike those of a few training tools then
/// cannot pull a prediction far.
struct ClippedScaling : FeatureScaling {
  static constexpr double kLargest = 4;

  double operator()(std::size_t feature, double value) const {
    return std::clamp((value - offsets[feature]) * factors[feature], -kLargest, kLargest);
  }

  /// A design with its own copy of the features.
  Design apply(const Design& design) const {
    Design scaled{.share = design.share};
    for (std::size_t j = 0; j < design.features.size(); ++j) {
      Buffer<double> values(design.share.rows);
      std::ranges::transform(design.features[j].read({0, values.size()}, values.data()), values.begin(),
                             [&](double value) { return (*this)(j, value); });
      scaled.features.push_back(
          {.name = design.features[j].name, .source = keep(std::move(values), scaled.computed)});
    }
    return scaled;
  }
};

}  // namespace wearcast::blend
