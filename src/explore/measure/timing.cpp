#include "wearcast/explore/timing.hpp"

#include <cmath>
#include <numbers>

#include "measure/by_group.hpp"
#include "measure/traces.hpp"
#include "wearcast/features/history.hpp"

namespace wearcast {
namespace {

constexpr std::int64_t kLongestLag = 16384;
constexpr std::int64_t kMostStepBins = 200;
constexpr std::size_t kTracedTools = 4;

/// 1, 2, 3, 4, 6, 8, 12 and so on.
std::vector<std::int64_t> lags_up_to(std::int64_t most) {
  std::vector<std::int64_t> lags;
  for (std::int64_t power = 1; power <= most; power *= 2) {
    lags.push_back(power);
    if (power > 1 && power * 3 / 2 <= most) lags.push_back(power * 3 / 2);
  }
  return lags;
}

std::optional<Sampling> sampling_of(const SortedRows& sorted, std::span<const double> order) {
  const Communicator& comm = sorted.comm();
  std::vector<double> steps;
  for (std::size_t row = sorted.lead(); row < order.size(); ++row) {
    if (!sorted.starts_tool(row)) steps.push_back(order[row] - order[row - 1]);
  }
  sort_present(steps);
  Sampling sampling{boxes_of(comm, {&steps, 1}).front()};
  if (sampling.steps.count == 0) return std::nullopt;
  const auto count = static_cast<double>(sampling.steps.count);
  const auto share_within = [&](double least, double most) {
    return static_cast<double>(
               comm.sum(std::ranges::upper_bound(steps, most) - std::ranges::lower_bound(steps, least))) /
           count;
  };
  sampling.even_share = share_within(0.9 * sampling.steps.median, 1.1 * sampling.steps.median);
  sampling.repeated_share = share_within(0, 0);
  ExactSum total;
  for (const double step : steps) total.add(step);
  sampling.mean_step = comm.sum(total) / count;
  return sampling;
}

std::vector<double> autocorrelation_of(const SortedRows& sorted, std::span<const std::int64_t> sizes,
                                       std::span<const std::int64_t> lags, const Signal& signal) {
  const std::size_t lead = sorted.lead();
  const std::span<const double> tools = sorted.tools().values;
  Buffer<double> values = sorted.arrange(signal.values);
  for (double& value : values) value = signal.summary->position_of(value);
  const std::vector<double> means = means_by_group(sorted.comm(), tools.subspan(lead), sizes,
                                                   [&](std::size_t row) { return values[lead + row]; });
  for (std::size_t row = 0; row < values.size(); ++row)
    values[row] = is_missing(values[row]) ? 0 : values[row] - of_row(means, sorted.tools(), row);

  std::vector<ExactSum> sums(lags.size() + 1);
  for_each_block(values.size() - lead, [&](RowRange block) {
    const std::size_t end = lead + block.first + block.count;
    for (std::size_t k = 0; k < sums.size(); ++k) {
      const auto lag = static_cast<std::size_t>(k == 0 ? 0 : lags[k - 1]);
      const std::size_t first = std::min(std::max(lead + block.first, lag), end);
      sums[k].add(lane_sum(end - first, [&](std::size_t i) {
        const double product = values[first + i] * values[first + i - lag];
        return tools[first + i] == tools[first + i - lag] ? product : 0.0;
      }));
    }
  });
  sorted.comm().sum(sums);
  // A signal that is constant within each tool leaves only rounding errors.
  const bool varies = sums[0].value() > 1e-24 * static_cast<double>(sorted.share().total_rows);
  std::vector<double> correlations(lags.size(), kMissing);
  for (std::size_t k = 0; varies && k < lags.size(); ++k)
    correlations[k] = sums[k + 1].value() / sums[0].value();
  return correlations;
}

/// Measures from lag 1 rather than lag 0, so that a sensor's noise does not shorten the memory.
double memory_of(std::span<const double> correlations, std::span<const std::int64_t> lags,
                 std::int64_t values) {
  if (correlations.empty() || !(correlations[0] > std::max(0.1, 3 / std::sqrt(static_cast<double>(values)))))
    return 0;
  const double faded = correlations[0] / std::numbers::e;
  for (std::size_t k = 1; k < lags.size(); ++k) {
    if (correlations[k] > faded) continue;
    return std::round(std::lerp(static_cast<double>(lags[k - 1]), static_cast<double>(lags[k]),
                                (correlations[k - 1] - faded) / (correlations[k - 1] - correlations[k])));
  }
  return static_cast<double>(lags.back());
}

}  // namespace

Timing measure_timing(const Communicator& comm, const Column& tools, const Column* order,
                      std::span<const Signal> signals, std::span<const Signal> traced) {
  const std::vector<std::int64_t> sizes = group_sizes(comm, tools);
  Timing timing{.median_rows = std::llround(median_of({sizes.begin(), sizes.end()}))};
  timing.lags = lags_up_to(std::min(timing.median_rows / 2, kLongestLag));
  timing.window = std::clamp<std::int64_t>(timing.median_rows / 20, 1, kLongestWindow);
  const SortedRows sorted(comm, tools, order, timing.lags.empty() ? 1 : timing.lags.back());

  Buffer<double> times(sorted.share().rows);
  std::iota(times.begin(), times.end(), static_cast<double>(sorted.share().first_row));
  if (order != nullptr) times = sorted.arrange(order->values);
  const auto time_of = [&](std::size_t row) { return times[row]; };
  const std::vector<double> starts = least_by_tool(comm, sorted.tools(), time_of);
  if (order != nullptr) {
    timing.sampling = sampling_of(sorted, times);
    std::vector<double> spans = most_by_tool(comm, sorted.tools(), time_of);
    std::ranges::transform(spans, starts, spans.begin(), std::minus());
    const double span = median_of(spans);
    const auto early =
        std::ranges::count_if(starts, [&](double start) { return std::abs(start) <= span / 4; });
    timing.order_is_age = !order->time && starts.size() > 1 && 4 * early >= 3 * std::ssize(starts);
    timing.from_start = starts.size() > 1 && !timing.order_is_age;
  }
  for (std::size_t row = 0; timing.from_start && row < times.size(); ++row)
    times[row] =
        std::min(times[row] - of_row(starts, sorted.tools(), row), 1e308) + (order == nullptr ? 1 : 0);

  for (const Signal& signal : signals) {
    Memory& memory =
        timing.memories.emplace_back(Memory{autocorrelation_of(sorted, sizes, timing.lags, signal)});
    memory.rows = memory_of(memory.autocorrelation, timing.lags, signal.summary->count);
  }
  const std::vector<std::size_t> chosen = evenly_spaced(groups_in_order(comm, tools), kTracedTools);
  for (const std::size_t tool : chosen) timing.traced_tools.push_back(tools.levels[tool]);
  add_traces(sorted, times, static_cast<std::size_t>(std::min(std::ranges::max(sizes), kMostStepBins)),
             chosen, traced, timing);
  return timing;
}

}  // namespace wearcast
