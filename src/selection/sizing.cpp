#include "wearcast/selection/sizing.hpp"

#include <algorithm>
#include <cmath>

#include "trial.hpp"
#include "wearcast/selection/coordinator.hpp"
#include "wearcast/selection/final_fit.hpp"
#include "wearcast/selection/grid.hpp"

namespace wearcast {
namespace {

/// With fewer rows on each rank, a fit spends much of its time on messages.
constexpr double kEfficientRows = 100000;

struct Shape : DataShape {
  double columns = 0;
  /// The features that are no column of the table.
  double computed = 0;

  explicit Shape(const Dataset& data)
      : DataShape{.rows = static_cast<double>(data.table.share.total_rows),
                  .outputs = static_cast<double>(data.problem.outputs()),
                  .signals = static_cast<double>(data.problem.signals().size()),
                  .weighted = data.labels.weights.has_value()},
        columns(static_cast<double>(data.table.columns.size())) {
    for (const Expression& term : data.problem.terms.features) {
      ++features;
      computed += term.is_stored() ? 0 : 1;
      const std::size_t levels = term.is_column() ? data.table.column(term.name).levels.size() : 1;
      indicators += static_cast<double>(std::clamp<std::size_t>(levels, 1, kMostIndicatorLevels));
    }
  }
};

/// The peak bytes of a rank. The numbers come from the sizes of arrays and from measured peaks.
double estimate(const Workload& work, Shape shape, int ranks, int groups, ModelSize model = {}) {
  constexpr double kProgram = 22e6;
  const double each = 8 * shape.columns + (work.folds > 0 ? 24 : 4);
  const double own_rows = (shape.rows + work.other_rows) / ranks;
  const double group_rows = shape.rows / std::floor(static_cast<double>(ranks) / groups);
  // `train` scores a copy of up to this many rows.
  double fit = work.folds > 0 ? 0 : std::min(shape.rows, 131072.0) / ranks * (8 * shape.columns + 50);
  shape.rows_per_rank = group_rows;
  shape.model = model;
  for (const Candidate& candidate : work.candidates) {
    // The program's `train` frees the features that a learner has copied.
    const bool frees =
        work.folds == 0 && final_fit_count(candidate) == 1 && candidate.traits().releases_features;
    const double freed = frees ? 8 * (shape.features - shape.computed) * group_rows : 0;
    fit = std::max({fit, candidate.learner()->memory(shape) - freed, frees ? 12 * group_rows : 0});
  }
  // With conditions, a fit that holds rows out has a table of its own.
  const bool holds_out =
      work.folds > 0 || (!work.candidates.empty() && final_fit_count(work.candidates[0]) > 1);
  const int copies = (groups > 1 ? 1 : 0) + (holds_out && !work.data.problem.conditions.empty() ? 1 : 0);
  const double fitting = own_rows * each + copies * group_rows * each + group_rows * 8 * shape.computed + fit;
  return kProgram + std::max(fitting, (work.reading_peak - kProgram) * work.reading_ranks / ranks);
}

}  // namespace

std::size_t Workload::jobs() const {
  return std::max<std::size_t>(1, group_into_series(candidates).size() * folds);
}

Sizing size_run(const Workload& work, int ranks, double limit) {
  const Shape shape(work.data);
  const double row_bytes = 10 * shape.columns + 48;
  const double bytes = shape.rows * row_bytes;
  // Data that needs several ranks anyway is spread as far as that stays efficient, so that more ranks mean
  // less memory.
  int groups = count_groups(
      ranks, bytes, bytes <= work.budget ? work.budget : std::min(work.budget, kEfficientRows * row_bytes),
      work.jobs());
  while (groups > 1 && estimate(work, shape, ranks, groups) > 0.8 * limit)
    groups = std::max(1, ranks / (ranks / groups + 1));
  return {ranks, groups, estimate(work, shape, ranks, groups),
          estimate(work, shape, ranks, groups, {.leaves = 1})};
}

double mean_bytes_per_rank(const Workload& work, int ranks, const Candidate& candidate, ModelSize model) {
  Workload one = work;
  one.candidates = {&candidate, 1};
  const Shape shape(work.data);
  return (estimate(one, shape, ranks, 1, model) +
          (ranks - 1) * estimate(one, shape, ranks, 1, {model.leaves, false})) /
         ranks;
}

Sizing suggest_size(const Workload& work) {
  constexpr double kCellPassesAMinute = 2e11;
  constexpr double kUsualBytes = 1.5e9;
  constexpr int kMostRanks = 4096;
  const Shape shape(work.data);
  double passes = 0;
  for (const CandidateSeries& series : group_into_series(work.candidates)) {
    const Candidate& longest = work.candidates[series.back()];
    passes += cost_of(longest) * static_cast<double>(work.folds > 0 ? static_cast<std::int64_t>(work.folds)
                                                                    : final_fit_count(longest));
  }
  const double busy = std::min(passes * shape.rows * shape.features / kCellPassesAMinute,
                               static_cast<double>(work.jobs()) * std::ceil(shape.rows / kEfficientRows));
  Sizing size = size_run(work, 1);
  while (size.ranks < kMostRanks) {
    const Sizing doubled = size_run(work, 2 * size.ranks);
    if (size.ranks >= busy &&
        (size.bytes_per_rank <= kUsualBytes || doubled.bytes_per_rank > 0.9 * size.bytes_per_rank))
      break;
    size = doubled;
  }
  return size;
}

}  // namespace wearcast
