#pragma once

#include "linear/linear_fit.hpp"

namespace wearcast {

const std::vector<Parameter>& gaussian_parameters();

/// Least squares with glmnet's elastic net, or Huber's loss. The design has no missing values.
LinearFit fit_gaussian(const Communicator& comm, const Examples& examples, const Parameters& parameters,
                       const LinearOptions& options = {});

}  // namespace wearcast
