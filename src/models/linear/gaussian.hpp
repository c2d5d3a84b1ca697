#pragma once

#include "linear/linear_fit.hpp"
#include "linear/settings.hpp"

namespace wearcast::linear {

struct GaussianSettings : LinearSettings {
  enum class Loss { squared, huber };

  Loss loss = Loss::squared;
  double epsilon = 1.35;

  void bind(const ParameterBinder& bind);
};

/// Least squares with glmnet's elastic net, or Huber's loss. The design has no missing values.
LinearFit fit_gaussian(const Communicator& comm, const Examples& examples, const GaussianSettings& settings,
                       const FitOptions& options = {});

}  // namespace wearcast::linear
