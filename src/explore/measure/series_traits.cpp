#include <cmath>

#include "measure/by_group.hpp"
#include "measure/series_sample.hpp"
#include "wearcast/numeric/dense.hpp"

namespace wearcast {
namespace {

constexpr std::size_t kMostMeasuredSignals = 12;
constexpr std::int64_t kLongestMeasuredLag = 1000;

using SeriesSample = std::span<const SampledSeries>;

/// Resampling moves each value that it keeps to the next step. For a clock's readings that is the same delay
/// throughout, which loses nothing.
enum class GridKind { resampled, clock };

/// What straight lines between a grid's values miss of a signal's reports, as a share of their variance.
double lost_on_grid(SeriesSample sample, std::size_t signal, double step, GridKind kind) {
  double missed = 0;
  double variation = 0;
  for (const SampledSeries& series : sample) {
    const std::vector<double> grid = series.held(signal, step);
    std::vector<double> times = series.held_times(signal, step);
    for (std::size_t k = 0; kind == GridKind::resampled && k < times.size(); ++k)
      times[k] = series.times[0] + static_cast<double>(k) * step;
    double count = 0;
    double mean = 0;
    for (std::size_t row = 0; row < series.times.size(); ++row) {
      const double value = series.reports[signal][row];
      const auto next =
          static_cast<std::size_t>(std::ranges::upper_bound(times, series.times[row]) - times.begin());
      if (is_missing(value) || next == 0 || next == times.size()) continue;
      const double place = (series.times[row] - times[next - 1]) / (times[next] - times[next - 1]);
      const double error = value - grid[next - 1] - place * (grid[next] - grid[next - 1]);
      missed += error * error;
      const double deviation = value - mean;
      mean += deviation / ++count;
      variation += deviation * (value - mean);
    }
  }
  return variation > 0 ? std::min(1.0, missed / variation) : kMissing;
}

Grid grid_of(SeriesSample sample, double step, GridKind kind = GridKind::resampled) {
  std::vector<double> shares(sample.front().reports.size());
  for (std::size_t signal = 0; signal < shares.size(); ++signal)
    shares[signal] = lost_on_grid(sample, signal, step, kind);
  const double lost = median_of(shares);
  return {step, is_missing(lost) ? 1 : lost};
}

/// 0 if no time passes.
double mean_step_of(SeriesSample sample) {
  double time = 0;
  double steps = 0;
  for (const SampledSeries& series : sample) {
    time += series.times.back() - series.times.front();
    steps += static_cast<double>(series.times.size() - 1);
  }
  return std::isnormal(time / steps) ? time / steps : 0;
}

/// A grid that is much finer than the rows would mostly repeat values.
Grid coarsest_grid(SeriesSample sample, double mean_step) {
  Grid grid;
  for (const double share : {1.0, 0.5, 0.25, 0.15}) {
    grid = grid_of(sample, with_digits(share * mean_step, 1));
    if (grid.carries_dynamics()) break;
  }
  return grid;
}

/// The period that most signals' reports have, in the longest series.
std::optional<double> common_clock(SeriesSample sample) {
  const SampledSeries& longest =
      *std::ranges::max_element(sample, {}, [](const SampledSeries& series) { return series.times.size(); });
  std::vector<double> periods;
  for (std::size_t signal = 0; signal < longest.reports.size(); ++signal) {
    if (const auto period = find_clock(longest.report_times(signal))) periods.push_back(*period);
  }
  if (2 * periods.size() < longest.reports.size()) return std::nullopt;
  return median_of(periods);
}

/// By lag from 0, about each series' own mean.
std::vector<double> autocovariances(SeriesSample sample, std::size_t signal, double step, std::size_t lags,
                                    double& count) {
  constexpr std::size_t kMostSteps = 20000;
  std::vector<double> sums(lags + 1);
  for (const SampledSeries& series : sample) {
    std::vector<double> values = series.held(signal, step);
    values.resize(std::min(values.size(), kMostSteps - static_cast<std::size_t>(count)));
    count += static_cast<double>(values.size());
    const double total = lane_sum(values.size(), [&](std::size_t i) { return values[i]; });
    for (double& value : values) value -= total / static_cast<double>(values.size());
    const std::span<const double> all = values;
    for (std::size_t lag = 0; lag < std::min(sums.size(), all.size()); ++lag)
      sums[lag] += numeric::dot(all.first(all.size() - lag), all.subspan(lag));
  }
  return sums;
}

/// The shortest autoregression whose error is within 2% of the best one's. The errors come from the
/// Levinson-Durbin recursion, and are raised for the number of weights as in Akaike's final prediction error.
double shortest_good_order(std::span<const double> covariances, double count) {
  std::vector<double> errors{1};
  std::vector<double> weights;
  double error = covariances[0];
  for (std::size_t order = 1; order < covariances.size() && error > 1e-9 * covariances[0]; ++order) {
    const double explained =
        lane_sum(weights.size(), [&](std::size_t i) { return weights[i] * covariances[order - 1 - i]; });
    const double last = (covariances[order] - explained) / error;
    numeric::add_scaled(weights, -last, std::vector(weights.rbegin(), weights.rend()));
    weights.push_back(last);
    error *= 1 - last * last;
    const auto size = static_cast<double>(order);
    errors.push_back(error / covariances[0] * (count + size) / (count - size));
  }
  const double good = 1.02 * std::ranges::min(errors);
  return static_cast<double>(std::ranges::find_if(errors, [&](double own) { return own <= good; }) -
                             errors.begin());
}

void measure_dependencies(SeriesSample sample, SeriesTraits& traits) {
  traits.longest_lag = std::clamp<std::int64_t>(traits.steps_of_typical_tool / 5, 1, kLongestMeasuredLag);
  std::vector<double> orders;
  std::vector<double> correlations;
  for (std::size_t signal = 0; signal < traits.signals.size(); ++signal) {
    double count = 0;
    std::vector<double> covariances = autocovariances(sample, signal, traits.resampling_step(),
                                                      static_cast<std::size_t>(traits.longest_lag), count);
    if (!(covariances[0] > 1e-18 * count) || count < 10) continue;
    covariances.resize(std::min(covariances.size(), static_cast<std::size_t>(count / 4)));
    orders.push_back(shortest_good_order(covariances, count));
    correlations.push_back(covariances[1] / covariances[0]);
  }
  if (orders.empty()) {
    traits.longest_lag = 0;
    return;
  }
  traits.dependency = std::llround(median_of(orders));
  traits.step_correlation = median_of(correlations);
}

/// Signals that follow their own past tell more than noise does. A forecast's own signals come first.
std::vector<std::size_t> signals_to_measure(const Exploration& found) {
  const std::vector<std::string> targets = found.problem.signals();
  std::vector<std::size_t> chosen;
  int best = 0;
  for (std::size_t i = 0; i < found.signals.size(); ++i) {
    const ColumnSummary& column = found.columns[found.signals[i]];
    const int rank = (std::ranges::count(targets, column.name) > 0 ? 2 : 0) +
                     (found.timing.memories[i].rows > 0 || column.missing > column.count ? 1 : 0);
    if (rank > best) chosen.clear();
    best = std::max(best, rank);
    if (rank == best) chosen.push_back(found.signals[i]);
  }
  return evenly_spaced(chosen, kMostMeasuredSignals);
}

double typical_reporting_share(SeriesSample sample) {
  std::vector<double> shares(sample.front().reports.size());
  double rows = 0;
  for (const SampledSeries& series : sample) {
    rows += static_cast<double>(series.times.size());
    for (std::size_t signal = 0; signal < shares.size(); ++signal)
      shares[signal] += static_cast<double>(std::ssize(series.times) -
                                            std::ranges::count_if(series.reports[signal], is_missing));
  }
  return median_of(shares) / rows;
}

}  // namespace

double SeriesTraits::resampling_step() const {
  return preparation == SeriesPreparation::clock      ? clock.value_or(Grid()).step
         : preparation == SeriesPreparation::resample ? grid.value_or(Grid()).step
                                                      : 0;
}

SeriesTraits measure_series(const Communicator& comm, const Table& table, const Table& pivoted,
                            const Column& tools, const Column* order, const Exploration& found) {
  SeriesTraits traits{.signals = signals_to_measure(found),
                      .steps_of_typical_tool = found.timing.median_rows};
  if (traits.signals.empty()) return traits;
  std::vector<SampledSeries> sample =
      sample_series(comm, table, pivoted, tools, order, found, traits.signals);
  traits.reporting_share = typical_reporting_share(sample);
  std::vector<SampledSeries> stretches = cut_at_outages(sample);
  if (const std::optional<Sampling>& sampling = found.timing.sampling) {
    traits.mean_step = mean_step_of(stretches);
    traits.is_regular = traits.mean_step == 0 || (sampling->is_regular() && traits.reporting_share >= 0.9);
  }
  // Values that are held through an outage would look like a long dependency.
  if (found.problem.resample > 0 || !traits.is_regular) sample = std::move(stretches);
  if (found.problem.resample > 0) {
    traits.grid = grid_of(sample, found.problem.resample);
    traits.preparation = SeriesPreparation::resample;
  } else if (!traits.is_regular) {
    if (const auto period = common_clock(sample)) traits.clock = grid_of(sample, *period, GridKind::clock);
    const Grid& grid = traits.grid.emplace(coarsest_grid(sample, traits.mean_step));
    traits.preparation = traits.clock && traits.clock->carries_dynamics() ? SeriesPreparation::clock
                         : grid.carries_dynamics()                        ? SeriesPreparation::resample
                                                                          : SeriesPreparation::timing_terms;
  }
  if (const double step = traits.resampling_step(); step > 0)
    traits.steps_of_typical_tool =
        std::llround(std::min(1e15, static_cast<double>(found.timing.median_rows) * traits.mean_step / step));
  measure_dependencies(sample, traits);
  return traits;
}

}  // namespace wearcast
