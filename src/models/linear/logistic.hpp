#pragma once

#include "linear/linear_fit.hpp"
#include "linear/settings.hpp"

namespace wearcast::linear {

struct LogisticSettings : LinearSettings {
  enum class Kind { automatic, binomial, multinomial };

  Kind family = Kind::automatic;

  void bind(const ParameterBinder& bind);
};

/// Binomial or multinomial regression of the examples' classes.
LinearFit fit_logistic(const Communicator& comm, const Examples& examples, const LogisticSettings& settings,
                       const FitOptions& options = {});

}  // namespace wearcast::linear
