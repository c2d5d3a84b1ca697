#include "wearcast/selection/comparison.hpp"

#include <algorithm>
#include <cmath>

#include "wearcast/core/special.hpp"

namespace wearcast {

std::vector<const FamilyResult*> ranked_families(const Study& study) {
  std::vector<const FamilyResult*> families;
  for (const FamilyResult& family : study.families) {
    if (family.winner) families.push_back(&family);
  }
  std::ranges::stable_sort(families, {}, [&](const FamilyResult* family) {
    return std::pair(family->family != study.best.family, study.rank_of(family->best()));
  });
  return families;
}

FoldSpread spread_of(std::span<const double> by_fold) {
  FoldSpread spread;
  double mean = 0;
  double squares = 0;
  for (const double value : by_fold) {
    if (!std::isfinite(value)) continue;
    const double step = value - mean;
    mean += step / static_cast<double>(++spread.folds);
    squares += step * (value - mean);
  }
  if (spread.folds > 0) spread.mean = mean;
  if (spread.folds > 1) spread.sd = std::sqrt(squares / static_cast<double>(spread.folds - 1));
  return spread;
}

std::vector<double> fold_scores(const CandidateResult& result, const Metric& metric) {
  std::vector<double> scores(result.folds.size());
  std::ranges::transform(result.folds, scores.begin(), [&](const Scores& fold) { return fold[metric.name]; });
  return scores;
}

Comparison compare(const CandidateResult& first, const CandidateResult& second, const Metric& metric) {
  std::vector<double> gaps = fold_scores(second, metric);
  std::ranges::transform(gaps, fold_scores(first, metric), gaps.begin(), [&](double own, double other) {
    return metric.higher_is_better ? other - own : own - other;
  });
  Comparison comparison{gaps, spread_of(gaps),
                        std::ranges::count_if(gaps, [](double gap) { return gap > 0; })};
  const auto [count, mean, sd] = comparison.shortfall;
  if (count < 2) return comparison;
  const auto folds = static_cast<double>(count);
  const double per_split = folds / static_cast<double>(std::max<std::size_t>(1, first.repeats.size()));
  // A single split of training and validation rows is taken as one of five folds.
  const double error = sd * std::sqrt(1 / folds + 1 / (per_split > 1 ? per_split - 1 : 4));
  comparison.p_value = error > 0 ? student_p_value(mean / error, folds - 1) : mean == 0 ? 1 : 0;
  return comparison;
}

bool clearly_beats_baseline(const Study& study) {
  const Metric& metric = *study.ranked_by;
  const CandidateResult& best = ranked_families(study).front()->best();
  const CandidateResult& baseline =
      study.last_period.cv.loss(metric) < study.baseline.cv.loss(metric) ? study.last_period : study.baseline;
  const double gain = baseline.cv.loss(metric) - best.cv.loss(metric);
  if (gain >= 0.2 * std::abs(baseline.cv[metric.name])) return true;
  return gain > 0 && baseline.folds.size() == best.folds.size() &&
         compare(best, baseline, metric).is_really_worse();
}

const CandidateResult* runner_up(const Study& study) {
  const std::vector<const FamilyResult*> families = ranked_families(study);
  if (families.size() > 1) return &families[1]->best();
  const CandidateResult* second = nullptr;
  for (const CandidateResult& result : families.front()->candidates) {
    if (&result == &families.front()->best() || !result.failure.empty()) continue;
    if (second == nullptr || study.rank_of(result) < study.rank_of(*second)) second = &result;
  }
  return second;
}

}  // namespace wearcast
