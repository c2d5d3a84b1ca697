#include <cmath>

#include "detectors/check.hpp"
#include "wearcast/core/json.hpp"

namespace wearcast::detectors {
namespace {

/// Relative to a signal's mean. Single precision rounds by a tenth of that.
constexpr double kRoundingError = 1e-6;

}  // namespace

SignalScaling SignalScaling::fit(const Communicator& comm, const Design& design, const RowMask& rows) {
  SignalScaling scaling{FeatureScaling::fit(comm, design, rows)};
  for (std::size_t signal = 0; signal < scaling.signals(); ++signal) {
    const double finest = kRoundingError * std::abs(scaling.offsets[signal]);
    double& factor = scaling.factors[signal];
    if (factor == 0 || factor * finest > 1) factor = std::isnormal(finest) ? 1 / finest : 1e6;
  }
  return scaling;
}

double SignalScaling::finest_error(std::size_t signal) const {
  return std::max(1e-3, kRoundingError * std::abs(offsets[signal]) * factors[signal]);
}

SignalRanges SignalRanges::load(const Json& json, std::size_t signals) {
  SignalRanges ranges{saved::list_at(json, "least", signals).get<std::vector<double>>(),
                      saved::list_at(json, "most", signals).get<std::vector<double>>()};
  saved::require(std::ranges::equal(ranges.least, ranges.most, std::less_equal()), "a range is upside down");
  return ranges;
}

void SignalRanges::save(Json& json) const { json.update({{"least", least}, {"most", most}}); }

std::vector<std::size_t> read_signals(const Json& json, const char* key, const SignalScaling& scaling) {
  std::vector<std::size_t> signals;
  for (const Json& position : saved::list_at(json, key)) {
    signals.push_back(static_cast<std::size_t>(
        saved::integer_in(position, 0, static_cast<std::int64_t>(scaling.signals()), "a signal's position")));
  }
  saved::require(!signals.empty(), "a check has no signals");
  return signals;
}

HealthySample::HealthySample(const Communicator& comm, const Design& design, const RowMask& rows,
                             const SignalScaling& scaling)
    : signals_(scaling.signals()) {
  const auto most = static_cast<std::int64_t>(std::min<std::size_t>(20000, 1000000 / signals_));
  for (const std::size_t row : sample_rows(comm, design.share, rows, most)) {
    for (std::size_t lag = 0; lag <= kLags; ++lag) {
      for (std::size_t signal = 0; signal < signals_; ++signal)
        values_.push_back(scaling(*design.steps, design.windows[row].before(lag), signal));
    }
  }
  values_ = comm.concatenate(values_);
  for (std::size_t signal = 0; signal < signals_; ++signal) habits_.push_back(find_habits(signal, scaling));
}

SignalHabits HealthySample::find_habits(std::size_t signal, const SignalScaling& scaling) const {
  constexpr std::size_t kParts = 4;
  constexpr double kMostWander = 0.16;
  const auto value = [&](std::size_t row) { return at(row, 0, signal); };
  const auto count = static_cast<double>(rows());
  const double mean = lane_sum(rows(), value) / count;
  const double variance =
      lane_sum(rows(), [&](std::size_t row) { return (value(row) - mean) * (value(row) - mean); }) / count;
  double between = 0;
  for (std::size_t part = 0; part < kParts; ++part) {
    const std::size_t first = rows() * part / kParts;
    const std::size_t length = rows() * (part + 1) / kParts - first;
    const double level = lane_sum(length, [&](std::size_t i) { return value(first + i) - mean; }) /
                         static_cast<double>(length);
    between += level * level / kParts;
  }
  SignalHabits habits;
  if (variance > 1e-6) {
    habits.wander = between / variance;
    habits.recurs = habits.wander < kMostWander;
  }
  double& smallest = habits.smallest_change;
  for (std::size_t row = 0; row < rows(); ++row) {
    const double change = std::abs(value(row) - at(row, 1, signal));
    if (change > 0 && (smallest == 0 || change < smallest)) smallest = change;
  }
  if (10 * smallest < std::abs(scaling.offsets[signal]) * scaling.factors[signal])
    habits.resolution = smallest;
  return habits;
}

}  // namespace wearcast::detectors
