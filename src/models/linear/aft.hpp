#pragma once

#include "linear/linear_fit.hpp"

namespace wearcast {

const std::vector<Parameter>& aft_parameters();

/// An accelerated failure time model. The labels are times, which are not negative, and the design has no
/// missing values. Throws an input error on every rank if no finite estimate exists.
LinearFit fit_aft(const Communicator& comm, const Examples& examples, const Parameters& parameters,
                  const LinearOptions& options = {});

Buffer<double> median_life(const LinearFit& fit, const Design& design, const Parameters& parameters);

}  // namespace wearcast
