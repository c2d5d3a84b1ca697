#pragma once

#include <optional>
#include <vector>

#include "wearcast/core/exact_sum.hpp"
#include "wearcast/models/learner.hpp"

namespace wearcast {

struct CentreAndSpread {
  double centre;
  double spread;
};

/// Collective. If a few wild values make the standard deviation far wider than the range of the other masked
/// rows, returns the median and a spread of those. `seen` are the moments of the same rows.
std::optional<CentreAndSpread> scale_without_outliers(const Communicator& comm, const BlockReader& column,
                                                      const RowMask& rows, const Moments& seen);

enum class Outliers : std::uint8_t { counted, ignored };

/// Standardises the features of a design: (value - offset) * factor.
struct FeatureScaling {
  std::vector<double> offsets;
  /// A feature that is constant in training gets 0, and an indicator 1, since a rare one would become huge.
  std::vector<double> factors;

  /// Collective. From the masked rows, or with windows their own steps. Outliers that are ignored become
  /// huge, so a model must cut them off.
  static FeatureScaling fit(const Communicator& comm, const Design& design, const RowMask& rows,
                            Outliers outliers = Outliers::counted);
  static FeatureScaling load(const Json& json, std::size_t features);
  void save(Json& json) const;
};

/// The mean of one feature over a window.
inline double window_mean(const StepFeatures& steps, const RowWindow& window, std::size_t feature) {
  // Relative to the latest value, so that a constant stays exact.
  const double latest = steps.at(window.last)[feature];
  const double* first = steps.at(window.first) + feature;
  const double sum =
      lane_sum(window.length(), [&](std::size_t i) { return first[i * steps.width] - latest; });
  return latest + sum / static_cast<double>(window.length());
}

/// Collective. The weighted sum of `term(row)` over the examples' rows.
template <class Term>
double weighted_sum(const Communicator& comm, const Examples& examples, Term term) {
  ExactSum sum;
  for (std::size_t row = 0; row < examples.rows.size(); ++row) {
    if (examples.rows[row] != 0) sum.add(term(row) * (examples.weights ? (*examples.weights)[row] : 1));
  }
  return comm.sum(sum);
}

}  // namespace wearcast
