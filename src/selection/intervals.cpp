// Conformal intervals from out-of-fold errors.
#include "wearcast/selection/final_fit.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "wearcast/core/error.hpp"
#include "wearcast/core/portable_math.hpp"
#include "wearcast/dataset/by_tool.hpp"
#include "wearcast/dataset/lives.hpp"
#include "wearcast/dataset/tools.hpp"

namespace wearcast {
namespace {

constexpr std::int64_t kMostRows = 200000;
constexpr std::size_t kMostBands = 20;
constexpr std::size_t kFewestBandRows = 200;

struct Outcome {
  double prediction;
  double label;
  double weight;
  /// The true error of a censored row is only known to be larger.
  bool is_censored = false;
  double age = kMissing;

  double error() const { return label - prediction; }
};

/// A sample of the masked rows of all ranks, by ascending prediction.
std::vector<Outcome> outcomes_of(const Communicator& comm, const Dataset& data,
                                 std::span<const double> predictions, const RowMask& rows, double cap) {
  const Labels& labels = data.labels;
  const RowStages stages{ages_of(data.problem, data.table)};
  std::vector<Outcome> outcomes;
  for (const std::size_t row : sample_rows(comm, data.table.share, both(labels.present, rows), kMostRows))
    outcomes.push_back({predictions[row], labels.values[row], labels.weight(row),
                        labels.failed[row] == 0 && labels.values[row] < cap, stages[row].age});
  outcomes = comm.concatenate(outcomes);
  if (std::ranges::all_of(outcomes, &Outcome::is_censored) ||
      !std::ranges::all_of(outcomes, [](const Outcome& outcome) { return std::isfinite(outcome.error()); }))
    throw input_error(
        "[[interval]] cannot be calibrated, as there are no validation errors: the labels are all censored, "
        "or held-out predictions overflow.");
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

/// Up to `most` equal parts.
std::vector<std::span<const Outcome>> bands_of(std::span<const Outcome> sorted, std::size_t most) {
  const std::size_t count = std::clamp<std::size_t>(sorted.size() / kFewestBandRows, 1, most);
  std::vector<std::span<const Outcome>> bands;
  for (std::size_t band = 0; band < count; ++band) {
    const std::size_t first = sorted.size() * band / count;
    bands.push_back(sorted.subspan(first, sorted.size() * (band + 1) / count - first));
  }
  return bands;
}

/// A label is in the interval if the prediction is a usual one for such labels (Vovk 2012). So it holds for
/// short lives as for long ones.
void add_bands_by_label(std::vector<Outcome> outcomes, Interval& interval) {
  std::ranges::stable_sort(outcomes, {}, &Outcome::label);
  // Ascending labels, with the lowest and the highest of their usual predictions.
  std::vector<double> labels;
  std::vector<double> lows;
  std::vector<double> highs;
  const auto add = [&](double label, std::span<const Outcome> band) {
    const double tail = (1 - interval.level) / 2;
    lows.push_back(std::max(label - reach(band, 1, tail), labels.empty() ? -kNever : lows.back()));
    highs.push_back(std::max(label + reach(band, -1, tail), labels.empty() ? -kNever : highs.back()));
    labels.push_back(label);
  };
  const std::vector<std::span<const Outcome>> bands = bands_of(outcomes, kMostBands);
  add(outcomes.front().label, bands.front());
  for (const std::span<const Outcome> band : bands) add(band[band.size() / 2].label, band);
  add(outcomes.back().label, bands.back());

  std::set<double> corners(lows.begin(), lows.end());
  corners.insert(highs.begin(), highs.end());
  corners.insert({labels.front(), labels.back()});
  for (const double prediction : corners) {
    const auto first = static_cast<std::size_t>(std::ranges::lower_bound(highs, prediction) - highs.begin());
    const bool is_corner = first < highs.size() && highs[first] == prediction;
    interval.predictions.push_back(prediction);
    interval.below.push_back(
        std::max(0.0, prediction - (is_corner ? labels[first] : interpolate(highs, labels, prediction))));
    interval.above.push_back(std::max(0.0, interpolate(lows, labels, prediction) - prediction));
  }
}

/// The rows at the cap are a class of their own. Young tools are predicted to be there more surely than old
/// ones.
Interval::Cap cap_rule(std::vector<Outcome> outcomes, const Interval& interval) {
  constexpr std::size_t kAgeBands = 6;
  const auto least_prediction = [&](std::span<const Outcome> band) {
    return interval.most - reach(band, 1, 1 - interval.level);
  };
  Interval::Cap cap{least_prediction(outcomes)};
  if (std::ranges::any_of(outcomes, is_missing, &Outcome::age)) return cap;
  std::ranges::stable_sort(outcomes, {}, &Outcome::age);
  for (const std::span<const Outcome> band : bands_of(outcomes, kAgeBands)) {
    cap.ages.push_back(band[band.size() / 2].age);
    cap.by_age.push_back(least_prediction(band));
  }
  return cap;
}

/// With bands of predictions, the many rows at a cap would all be covered, and use up the level. Returns
/// whether this is such a case.
bool fit_below_cap(std::span<const Outcome> outcomes, Interval& interval) {
  std::vector<Outcome> at_cap;
  std::vector<Outcome> below;
  for (const Outcome& outcome : outcomes) (outcome.label < interval.most ? below : at_cap).push_back(outcome);
  if (20 * at_cap.size() <= outcomes.size() || below.size() < kFewestBandRows ||
      std::ranges::any_of(below, &Outcome::is_censored))
    return false;
  add_bands_by_label(std::move(below), interval);
  interval.cap = cap_rule(std::move(at_cap), interval);
  return true;
}

/// A tool's errors go together, so conformal prediction's allowance for the new case counts tools. Half of
/// it is enough, since the folds' models have fewer tools than the final one, and so larger errors.
double share_to_cover(double level, double tools) {
  return level * (tools + 1) > tools + 1e-9 ? 1 : level * (tools + 0.5) / tools;
}

}  // namespace

void add_reach_after_measurements(const Communicator& comm, const Dataset& data,
                                  std::span<const double> predictions, Interval& interval) {
  constexpr std::int64_t kSampledRows = 1500;
  constexpr std::size_t kFewestPairs = 50;
  const auto& [problem, table, labels] = data;
  const OptionalColumn order = complete_numbers(comm, table, problem.roles.order);
  const Column lives = find_lives(comm, table, problem, tools_of(comm, table, problem.roles), order).names;
  const RowMask kept = problem.where ? rows_where(*problem.where, table) : RowMask(table.share.rows, 1);
  const Buffer<double> places = sums_by_tool(Series(comm, lives.values, lives.levels.size(), order),
                                             Buffer<double>(kept.begin(), kept.end()));
  struct Sampled {
    double life;
    double place;
    double error;
    auto operator<=>(const Sampled&) const = default;
  };
  std::vector<Sampled> sample;
  for (const std::size_t row : sample_rows(comm, table.share, labels.failed, kSampledRows))
    sample.push_back({lives.values[row], places[row], labels.values[row] - predictions[row]});
  sample = comm.concatenate(sample);
  std::ranges::sort(sample, std::less<>());

  // A measurement takes away its own row's error, and leaves the change in the error since then.
  std::map<double, std::vector<double>> changes_by_distance;
  for (auto first = sample.begin(); first != sample.end(); ++first) {
    for (auto later = first + 1; later != sample.end() && later->life == first->life; ++later) {
      const auto distance = std::bit_ceil(static_cast<std::uint64_t>(later->place - first->place));
      changes_by_distance[static_cast<double>(distance)].push_back(std::abs(later->error - first->error));
    }
  }
  const double share = share_to_cover(interval.level, static_cast<double>(interval.tools));
  std::vector<double> changes;
  for (const auto& [distance, own] : changes_by_distance) {
    changes.insert(changes.end(), own.begin(), own.end());
    if (changes.size() < kFewestPairs) continue;
    const auto edge = changes.begin() +
                      static_cast<std::ptrdiff_t>(std::ceil(share * static_cast<double>(changes.size() - 1)));
    std::ranges::nth_element(changes, edge);
    interval.distances.push_back(distance);
    interval.reaches.push_back(std::max(*edge, interval.reaches.empty() ? 0 : interval.reaches.back()));
    changes.clear();
  }
}

Interval fit_interval(const Communicator& comm, const Dataset& data, std::span<const double> predictions,
                      const RowMask& rows, const LabelBounds& bounds, double level, std::int64_t tools) {
  Interval interval{level, tools};
  interval.least = bounds.least;
  interval.most = bounds.most;
  const std::vector<Outcome> outcomes = outcomes_of(comm, data, predictions, rows, bounds.most);

  const auto count = static_cast<double>(interval.tools > 0 ? interval.tools : std::ssize(outcomes));
  const double wanted = share_to_cover(level, count);
  if (wanted < 1 && fit_below_cap(outcomes, interval)) return interval;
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

}  // namespace wearcast
