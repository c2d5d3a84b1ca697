#pragma once

#include "linear/settings.hpp"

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
  /// Valid if rows are independent.
  std::vector<double> errors;
  /// Valid if tools are independent. Empty with fewer than two tools.
  std::vector<double> clustered_errors;
  std::int64_t clusters = 0;
  /// The degrees of freedom of the t test of a coefficient, or 0 for a z test.
  double degrees = 0;
  /// For AFT with few features: the covariance matrix behind `errors_for_tests`, row after row.
  std::vector<double> covariances;

  bool is_clustered() const { return !clustered_errors.empty(); }
  std::span<const double> errors_for_tests() const { return is_clustered() ? clustered_errors : errors; }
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
  /// With `summarize`, for a fit that converged without a penalty.
  std::optional<Inference> inference;
  /// With `summarize`: deviances, dispersion, AIC and the like, by name.
  std::vector<std::pair<std::string, double>> statistics;
};

// These fits are collective, and the design has no missing values. Each throws an input error on every rank
// if no finite estimate exists.

/// Least squares with glmnet's elastic net, or Huber's loss.
LinearFit fit_gaussian(const Communicator& comm, const Examples& examples, const GaussianSettings& settings,
                       const FitOptions& options);
/// The settings are settled, and the labels are within their range.
LinearFit fit_glm(const Communicator& comm, const Examples& examples, const GlmSettings& settings,
                  const FitOptions& options);
LinearFit fit_logistic(const Communicator& comm, const Examples& examples, const LogisticSettings& settings,
                       const FitOptions& options);
/// An accelerated failure time model. The labels are times, which are not negative.
LinearFit fit_aft(const Communicator& comm, const Examples& examples, const AftSettings& settings,
                  const FitOptions& options);
/// For `fit_gaussian`: Huber's loss with a jointly fitted scale (Owen 2007), as in Spark. It has no lasso.
LinearFit fit_huber(const Columns& columns, GaussianSettings settings, const FitOptions& options);

}  // namespace wearcast::linear
