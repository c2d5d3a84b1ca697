#include "measure/traces.hpp"

#include "wearcast/core/format.hpp"

#include <array>
#include <cmath>

#include "wearcast/features/history.hpp"

namespace wearcast {
namespace {

/// A traced tool's first row in a bin.
struct BinStart {
  std::size_t row;
  std::size_t place;
};

void mark_empty(std::vector<double>& values) {
  for (double& value : values) value = std::isfinite(value) ? value + 0.0 : kMissing;
}

/// The values at the bins' first rows, by tool and then by bin.
std::vector<std::vector<double>> values_at(const Communicator& comm, std::span<const double> values,
                                           std::span<const BinStart> starts, std::size_t tools,
                                           std::size_t bins) {
  std::vector<double> all(tools * bins, HUGE_VAL);
  for (const BinStart& start : starts) {
    if (!is_missing(values[start.row])) all[start.place] = values[start.row];
  }
  comm.min(all);
  mark_empty(all);
  std::vector<std::vector<double>> by_tool;
  by_tool.reserve(tools);
  for (std::size_t tool = 0; tool < tools; ++tool)
    by_tool.emplace_back(all.data() + tool * bins, all.data() + (tool + 1) * bins);
  return by_tool;
}

}  // namespace

void add_traces(const SortedRows& sorted, std::span<const double> times, std::size_t bins,
                std::span<const std::size_t> traced_tools, std::span<const Signal> signals, Timing& timing) {
  const Communicator& comm = sorted.comm();
  const double first = -comm.max(times.empty() ? -HUGE_VAL : -std::ranges::min(times));
  const double last = comm.max(times.empty() ? -HUGE_VAL : std::ranges::max(times));
  const auto steps = static_cast<double>(bins - 1);
  for (std::size_t bin = 0; bin < bins; ++bin)
    timing.times.push_back(std::lerp(first, last, static_cast<double>(bin) / std::max(steps, 1.0)));

  std::vector<std::uint8_t> bin_of(times.size());
  std::vector<BinStart> starts;
  for (std::size_t row = 0; row < times.size(); ++row) {
    const double share = (times[row] / 2 - first / 2) / (last / 2 - first / 2);
    bin_of[row] = is_missing(share) ? 0 : static_cast<std::uint8_t>(std::lround(share * steps));
    if (row < sorted.lead() || (!sorted.starts_tool(row) && bin_of[row] == bin_of[row - 1])) continue;
    const auto tool = std::ranges::find(traced_tools, static_cast<std::size_t>(sorted.tools().values[row]));
    if (tool != traced_tools.end())
      starts.push_back({row, static_cast<std::size_t>(tool - traced_tools.begin()) * bins + bin_of[row]});
  }

  const auto average = history_state(parse_expression(fmt::format("roll_mean(x, {})", timing.window)));
  // Drawn at the mean time of its window, a moving average does not lag.
  timing.traced_times = values_at(comm, sorted.arrange(sorted.put_back(times), average.get()), starts,
                                  traced_tools.size(), bins);
  for (const Signal& signal : signals) {
    Trace trace{std::vector<double>(bins, HUGE_VAL), std::vector<double>(bins, -HUGE_VAL)};
    const Buffer<double> values = sorted.arrange(signal.values);
    for (std::size_t row = 0; row < values.size(); ++row) {
      // A missing value fails both comparisons.
      if (values[row] < trace.least[bin_of[row]]) trace.least[bin_of[row]] = values[row];
      if (values[row] > trace.most[bin_of[row]]) trace.most[bin_of[row]] = values[row];
    }
    comm.min(trace.least);
    comm.max(trace.most);
    mark_empty(trace.least);
    mark_empty(trace.most);
    trace.averages =
        values_at(comm, sorted.arrange(signal.values, average.get()), starts, traced_tools.size(), bins);
    timing.traces.push_back(std::move(trace));
  }
}

}  // namespace wearcast
