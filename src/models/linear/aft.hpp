#pragma once

#include "linear/linear_fit.hpp"
#include "linear/settings.hpp"

namespace wearcast::linear {

struct AftSettings : LinearSettings {
  Distribution distribution = Distribution::extreme;

  void bind(const ParameterBinder& bind);
};

/// An accelerated failure time model. The labels are times, which are not negative, and the design has no
/// missing values. Throws an input error on every rank if no finite estimate exists.
LinearFit fit_aft(const Communicator& comm, const Examples& examples, const AftSettings& settings,
                  const FitOptions& options = {});

}  // namespace wearcast::linear
