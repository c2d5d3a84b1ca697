#include <cmath>

#include "detectors/check.hpp"
#include "wearcast/core/json.hpp"

namespace wearcast::detectors {

SignalScaling SignalScaling::fit(const Communicator& comm, const Design& design, const RowMask& rows) {
  SignalScaling scaling{FeatureScaling::fit(comm, design, rows)};
  for (std::size_t signal = 0; signal < scaling.signals(); ++signal) {
    // Anything finer may be a rounding error.
    const double finest = 1e-6 * std::abs(scaling.offsets[signal]);
    double& factor = scaling.factors[signal];
    if (factor == 0 || factor * finest > 1) factor = std::isnormal(finest) ? 1 / finest : 1e6;
  }
  return scaling;
}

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
}

std::vector<std::size_t> HealthySample::recurring_signals() const {
  constexpr std::size_t kParts = 4;
  // In standard deviations of the signal.
  constexpr double kLargestSpreadOfLevels = 0.4;
  std::vector<std::size_t> recurring;
  for (std::size_t signal = 0; signal < signals_; ++signal) {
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
    if (variance > 1e-6 && between < kLargestSpreadOfLevels * kLargestSpreadOfLevels * variance)
      recurring.push_back(signal);
  }
  return recurring;
}

}  // namespace wearcast::detectors
