#include "measure/series_sample.hpp"

#include <cmath>
#include <numeric>

#include "wearcast/table/series.hpp"

namespace wearcast {
namespace {

constexpr std::int64_t kSampledSeriesRows = 20000;

/// Follows the ticks from `times[start]` on, each from the one before, since a real clock drifts.
bool keeps_ticking(std::span<const double> times, std::size_t start, double period, double tolerance) {
  constexpr std::int64_t kFewestTicks = 30;
  std::int64_t ticks = 0;
  std::int64_t misses = 0;
  auto next = times.begin() + static_cast<std::ptrdiff_t>(start);
  for (double due = *next + period; due + tolerance < times.back() && 100 * misses <= ticks + 100;) {
    next = std::lower_bound(next + 1, times.end(), due - tolerance);
    while (next + 1 != times.end() && std::abs(next[1] - due) < std::abs(*next - due)) ++next;
    if (std::abs(*next - due) <= tolerance) {
      ++ticks;
      due = *next + period;
    } else {
      // An outage is one miss, however long it is.
      ++misses;
      due += period * std::max(1.0, std::ceil((*next-- - tolerance - due) / period));
    }
  }
  return ticks >= kFewestTicks && 100 * misses <= ticks;
}

}  // namespace

std::optional<double> find_clock(std::span<const double> times) {
  constexpr std::size_t kStarts = 40;
  constexpr std::size_t kMostReportsPerTick = 100;
  if (times.size() < kStarts) return std::nullopt;
  std::vector<double> gaps(times.size());
  std::adjacent_difference(times.begin(), times.end(), gaps.begin());
  gaps.front() = 0;
  std::ranges::sort(gaps);
  const double mean_gap = (times.back() - times.front()) / static_cast<double>(times.size() - 1);
  // No gap is longer than the period, but for outages.
  const double least = 0.98 * gaps[gaps.size() - 1 - gaps.size() / 100];
  std::optional<double> shortest;
  for (std::size_t start = 0; start < kStarts; ++start) {
    for (std::size_t end = start + 1; end < std::min(times.size(), start + kMostReportsPerTick); ++end) {
      const double period = times[end] - times[start];
      if (shortest && period > 0.98 * *shortest) break;
      if (period > 0 && period >= least &&
          keeps_ticking(times, start, period, std::min(period / 50, mean_gap / 10)))
        shortest = period;
    }
  }
  return shortest;
}

std::vector<double> SampledSeries::report_times(std::size_t signal) const {
  std::vector<double> own;
  for (std::size_t row = 0; row < times.size(); ++row) {
    if (!is_missing(reports[signal][row]) && (own.empty() || times[row] > own.back()))
      own.push_back(times[row]);
  }
  return own;
}

std::vector<double> SampledSeries::held(std::size_t signal, double step) const {
  const std::vector<double>& values = reports[signal];
  const auto first = std::ranges::find_if_not(values, is_missing);
  if (first == values.end()) return {};
  std::vector<double> steps;
  double latest = *first;
  for (std::size_t row = 0; row < times.size(); ++row) {
    // A report that is on a step, but for rounding, counts for that step.
    const double before =
        step > 0 ? std::ceil((times[row] - times[0]) / step - 1e-6) : static_cast<double>(row);
    steps.resize(static_cast<std::size_t>(std::clamp(before, 0.0, 20.0 * kSampledSeriesRows)), latest);
    if (!is_missing(values[row])) latest = values[row];
  }
  steps.push_back(latest);
  return steps;
}

std::vector<SampledSeries> sample_series(const Communicator& comm, const Table& table, const Table& pivoted,
                                         const Column& tools, const Column* order, const Exploration& found,
                                         std::span<const std::size_t> signals) {
  const Series series(comm, tools.values, tools.levels.size(),
                      order != nullptr ? OptionalColumn(order->values) : std::nullopt);
  const Share share = Share::holding(series.rows(), comm);
  const auto own_rows = static_cast<std::size_t>(std::clamp<std::int64_t>(
      kSampledSeriesRows - share.first_row, 0, static_cast<std::int64_t>(share.rows)));
  const auto first_rows = [&](const Column& column) {
    const Buffer<double> sorted = series.arrange(column.values);
    return comm.concatenate(std::span(sorted).first(own_rows));
  };
  const std::vector<double> owners = first_rows(tools);
  std::vector<double> times(owners.size());
  std::iota(times.begin(), times.end(), 0.0);
  if (order != nullptr) times = first_rows(*order);
  std::vector<std::vector<double>> columns;
  for (const std::size_t j : signals) {
    const Column* reports = pivoted.find(reports_column(table.columns[j].name));
    for (double& value : columns.emplace_back(first_rows(reports != nullptr ? *reports : table.columns[j])))
      value = found.columns[j].position_of(value);
  }
  std::vector<SampledSeries> sample;
  for (std::size_t row = 0; row < owners.size(); ++row) {
    if (row == 0 || owners[row] != owners[row - 1])
      sample.push_back({.reports = std::vector<std::vector<double>>(signals.size())});
    sample.back().times.push_back(times[row]);
    for (std::size_t k = 0; k < columns.size(); ++k) sample.back().reports[k].push_back(columns[k][row]);
  }
  return sample;
}

}  // namespace wearcast
