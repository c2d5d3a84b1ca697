#pragma once

#include "wearcast/core/observer.hpp"
#include "wearcast/core/parameters.hpp"
#include "wearcast/linear/linear_fit.hpp"

namespace wearcast {

struct Lives {
  /// Not negative on the rows that are fitted.
  std::span<const double> time;
  /// 1 where the failure was seen at that time, 0 where the tool was still working.
  std::span<const std::uint8_t> failed;
};

const std::vector<Parameter>& aft_parameters();

/// A Weibull accelerated failure time model of the masked rows. The design has no missing values.
/// Throws an input error on every rank if no finite estimate exists.
LinearFit fit_aft(const Communicator& comm, const Design& design, const Lives& lives, const RowMask& rows,
                  const Parameters& parameters, const Observer& observer = keep_going);

void median_life(const LinearFit& fit, const Design& design, std::span<double> out);

}  // namespace wearcast
