#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "linear/columns.hpp"
#include "linear/likelihoods.hpp"

namespace wearcast::linear {

struct GlmLink {
  std::string_view name;
  /// The linear predictor is this power of the mean, or for 0 its log.
  double power = 1;
  /// Set for a link of the binomial family, which is this distribution's quantile function instead.
  std::optional<Distribution> binomial;
};

/// What the AIC is computed from.
struct FittedGlm {
  const GlmShape& shape;
  const Columns& columns;
  std::span<const double> coefficients;
  double deviance;
};

struct GlmFamily {
  std::string_view name;
  /// Set if it suits only one.
  std::optional<Task> task;
  /// If empty, the link is a power that follows from the variance power.
  std::string_view canonical_link;
  bool is_binomial = false;
  /// The variance goes with this power of the mean. If it is not set, parameters give both powers.
  std::optional<double> variance_power;
  bool estimates_dispersion = true;
  /// Collective. R's AIC, before the coefficients are counted. It is missing if there is no likelihood.
  double (*aic)(const FittedGlm& fit);
};

std::span<const GlmFamily> glm_families();
std::span<const GlmLink> glm_links();

/// Half of each row's deviance, at the combination plus the offset. It refers to what `examples` does.
RowLoss glm_loss(const GlmShape& shape, const Examples& examples);
/// Collective. The sum of `glm_loss` for a model that meets every label. The deviance is measured from there.
double saturated_loss(const Communicator& comm, const GlmShape& shape, const Examples& examples);

}  // namespace wearcast::linear
