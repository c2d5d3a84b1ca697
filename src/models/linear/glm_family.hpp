#pragma once

#include "linear/columns.hpp"
#include "linear/likelihoods.hpp"
#include "wearcast/core/parameters.hpp"

namespace wearcast::linear {

struct GlmFamily {
  std::string name;
  GlmShape shape;

  /// For `glm`'s parameters.
  static GlmFamily of(Parameters parameters);

  bool estimates_dispersion() const { return name != "binomial" && name != "poisson"; }
  /// Half of each row's deviance, at the combination plus the offset. It refers to what `examples` does.
  RowLoss loss(const Examples& examples) const;
  /// Collective. What the sum of that loss is above half the deviance.
  double least_loss(const Communicator& comm, const Examples& examples) const;
  /// Collective. R's AIC, before the coefficients are counted. It is missing if there is no likelihood.
  double aic(const Columns& columns, std::span<const double> coefficients, double deviance) const;
};

}  // namespace wearcast::linear
