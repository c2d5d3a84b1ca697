#pragma once

// The lengths of history terms count rows, so they cover the time that they did in training only if the rows
// come at the same rate.

#include <optional>
#include <string>

#include "wearcast/core/error.hpp"
#include "wearcast/features/history.hpp"

namespace wearcast {

/// Steps are means over this many rows, which evens out jitter and a clock that is coarser than the rows.
inline constexpr std::size_t kRowsPerStep = 8;

/// The steps of the order column from one row of a tool to the next, in training.
struct SamplingSteps {
  /// The median.
  double usual = 0;
  /// Nine in ten steps, and the median of every tool, lie between `least` and `most`.
  double least = 0;
  double most = 0;

  /// -1 for a step that is clearly shorter than those, 1 for one that is clearly longer, and otherwise 0.
  int compare(double step) const;
  /// Says that the rows of `subject` are `step` apart, and what to do.
  Error refusal(const std::string& subject, const std::string& order, double step) const;
};

/// Collective. Returns nothing if no tool has enough rows.
std::optional<SamplingSteps> measure_sampling(const Communicator& comm, const Timeline& timeline);

/// Collective. Throws an input error if the rows of a tool, or of all together, have clearly other steps.
void check_sampling(const Communicator& comm, const SamplingSteps& trained, const Timeline& timeline,
                    const std::string& order);

}  // namespace wearcast
