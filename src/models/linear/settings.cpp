#include "linear/settings.hpp"

namespace wearcast::linear {

void LinearSettings::bind_shared(const ParameterBinder& bind, bool has_lasso,
                                 std::vector<Condition> lasso_needs) {
  bind(reg_param, {.name = "reg-param", .help = "the strength of the penalty, glmnet's lambda"});
  if (has_lasso) {
    bind(elastic_net_param, {.name = "elastic-net-param",
                             .help = "the penalty's mix, from ridge at 0 to lasso at 1",
                             .maximum = 1,
                             .needs = std::move(lasso_needs)});
  }
  bind(standardization,
       {.name = "standardization", .help = "whether the penalty is on standardised coefficients"});
  bind(fit_intercept, {.name = "fit-intercept", .help = "false is the same as \"- 1\" in the formula"});
  bind(max_iter, {.name = "max-iter", .help = "the most steps that the optimiser takes", .minimum = 1});
  bind(tol, {.name = "tol", .help = "the whitened gradient at which a fit has converged"});
}

}  // namespace wearcast::linear
