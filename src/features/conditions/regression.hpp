#pragma once

// Least squares on a basis, with the stages and the weighting that suit each signal.

#include "conditions/basis.hpp"

namespace wearcast::adjusting {

/// The rows of a fit, tool by tool and in order.
struct Observations {
  std::vector<Point> points;
  std::vector<double> tools;
};

/// For each of the `targets`, which have a value for each observation, the weights of the basis' first
/// functions. No polynomial goes beyond the `degree`.
std::vector<std::vector<double>> regress(const Basis& basis, const Observations& observations,
                                         std::span<const std::vector<double>> targets, std::size_t degree);

}  // namespace wearcast::adjusting
