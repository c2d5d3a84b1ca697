#pragma once

#include "wearcast/core/observer.hpp"
#include "wearcast/core/parameters.hpp"
#include "wearcast/linear/linear_fit.hpp"

namespace wearcast {

const std::vector<Parameter>& gaussian_parameters();

/// Least squares on the masked rows, with glmnet's ridge penalty. The design has no missing values.
LinearFit fit_gaussian(const Communicator& comm, const Design& design, std::span<const double> labels,
                       const RowMask& rows, const Parameters& parameters,
                       const Observer& observer = keep_going);

}  // namespace wearcast
