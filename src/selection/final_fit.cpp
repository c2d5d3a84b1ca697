#include "wearcast/selection/final_fit.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "forecast_interval.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/portable_math.hpp"
#include "wearcast/selection/study.hpp"

namespace wearcast {
namespace {

constexpr std::int64_t kFolds = 5;
constexpr std::int64_t kMostRows = 200000;
constexpr std::size_t kMostBands = 20;
constexpr std::size_t kFewestBandRows = 200;

struct Outcome {
  double prediction;
  double label;
  double weight;
  /// The true error of a censored row is only known to be larger.
  bool is_censored = false;

  double error() const { return label - prediction; }
};

double level_of(const Candidate& candidate) { return candidate.settings<LabelSettings>().interval; }

/// A sample of the masked rows of all ranks, by ascending prediction.
std::vector<Outcome> outcomes_of(const Communicator& comm, const Dataset& data,
                                 std::span<const double> predictions, const RowMask& rows, double cap) {
  const Labels& labels = data.labels;
  std::vector<Outcome> outcomes;
  for (const std::size_t row : sample_rows(comm, data.table.share, both(labels.present, rows), kMostRows))
    outcomes.push_back({predictions[row], labels.values[row], labels.weight(row),
                        labels.failed[row] == 0 && labels.values[row] < cap});
  outcomes = comm.concatenate(outcomes);
  if (std::ranges::all_of(outcomes, &Outcome::is_censored) ||
      !std::ranges::all_of(outcomes, [](const Outcome& outcome) { return std::isfinite(outcome.error()); }))
    throw input_error(
        "[[interval]] has no errors to go by: the labels are all censored, or held-out predictions "
        "overflow.");
  std::ranges::stable_sort(outcomes, {}, &Outcome::prediction);
  return outcomes;
}

/// The mean by which an exponential tail exceeds its start, fitted to the upper half of the ascending errors.
double tail_length(std::span<const Outcome> sorted) {
  const std::span<const Outcome> upper = sorted.subspan(sorted.size() / 2);
  double exposure = 0;
  double known = 0;
  for (const Outcome& outcome : upper) {
    exposure += outcome.error() - upper.front().error();
    known += outcome.is_censored ? 0 : 1;
  }
  // Where hardly any is known, the spread of the errors is all that there is to go by.
  return std::min(exposure / std::max(known, 1.0), (sorted.back().error() - sorted.front().error()) / 2);
}

/// Kaplan and Meier's estimate of a band's errors: each censored row passes its weight on to the rows with
/// larger errors. What is left after the largest is spread over an exponential tail.
std::vector<Outcome> without_censoring(std::span<const Outcome> band, double cap) {
  std::vector<Outcome> sorted(band.begin(), band.end());
  if (std::ranges::none_of(band, &Outcome::is_censored)) return sorted;
  std::ranges::stable_sort(
      sorted, {}, [](const Outcome& outcome) { return std::pair(outcome.error(), outcome.is_censored); });
  std::vector<double> weights_from(sorted.size() + 1);
  for (std::size_t i = sorted.size(); i-- > 0;) weights_from[i] = weights_from[i + 1] + sorted[i].weight;
  std::vector<Outcome> known;
  double left = weights_from[0];
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    if (sorted[i].is_censored) continue;
    known.push_back({sorted[i].prediction, sorted[i].label, left * sorted[i].weight / weights_from[i]});
    left -= known.back().weight;
  }
  constexpr int kTailPoints = 50;
  const Outcome& last = sorted.back();
  const double length = tail_length(sorted);
  const double middle = band[band.size() / 2].prediction;
  for (int point = 0; point < kTailPoints && last.is_censored; ++point) {
    const double error = last.error() - length * portable_log((point + 0.5) / kTailPoints);
    known.push_back({middle, std::min(cap, middle + error), left / kTailPoints});
  }
  std::ranges::stable_sort(known, {}, &Outcome::prediction);
  return known;
}

template <class Holds>
double share_where(std::span<const Outcome> outcomes, Holds holds) {
  double part = 0;
  double whole = 0;
  for (const Outcome& outcome : outcomes) {
    part += holds(outcome) ? outcome.weight : 0;
    whole += outcome.weight;
  }
  return part / whole;
}

/// The error that at most `share` of the weight is beyond, upwards for a `sign` of 1 and downwards for -1.
double reach(std::span<const Outcome> band, double sign, double share) {
  std::vector<Outcome> sorted(band.begin(), band.end());
  std::ranges::stable_sort(sorted, std::greater(),
                           [=](const Outcome& outcome) { return sign * outcome.error(); });
  double allowed = 0;
  for (const Outcome& outcome : sorted) allowed += share * outcome.weight;
  const auto edge = std::find_if(sorted.begin(), sorted.end() - 1,
                                 [&](const Outcome& outcome) { return (allowed -= outcome.weight) < 0; });
  return std::max(0.0, sign * edge->error());
}

/// Each side may miss half of what is allowed. Where so many labels sit on a bound that its side misses
/// none, the other side may miss it all.
void add_band(std::span<const Outcome> band, double misses, Interval& interval) {
  const auto piles_up = [&](double bound) {
    return share_where(band, [=](const Outcome& outcome) { return outcome.label == bound; }) > misses / 2;
  };
  const bool at_least = piles_up(interval.least);
  const bool at_most = piles_up(interval.most);
  const double tail = at_least || at_most ? misses : misses / 2;
  interval.predictions.push_back(band[band.size() / 2].prediction);
  interval.below.push_back(at_least ? std::max(0.0, 2 * (band.back().prediction - interval.least))
                                    : reach(band, -1, tail));
  interval.above.push_back(at_most ? std::max(0.0, 2 * (interval.most - band.front().prediction))
                                   : reach(band, 1, tail));
}

/// Interpolating moves the coverage a little, so all widths are stretched until it is as wanted.
void stretch(std::span<const Outcome> outcomes, double wanted, Interval& interval) {
  const auto stretched = [&](double factor) {
    Interval result = interval;
    for (auto* reaches : {&result.below, &result.above}) {
      for (double& value : *reaches) value *= factor;
    }
    return result;
  };
  double low = 0.5;
  double high = 4;
  for (int halving = 0; halving < 16; ++halving) {
    const Interval tried = stretched((low + high) / 2);
    const double covered = share_where(outcomes, [&](const Outcome& outcome) {
      const auto [lower, upper] = tried.around(outcome.prediction);
      return lower <= outcome.label && outcome.label <= upper;
    });
    (covered >= wanted ? high : low) = (low + high) / 2;
  }
  interval = stretched(high);
}

Interval calibrate(const Communicator& comm, const Dataset& data, const Candidate& candidate,
                   const LabelBounds& bounds, const FitOptions& options) {
  const Split split = make_split(comm, data, {.test_fraction = 0});
  std::int64_t tools = 0;
  for (const Fold& fold : split.folds) tools += std::ssize(fold.members);
  return fit_interval(comm, data, held_out_predictions(comm, data, split, candidate, options)[0],
                      data.labels.present, bounds, level_of(candidate), tools);
}

}  // namespace

Interval fit_interval(const Communicator& comm, const Dataset& data, std::span<const double> predictions,
                      const RowMask& rows, const LabelBounds& bounds, double level, std::int64_t tools) {
  Interval interval{level, tools};
  interval.least = bounds.least;
  interval.most = bounds.most;
  const std::vector<Outcome> outcomes = outcomes_of(comm, data, predictions, rows, bounds.most);

  // A tool's errors go together, so conformal prediction's allowance for the new case counts tools. Half of
  // it is enough, since the folds' models have fewer tools than the final one, and so larger errors.
  const auto count = static_cast<double>(interval.tools > 0 ? interval.tools : std::ssize(outcomes));
  const double wanted =
      interval.level * (count + 1) > count + 1e-9 ? 1 : interval.level * (count + 0.5) / count;
  const std::size_t bands = std::clamp<std::size_t>(
      std::min(outcomes.size() / kFewestBandRows, static_cast<std::size_t>(count / 2)), 1, kMostBands);
  std::vector<Outcome> estimated;
  for (std::size_t band = 1, first = 0; first < outcomes.size(); ++band) {
    // Equal predictions stay in one band.
    const double last =
        outcomes[std::max(first, outcomes.size() * std::min(band, bands) / bands - 1)].prediction;
    const auto end = static_cast<std::size_t>(
        std::ranges::upper_bound(outcomes, last, {}, &Outcome::prediction) - outcomes.begin());
    if (end - first < outcomes.size() / bands / 2 && end < outcomes.size()) continue;
    const std::vector<Outcome> own =
        without_censoring(std::span(outcomes).subspan(first, end - first), bounds.most);
    add_band(own, 1 - wanted, interval);
    // Censored rows only show that the reach is at least so long, and the band before has fewer.
    const auto is_censored = [&](const Outcome& outcome) { return outcome.is_censored; };
    if (const std::size_t done = interval.above.size();
        done > 1 && share_where(std::span(outcomes).subspan(first, end - first), is_censored) > 0.5)
      interval.above[done - 1] = std::max(interval.above[done - 1], interval.above[done - 2]);
    estimated.insert(estimated.end(), own.begin(), own.end());
    first = end;
  }
  stretch(estimated, wanted, interval);
  return interval;
}

std::int64_t final_fit_count(const Candidate& candidate) { return level_of(candidate) > 0 ? 1 + kFolds : 1; }

Pipeline fit_final(const Communicator& comm, const Dataset& data, const Candidate& candidate,
                   const FitOptions& options, const FreeableRows* freeable) {
  // Each fit counts its rounds from the start, and the observer sees them as one.
  std::int64_t fits_done = 0;
  std::int64_t latest = 0;
  const Observer over_all_fits = [&](std::int64_t done, std::int64_t limit) {
    if (done < std::exchange(latest, done)) ++fits_done;
    return options.observer(fits_done * limit + done, final_fit_count(candidate) * limit);
  };
  Pipeline pipeline =
      fit_pipeline(comm, data, data.labels.present, candidate, {true, over_all_fits, options.checkpoint},
                   nullptr, level_of(candidate) == 0 ? freeable : nullptr);
  if (level_of(pipeline.candidate) == 0) return pipeline;
  if (data.problem.task == Task::forecast) {
    pipeline.forecast_interval =
        calibrate_forecasts(comm, data, candidate, {false, over_all_fits, options.checkpoint});
    return pipeline;
  }
  const std::string caveat = pipeline.interval
                                 .emplace(calibrate(comm, data, candidate, pipeline.bounds,
                                                    {false, over_all_fits, options.checkpoint}))
                                 .caveat();
  if (!caveat.empty()) pipeline.warnings.push_back({WarningKind::interval_coverage, caveat});
  return pipeline;
}

}  // namespace wearcast
