#include "linear/observed_lives.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "linear/kernels.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/core/portable_math.hpp"

namespace wearcast::linear {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct Census {
  std::int64_t failures;
  std::int64_t failed_at_zero;
  std::int64_t censored_at_zero;
  double shortest_positive;
};

Census take_census(const Communicator& comm, const Lives& lives, const RowMask& rows) {
  std::array<std::int64_t, 3> counts{};
  auto& [failures, failed_at_zero, censored_at_zero] = counts;
  double shortest = kInfinity;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows[row] == 0) continue;
    if (lives.time[row] > 0) {
      failures += lives.failed[row];
      shortest = std::min(shortest, lives.time[row]);
    } else {
      ++(lives.failed[row] != 0 ? failed_at_zero : censored_at_zero);
    }
  }
  comm.sum(counts);
  comm.min({&shortest, 1});
  return {failures, failed_at_zero, censored_at_zero, shortest};
}

std::vector<std::string> notes_on_zeros(const Census& census) {
  std::vector<std::string> notes;
  if (census.failed_at_zero > 0) {
    notes.push_back(fmt::format("Took {} at time 0 as left-censored at {}, the smallest positive time.",
                                counted(census.failed_at_zero, "failure"), census.shortest_positive));
  }
  if (census.censored_at_zero > 0) {
    notes.push_back(fmt::format("{} censored at time 0 added nothing to the fit.",
                                counted(census.censored_at_zero, "row")));
  }
  return notes;
}

}  // namespace

ObservedLives observe_lives(const Communicator& comm, const Lives& lives, const RowMask& rows) {
  const Census census = take_census(comm, lives, rows);
  if (census.failures == 0) {
    throw input_error(
        "No finite estimate exists for the AFT model: no training row has a failure{}. "
        "Check --event, or add tools that ran until they failed.",
        census.failed_at_zero > 0 ? " after time 0" : "");
  }
  ObservedLives observed{.bounds = {.lower = Buffer<double>(rows.size()),
                                    .upper = Buffer<double>(rows.size()),
                                    .failures = census.failures},
                         .informative = RowMask(rows.size()),
                         .failed = RowMask(rows.size()),
                         .notes = notes_on_zeros(census)};
  LifeBounds& bounds = observed.bounds;
  // The log of 0 is the lower bound that says nothing.
  for (std::size_t row = 0; row < rows.size(); ++row) {
    bounds.lower[row] = rows[row] != 0 ? lives.time[row] : 0;
  }
  log_in_place(bounds.lower);
  const double log_shortest = portable_log(census.shortest_positive);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const bool failed = rows[row] != 0 && lives.failed[row] != 0;
    const bool positive = bounds.lower[row] > -kInfinity;
    const double failure_time = positive ? bounds.lower[row] : log_shortest;
    bounds.upper[row] = failed ? failure_time : kInfinity;
    observed.informative[row] = failed || positive;
    observed.failed[row] = failed && positive;
  }
  return observed;
}

}  // namespace wearcast::linear
