#include "state/life_progress.hpp"

#include <algorithm>

namespace wearcast::stream {
namespace {

constexpr auto kRows = static_cast<std::int64_t>(kRowsPerStep);
constexpr std::int64_t kFewestSteps = 3;

}  // namespace

void LifeProgress::advance(const Problem& problem, double order, double event, double time) {
  FailureTracker next = tracker();
  if (next.starts_new_life(event)) *this = {};
  failure_state = static_cast<std::int64_t>(next.state);
  if (is_missing(start)) start = time;
  if (!problem.sampling || records++ % kRows != 0) return;
  if (!is_missing(measured_at)) {
    step = (order - measured_at) / kRows;
    const int side = problem.sampling->compare(step);
    short_steps += side < 0 ? 1 : 0;
    long_steps += side > 0 ? 1 : 0;
  }
  measured_at = order;
}

bool LifeProgress::has_other_rate() const {
  const std::int64_t steps = (records - 1) / kRows;
  // Breaks make steps longer, so short ones say more.
  return (long_steps >= kFewestSteps && long_steps > steps / 2) ||
         (short_steps >= kFewestSteps && short_steps > steps / 5);
}

bool LifeProgress::began_at_other_rate() const {
  return records == kFewestSteps * kRows + 1 && has_other_rate();
}

}  // namespace wearcast::stream
