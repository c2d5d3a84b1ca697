#pragma once

#include "linear/columns.hpp"
#include "linear/gaussian.hpp"

namespace wearcast::linear {

/// Huber's loss with a jointly fitted scale (Owen 2007), as in Spark and scikit-learn. It has no lasso.
LinearFit fit_huber(const Columns& columns, GaussianSettings settings, const FitOptions& options);

}  // namespace wearcast::linear
