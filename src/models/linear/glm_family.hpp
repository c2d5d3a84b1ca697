#pragma once

#include "linear/solver/columns.hpp"
#include "linear/solver/likelihoods.hpp"

namespace wearcast::linear {

struct GlmLink {
  std::string_view name;
  /// `power` and `binomial` become `GlmShape`'s `link_power` and `binomial`.
  double power = 1;
  std::optional<Distribution> binomial;
};

struct FittedGlm {
  const GlmShape& shape;
  const Columns& columns;
  std::span<const double> coefficients;
  double deviance;
  double saturated_loss;
};

struct GlmFamily {
  std::string_view name;
  /// Set if it suits only one task.
  std::optional<Task> task = Task::regression;
  /// If empty, the link is a power that follows from the variance power.
  std::string_view canonical_link;
  bool is_binomial = false;
  /// The variance goes with this power of the mean. If it is not set, parameters give both powers.
  std::optional<double> variance_power;
  bool estimates_dispersion = true;
  /// Collective. R's AIC, before the coefficients are counted. It is missing if there is no likelihood.
  double (*aic)(const FittedGlm& fit) = [](const FittedGlm& /*fit*/) { return kMissing; };
};

std::span<const GlmFamily> glm_families();
std::span<const GlmLink> glm_links();

/// Half of each row's deviance, at the combination plus the offset. It refers to what `examples` does.
RowLoss glm_loss(const GlmShape& shape, const Examples& examples);
/// Collective. The sum of `glm_loss` for a model that meets every label. The deviance is measured from there.
double saturated_loss(const GlmShape& shape, const Columns& columns);

}  // namespace wearcast::linear
