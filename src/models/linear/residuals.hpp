#pragma once

#include "linear/columns.hpp"
#include "linear/linear_fit.hpp"

namespace wearcast::linear {

/// Each masked row's label column less the predictor, as if summed with twice a double's digits and rounded
/// once (Ogita, Rump and Oishi's Dot2).
Buffer<double> precise_residuals(const Columns& columns, const LinearPredictor& predictor);

}  // namespace wearcast::linear
