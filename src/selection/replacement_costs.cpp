// By the renewal-reward theorem, a policy's cost per unit of time is a tool's mean cost over its mean time in
// service.
#include "replacement_costs.hpp"

#include <algorithm>
#include <numeric>

#include "failure_smoothing.hpp"
#include "service_lives.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/dataset/by_tool.hpp"
#include "wearcast/table/quantiles.hpp"

namespace wearcast::replacement {
namespace {

using Outcome = ReplacementPlan::Outcome;

constexpr std::size_t kCandidates = 200;
/// With more failed tools, smoothing would cost more by its bias than it gains.
constexpr std::int64_t kMostToolsToSmooth = 50;

double with_four_digits(double value) { return std::stod(fmt::format("{:.4g}", value)); }

/// Collective. For `values` that fall with age, in descending order, so that the earlier ones are the more
/// cautious. Half are evenly spaced, and half lie where the tools' lowest values do.
std::vector<double> thresholds_to_try(const Communicator& comm, const Service& service,
                                      std::span<const double> values) {
  const auto value_at = [&](std::size_t row) { return std::isfinite(values[row]) ? values[row] : kMissing; };
  std::vector<double> lowest = least_by_tool(comm, service.rows, value_at);
  std::vector<double> highest = most_by_tool(comm, service.rows, value_at);
  std::erase(lowest, kNever);
  std::ranges::sort(lowest);
  std::ranges::sort(highest);
  if (lowest.empty()) throw input_error("[[failure-cost]] needs held-out predictions, and there are none.");
  const double top = std::max(highest[highest.size() / 2], lowest.back());
  const double beyond_lowest = lowest.back() + (top - lowest.back()) / 10;
  std::vector<double> thresholds;
  for (std::size_t k = 0; k <= kCandidates / 2; ++k) {
    for (const double end : {top, beyond_lowest})
      thresholds.push_back(
          with_four_digits(std::lerp(lowest.front(), end, 2 * static_cast<double>(k) / kCandidates)));
  }
  std::ranges::sort(thresholds, std::greater());
  thresholds.erase(std::ranges::unique(thresholds).begin(), thresholds.end());
  return thresholds;
}

/// By candidate and life, the age at which a policy changes the tool, or `kNever`.
using ChangeAges = std::vector<std::vector<double>>;

/// Collective.
ChangeAges alert_ages(const Communicator& comm, const Service& service, std::span<const double> values,
                      std::span<const double> thresholds) {
  ChangeAges ages(thresholds.size(), std::vector(service.lives.size(), kNever));
  for (std::size_t row = 0; row < values.size(); ++row) {
    const auto passed =
        std::ranges::partition_point(thresholds, [&](double threshold) { return values[row] < threshold; }) -
        thresholds.begin();
    if (is_missing(service.rows.values[row]) || passed == 0) continue;
    double& age =
        ages[static_cast<std::size_t>(passed - 1)][static_cast<std::size_t>(service.rows.values[row])];
    age = std::min(age, service.ages[row]);
  }
  for (std::size_t k = ages.size(); k-- > 0;) {
    comm.min(ages[k]);
    if (k + 1 < ages.size())
      std::ranges::transform(ages[k], ages[k + 1], ages[k].begin(),
                             [](double a, double b) { return std::min(a, b); });
  }
  return ages;
}

class Costs {
 public:
  Costs(std::span<const Life> lives, const LabelSettings& settings) : lives_(lives), settings_(settings) {}

  /// Of the lives outside a fold. A tool that came off before its alert or its failure passes its weight on
  /// to those that lasted longer, as in Kaplan and Meier's estimate. If none did, it counts as failed.
  Outcome of(std::span<const double> change_ages, double skipped_fold = kMissing) const {
    struct Cycle {
      double time;
      bool is_cut_short;
      bool fails;
      const Life* life;
    };
    std::vector<Cycle> cycles;
    for (std::size_t i = 0; i < lives_.size(); ++i) {
      const Life& life = lives_[i];
      const bool is_in_time = change_ages[i] <= life.end;
      if (life.fold != skipped_fold)
        cycles.push_back(
            {std::min(change_ages[i], life.end), !is_in_time && !life.has_failed, !is_in_time, &life});
    }
    std::ranges::stable_sort(cycles, {},
                             [](const Cycle& cycle) { return std::pair(cycle.time, cycle.is_cut_short); });
    Outcome outcome;
    double time = 0;
    double left = 1;
    double known = 0;
    for (std::size_t i = 0; i < cycles.size(); ++i) {
      const Cycle& cycle = cycles[i];
      if (cycle.life->has_failed)
        outcome.wasted_life += (cycle.life->end - cycle.time - outcome.wasted_life) / ++known;
      if (cycle.is_cut_short && i + 1 < cycles.size()) continue;
      const double weight = left / static_cast<double>(cycles.size() - i);
      left -= weight;
      time += weight * cycle.time;
      outcome.failures += cycle.fails ? weight : 0;
    }
    outcome.cost_rate = mean_cost(outcome.failures) / time;
    return outcome;
  }

  /// `settings` are the candidates' thresholds or ages. Of equal ones, the first wins.
  std::size_t cheapest(std::span<const double> settings, const ChangeAges& candidates,
                       double skipped_fold = kMissing) const {
    std::vector<double> rates;
    std::vector<double> failures;
    for (const std::vector<double>& ages : candidates) {
      const Outcome outcome = of(ages, skipped_fold);
      rates.push_back(outcome.cost_rate);
      failures.push_back(outcome.failures);
    }
    if (std::ranges::count(lives_, true, &Life::has_failed) <= kMostToolsToSmooth) {
      const auto failed = std::ranges::count_if(
          lives_, [&](const Life& life) { return life.has_failed && life.fold != skipped_fold; });
      const std::vector<double> smoothed = smoothed_failures(settings, failures, static_cast<double>(failed));
      for (std::size_t k = 0; k < rates.size(); ++k)
        rates[k] *= mean_cost(smoothed[k]) / mean_cost(failures[k]);
    }
    return static_cast<std::size_t>(std::ranges::min_element(rates) - rates.begin());
  }

  /// Each fold's tools follow the candidate that is cheapest on the others.
  Outcome cross_validated(std::span<const double> settings, const ChangeAges& candidates,
                          std::size_t folds) const {
    std::vector<double> ages(lives_.size());
    for (std::size_t fold = 0; fold < folds; ++fold) {
      const std::vector<double>& chosen =
          candidates[cheapest(settings, candidates, static_cast<double>(fold))];
      for (std::size_t i = 0; i < ages.size(); ++i)
        ages[i] = lives_[i].fold == static_cast<double>(fold) ? chosen[i] : ages[i];
    }
    return of(ages);
  }

 private:
  double mean_cost(double failures) const {
    return std::lerp(settings_.planned_cost, settings_.failure_cost, failures);
  }

  std::span<const Life> lives_;
  const LabelSettings& settings_;
};

void add_fixed_age(std::span<const Life> lives, const Costs& costs, std::size_t folds,
                   ReplacementPlan& plan) {
  const double longest = std::ranges::max_element(lives, {}, &Life::end)->end;
  std::vector<double> ages;
  ChangeAges candidates;
  for (std::size_t k = 1; k <= kCandidates; ++k) {
    const double age = ages.emplace_back(with_four_digits(longest * static_cast<double>(k) / kCandidates));
    std::vector<double>& own = candidates.emplace_back();
    for (const Life& life : lives) own.push_back(life.has_failed && life.end <= age ? kNever : age);
  }
  plan.fixed_age = ages[costs.cheapest(ages, candidates)];
  plan.outcomes[ReplacementPlan::by_age] = costs.cross_validated(ages, candidates, folds);
}

}  // namespace
}  // namespace wearcast::replacement

namespace wearcast {

void check_cost_settings(const Communicator& comm, const Dataset& data, const LabelSettings& settings) {
  if (settings.failure_cost == 0 && settings.planned_cost == 0) return;
  if (!(settings.planned_cost > 0 && settings.failure_cost > settings.planned_cost))
    throw input_error("Give both [[planned-cost]] and [[failure-cost]], and the second must be the larger.");
  if (data.problem.class_count() > 2) throw input_error("[[failure-cost]] takes at most two classes.");
  replacement::service_of(comm, data, {}, settings.wear_limit);
}

ReplacementPlan plan_replacement(const Communicator& comm, const Dataset& data, const Split& split,
                                 std::span<const double> predictions, const LabelSettings& settings) {
  using namespace replacement;
  const Service service = service_of(comm, data, split.parts, settings.wear_limit);
  const std::vector<Life>& lives = service.lives;
  const double sign = service.labels_fall ? 1 : -1;
  Buffer<double> falling(predictions.size());
  std::ranges::transform(predictions, falling.begin(), [&](double value) { return sign * value; });
  const std::vector<double> thresholds = thresholds_to_try(comm, service, falling);
  const ChangeAges alerts = alert_ages(comm, service, falling, thresholds);

  const Costs costs(lives, settings);
  ReplacementPlan plan{.threshold = sign * thresholds[costs.cheapest(thresholds, alerts)] + 0.0,
                       .alerts_below = sign > 0,
                       .lives = std::ssize(lives)};
  for (std::size_t k = 0; k < thresholds.size(); ++k) {
    const double rate = costs.of(alerts[k]).cost_rate;
    if (!std::isfinite(rate)) continue;
    plan.thresholds.push_back(sign * thresholds[k] + 0.0);
    plan.cost_rates.push_back(with_four_digits(rate));
  }
  plan.outcomes[ReplacementPlan::by_alert] = costs.cross_validated(thresholds, alerts, split.folds.size());
  add_fixed_age(lives, costs, split.folds.size(), plan);
  const auto at_failure = plan.outcomes[ReplacementPlan::at_failure] =
      costs.of(std::vector(lives.size(), kNever));
  plan.outcomes[ReplacementPlan::with_foresight] = {at_failure.cost_rate * settings.planned_cost /
                                                    settings.failure_cost};
  return plan;
}

}  // namespace wearcast
