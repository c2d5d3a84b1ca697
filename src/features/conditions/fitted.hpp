#pragma once

#include <map>

#include "conditions/basis.hpp"

namespace wearcast {

namespace adjusting {

/// Where a signal hardly varies, scaling it up further would only add noise.
inline constexpr double kLeastSpread = 0.1;

/// How one signal depends on the conditions.
struct Response {
  double mean = 0;
  /// Weights of the basis, for the signal's level and for its spread relative to the mean spread.
  std::vector<double> level;
  std::vector<double> spread{1};
  /// Positive for a signal that the conditions alone determine. What is left of it up to this size is
  /// the fit's rounding error, which a model must not learn from.
  double tolerance = 0;

  double adjust(double value, std::span<const Basis::Value> functions) const;
};

}  // namespace adjusting

struct ConditionAdjustment::Fitted {
  adjusting::OperatingPoints points;
  adjusting::Basis basis;
  /// By the signal's printed expression.
  std::map<std::string, adjusting::Response> responses;
};

}  // namespace wearcast
