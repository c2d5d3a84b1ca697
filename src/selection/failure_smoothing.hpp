#pragma once

#include <span>
#include <vector>

namespace wearcast::replacement {

/// A kernel estimate of the share of tools that fail under each of several rules, from the observed `shares`.
/// `settings` are the rules' thresholds or ages, from the most cautious on.
///
/// The observed share is 0 right up to the earliest failure, although the next of n + 1 tools fails before
/// that with a chance of 1 in n + 1. So without smoothing, the cheapest rule has no safety margin.
std::vector<double> smoothed_failures(std::span<const double> settings, std::span<const double> shares,
                                      double failed_tools);

}  // namespace wearcast::replacement
