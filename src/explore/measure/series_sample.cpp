#include "measure/series_sample.hpp"

#include <cmath>
#include <numeric>

#include "wearcast/table/series.hpp"

namespace wearcast {
namespace {

constexpr std::int64_t kSampledSeriesRows = 20000;

std::vector<double> gaps_between(std::span<const double> times) {
  std::vector<double> gaps;
  for (std::size_t i = 1; i < times.size(); ++i) gaps.push_back(times[i] - times[i - 1]);
  return gaps;
}

/// The times from tick to tick of a clock whose period is roughly known.
class Ticks {
 public:
  explicit Ticks(double rough_period) : rough_period_(rough_period) {}

  void add(double time, double periods) {
    time_ += time;
    periods_ += periods;
    jitter_ = std::max(jitter_, std::abs(time - periods * rough_period_));
  }

  /// With the fewest digits that the jitter allows, so that 60 s are not 59.99, and a day is not 86,000 s.
  /// Each of the `breaks` between the ticks adds to the error.
  double period(std::int64_t breaks) const {
    constexpr int kMostDigits = 9;
    const double mean = time_ / periods_;
    const double error = 2 * jitter_ * static_cast<double>(breaks + 1) / periods_;
    int digits = 1;
    while (digits < kMostDigits && std::abs(with_digits(mean, digits) - mean) > error) ++digits;
    return with_digits(mean, digits);
  }

 private:
  double rough_period_;
  double time_ = 0;
  double periods_ = 0;
  double jitter_ = 0;
};

/// A clock that makes nearly all the reports, and may skip up to half of its ticks.
std::optional<double> clock_of_all_reports(std::span<const double> sorted_gaps) {
  const double period = sorted_gaps[sorted_gaps.size() / 2];
  Ticks ticks(period);
  std::int64_t others = 0;
  double all_periods = 0;
  for (const double gap : sorted_gaps) {
    const double periods = std::round(gap / period);
    all_periods += periods;
    if (periods > 0 && std::abs(gap - periods * period) <= period / 4) {
      ticks.add(gap, periods);
    } else {
      ++others;
    }
  }
  if (20 * others > std::ssize(sorted_gaps) || all_periods > 2 * static_cast<double>(sorted_gaps.size()))
    return std::nullopt;
  return ticks.period(others);
}

/// Follows the ticks from `times[start]` on, each from the one before, since a real clock drifts. Returns
/// their exact period if they keep coming.
std::optional<double> follow_clock(std::span<const double> times, std::size_t start, double period,
                                   double tolerance) {
  constexpr std::int64_t kFewestTicks = 30;
  Ticks ticks(period);
  std::int64_t count = 0;
  std::int64_t misses = 0;
  auto next = times.begin() + static_cast<std::ptrdiff_t>(start);
  double last = *next;
  for (double due = last + period; due + tolerance < times.back() && 100 * misses <= count + 100;) {
    next = std::lower_bound(next + 1, times.end(), due - tolerance);
    while (next + 1 != times.end() && std::abs(next[1] - due) < std::abs(*next - due)) ++next;
    if (std::abs(*next - due) <= tolerance) {
      ++count;
      ticks.add(*next - last, std::round((*next - last) / period));
      last = *next;
      due = last + period;
    } else {
      // An outage is one miss, however long it is.
      ++misses;
      due += period * std::max(1.0, std::ceil((*next-- - tolerance - due) / period));
    }
  }
  return count >= kFewestTicks && 100 * misses <= count ? std::optional(ticks.period(0)) : std::nullopt;
}

/// The latest of the `values` at every `step` from the first time, or with a step of 0 at every row.
std::vector<double> hold(std::span<const double> times, std::span<const double> values, double step) {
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

}  // namespace

double with_digits(double value, int digits) {
  return std::strtod(fmt::format("{:.{}g}", value, digits).c_str(), nullptr);
}

std::optional<double> find_clock(std::span<const double> times) {
  constexpr std::size_t kStarts = 40;
  constexpr std::size_t kMostReportsPerTick = 100;
  if (times.size() < kStarts) return std::nullopt;
  std::vector<double> gaps = gaps_between(times);
  std::ranges::sort(gaps);
  if (const auto period = clock_of_all_reports(gaps)) return period;
  const double mean_gap = (times.back() - times.front()) / static_cast<double>(gaps.size());
  // No gap is longer than the period, but for outages.
  const double least = 0.98 * gaps[gaps.size() - 1 - gaps.size() / 100];
  std::optional<double> shortest;
  for (std::size_t start = 0; start < kStarts; ++start) {
    for (std::size_t end = start + 1; end < std::min(times.size(), start + kMostReportsPerTick); ++end) {
      const double period = times[end] - times[start];
      if (shortest && period > 0.98 * *shortest) break;
      if (period < least) continue;
      if (const auto exact = follow_clock(times, start, period, std::min(period / 50, mean_gap / 10)))
        shortest = exact;
    }
  }
  return shortest;
}

std::vector<SampledSeries> cut_at_outages(std::span<const SampledSeries> sample) {
  std::vector<double> gaps;
  for (const SampledSeries& series : sample)
    std::ranges::copy(gaps_between(series.times), std::back_inserter(gaps));
  std::erase(gaps, 0);
  std::ranges::sort(gaps);
  const double longest = gaps.empty() ? 0 : 10 * gaps[gaps.size() - 1 - gaps.size() / 50];
  std::vector<SampledSeries> stretches;
  for (const auto& [times, reports] : sample) {
    for (std::size_t row = 0; row < times.size(); ++row) {
      if (row == 0 || times[row] - times[row - 1] > longest)
        stretches.push_back({.reports = std::vector<std::vector<double>>(reports.size())});
      stretches.back().times.push_back(times[row]);
      for (std::size_t k = 0; k < reports.size(); ++k) stretches.back().reports[k].push_back(reports[k][row]);
    }
  }
  return stretches;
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
  return hold(times, reports[signal], step);
}

std::vector<double> SampledSeries::held_times(std::size_t signal, double step) const {
  std::vector<double> own(times.size());
  for (std::size_t row = 0; row < own.size(); ++row)
    own[row] = is_missing(reports[signal][row]) ? kMissing : times[row];
  return hold(times, own, step);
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
