#pragma once

#include <span>

#include "linear/dense.hpp"
#include "linear/lbfgs.hpp"

namespace wearcast::linear {

/// Minimises the objective plus the sum of `weights[j] * |point[j]|`, by a proximal quasi-Newton method: each
/// step solves a quadratic model exactly, so zeros are exact, and BFGS corrects `hessian` on the way. It is
/// positive definite. The rule applies to the step's length under that matrix, which is the gradient of
/// `minimize` where there is no penalty.
Minimum minimize_with_lasso(const Objective& objective, std::span<const double> weights, Square hessian,
                            std::vector<double> start, const StoppingRule& rule, const Observer& observer);

}  // namespace wearcast::linear
