#include "linear/observed_lives.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "linear/kernels.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::linear {
namespace {

constexpr double kNoTime = std::numeric_limits<double>::infinity();

struct Census {
  std::int64_t failures;
  std::int64_t failed_at_zero;
  std::int64_t censored_at_zero;
  double shortest_positive;
};

Census take_census(const Communicator& comm, const Examples& examples, const RowMask& failed) {
  const RowMask& rows = examples.rows;
  std::array<std::int64_t, 3> counts{};
  auto& [failures, failed_at_zero, censored_at_zero] = counts;
  double shortest = kNoTime;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows[row] == 0) continue;
    if (examples.label()[row] > 0) {
      failures += failed[row];
      shortest = std::min(shortest, examples.label()[row]);
    } else {
      ++(failed[row] != 0 ? failed_at_zero : censored_at_zero);
    }
  }
  comm.sum(counts);
  comm.min({&shortest, 1});
  return {failures, failed_at_zero, censored_at_zero, shortest};
}

Warnings warnings_on_zeros(const Census& census) {
  Warnings warnings;
  if (census.failed_at_zero > 0) {
    warnings.push_back({WarningKind::lives_of_zero,
                        fmt::format("Took {} at time 0 as left-censored at {}, the smallest positive time.",
                                    counted(census.failed_at_zero, "failure"), census.shortest_positive)});
  }
  if (census.censored_at_zero > 0) {
    warnings.push_back(
        {WarningKind::censored_at_zero, fmt::format("{} censored at time 0 added nothing to the fit.",
                                                    counted(census.censored_at_zero, "row"))});
  }
  return warnings;
}

}  // namespace

ObservedLives observe_lives(const Communicator& comm, const Examples& examples, const RowMask& failed) {
  const Census census = take_census(comm, examples, failed);
  if (census.failures == 0) {
    throw input_error(
        "No finite estimate exists for the AFT model: no training row has a failure{}. "
        "Check [[event]], or add tools that ran until they failed.",
        census.failed_at_zero > 0 ? " after time 0" : "");
  }
  const std::size_t count = failed.size();
  ObservedLives observed{Buffer<double>(count), std::vector<Censoring>(count), RowMask(count), RowMask(count),
                         census.failures,       warnings_on_zeros(census)};
  for (std::size_t row = 0; row < count; ++row) {
    const bool positive = examples.label()[row] > 0;
    observed.log_times[row] = positive ? examples.label()[row] : census.shortest_positive;
    observed.sightings[row] = failed[row] == 0 ? Censoring::working
                              : positive       ? Censoring::failed
                                               : Censoring::failed_earlier;
    observed.informative[row] = examples.rows[row] != 0 && (failed[row] != 0 || positive);
    observed.failed[row] = examples.rows[row] != 0 && failed[row] != 0 && positive;
  }
  log_in_place(observed.log_times);
  return observed;
}

}  // namespace wearcast::linear
