#pragma once

#include <cstdint>
#include <vector>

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

  /// `elastic_net_param` is a parameter only if `has_lasso`, and has an effect where `lasso_needs` hold.
  void bind_shared(const ParameterBinder& bind, bool has_lasso, std::vector<Condition> lasso_needs = {});
};

}  // namespace wearcast::linear
