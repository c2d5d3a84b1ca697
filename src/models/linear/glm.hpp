#pragma once

#include "linear/glm_family.hpp"
#include "linear/linear_fit.hpp"
#include "linear/settings.hpp"

namespace wearcast::linear {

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

  /// Needs a family.
  LabelRange label_range() const;
  /// Call it after `settle`.
  GlmShape shape() const;
};

/// A generalised linear model. The settings are settled, the design has no missing values, and the labels are
/// within their range.
LinearFit fit_glm(const Communicator& comm, const Examples& examples, const GlmSettings& settings,
                  const FitOptions& options = {});

}  // namespace wearcast::linear
