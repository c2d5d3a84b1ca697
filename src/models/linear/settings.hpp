#pragma once

#include "linear/glm_family.hpp"
#include "wearcast/core/settings.hpp"

namespace wearcast::linear {

/// The parameters that all linear models share.
struct LinearSettings {
  double reg_param = 0;
  double elastic_net_param = 0;
  bool standardization = true;
  bool fit_intercept = true;
  std::int64_t max_iter = 1000;
  double tol = 1e-12;
  std::string monotone = "none";
  /// By feature, the sign that its coefficient must have, or 0. The learner sets it from `monotone`.
  std::vector<int> signs;

  /// `elastic_net_param` and `monotone` are parameters only if `has_lasso`, and have an effect where
  /// `lasso_needs` hold.
  void bind_shared(const ParameterBinder& bind, bool has_lasso, std::vector<Condition> lasso_needs = {});
};

struct GaussianSettings : LinearSettings {
  enum class Loss { squared, huber };

  Loss loss = Loss::squared;
  double epsilon = 1.35;

  void bind(const ParameterBinder& bind);
};

struct GlmSettings : LinearSettings {
  /// Null stands for "auto". After `settle`, only a Tweedie family's link can be null.
  const GlmFamily* family = nullptr;
  const GlmLink* link = nullptr;
  double variance_power = 0;
  /// A number, or "auto".
  std::string link_power = "auto";

  void bind(const ParameterBinder& bind);
  /// Replaces each "auto". Throws an input error for a link or a power that the family cannot have.
  void settle(bool has_classes);

  /// `family` must not be null.
  LabelRange label_range() const;
  /// Call it after `settle`.
  GlmShape shape() const;
};

struct LogisticSettings : LinearSettings {
  enum class Kind { automatic, binomial, multinomial };

  Kind family = Kind::automatic;

  void bind(const ParameterBinder& bind);
};

struct AftSettings : LinearSettings {
  Distribution distribution = Distribution::extreme;

  void bind(const ParameterBinder& bind);
};

}  // namespace wearcast::linear
