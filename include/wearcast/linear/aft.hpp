#pragma once

#include "wearcast/linear/linear_fit.hpp"

namespace wearcast {

const std::vector<Parameter>& aft_parameters();

/// An accelerated failure time model. The labels are times, which are not negative, and `failed` is 1 where
/// the failure was seen at that time and 0 where the tool was still working. The design has no missing
/// values. Throws an input error on every rank if no finite estimate exists.
LinearFit fit_aft(const Communicator& comm, const Examples& examples, const RowMask& failed,
                  const Parameters& parameters, const LinearOptions& options = {});

/// For each row, the time by which this share of such tools has failed.
Buffer<double> life_quantile(const LinearFit& fit, const Design& design, const Parameters& parameters,
                             double probability);

}  // namespace wearcast
