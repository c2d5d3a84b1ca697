#pragma once

#include <span>
#include <vector>

#include "wearcast/pipeline/labels.hpp"
#include "wearcast/table/statistics.hpp"

namespace wearcast {

/// As scikit-learn defines them.
struct Metrics {
  std::int64_t rows = 0;
  double rmse = 0;
  double mse = 0;
  double mae = 0;
  double r2 = 0;
  double explained_variance = 0;
  /// With the weights of `CensoringWeights`; the same as `rmse` if no row is censored.
  double weighted_rmse = 0;
};

/// Failed rows alone hold too few long lives, since those are censored more often. Each is weighted by one
/// over the chance that censoring let a life of its length be seen, by Kaplan and Meier's estimate.
class CensoringWeights {
 public:
  /// Every weight is 1.
  CensoringWeights() = default;
  CensoringWeights(const Communicator& comm, const Share& share, const Labels& labels, const RowMask& rows);

  bool all_one() const { return times_.empty(); }
  double of(double life) const;

 private:
  /// Lives above `times_[i]` have `weights_[i]`.
  std::vector<double> times_;
  std::vector<double> weights_;
};

/// The errors of some predictions, in a form that pools over folds.
struct Errors {
  Moments label;
  Moments error;
  double absolute = 0;
  double weights = 0;
  double weighted_squares = 0;

  /// Rounds, so pool in a fixed order.
  Errors& operator+=(const Errors& other);
  bool finite() const;
  /// There must be a row.
  Metrics metrics() const;
};

/// Of the masked rows that failed. A censored row has no known error.
Errors measure_errors(const Communicator& comm, const Labels& labels, std::span<const double> predictions,
                      const RowMask& rows, const CensoringWeights& weights = {});

}  // namespace wearcast
