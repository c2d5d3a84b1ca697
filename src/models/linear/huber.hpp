#pragma once

#include "linear/columns.hpp"
#include "linear/linear_fit.hpp"

namespace wearcast::linear {

/// Huber's loss with a jointly fitted scale (Owen 2007), as in Spark and scikit-learn.
LinearFit fit_huber(const Columns& columns, const Parameters& parameters, const Observer& observer);

}  // namespace wearcast::linear
