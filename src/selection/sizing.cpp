#include "wearcast/selection/sizing.hpp"

#include <algorithm>
#include <cmath>

#include "trees/learners.hpp"
#include "trial.hpp"
#include "wearcast/selection/coordinator.hpp"
#include "wearcast/selection/final_fit.hpp"
#include "wearcast/selection/grid.hpp"

namespace wearcast {
namespace {

/// With fewer rows on each rank, a fit spends much of its time on messages.
constexpr double kEfficientRows = 100000;

struct Shape {
  double rows;
  double columns;
  /// Numbers and categories, as trees see them, and how many of those are no column of the table.
  double features = 0;
  double computed = 0;
  /// With a feature for each level.
  double indicators = 0;
  double outputs;

  explicit Shape(const Dataset& data)
      : rows(static_cast<double>(data.table.share.total_rows)),
        columns(static_cast<double>(data.table.columns.size())),
        outputs(static_cast<double>(outputs_for(data.problem.class_count()))) {
    for (const Expression& term : data.problem.terms.features) {
      ++features;
      computed += term.is_stored() ? 0 : 1;
      indicators += term.is_column()
                        ? static_cast<double>(std::clamp<std::size_t>(
                              data.table.column(term.name).levels.size(), 1, kMostIndicatorLevels))
                        : 1;
    }
  }
};

// The numbers below are bytes, from the learners' arrays and from measured peaks.

double linear_bytes(const Shape& shape, const Candidate& candidate, double rows) {
  const double each = candidate.parameters.is("loss", "squared") ? 4 : 16 + 8 * shape.outputs;
  return rows * each + 64 * shape.indicators * shape.indicators * shape.outputs;
}

double tree_bytes(const Shape& shape, const Candidate& candidate, bool weighted, double rows, bool full) {
  Parameters parameters = candidate.parameters;
  settle_leaf_size(parameters, static_cast<std::int64_t>(shape.rows));
  const auto depth = static_cast<double>(parameters.integer("max-depth"));
  const bool boosts = parameters.has("loss");
  const bool plain = parameters.is("loss", "squared") && !weighted;
  const double each = shape.features + (depth > 8 ? shape.features + 6 : 0) +
                      (plain    ? 14
                       : boosts ? 30 + 20 * shape.outputs
                                : 14 + 6 * shape.outputs);
  const double leaves =
      !full
          ? 1
          : std::min(std::exp2(depth),
                     shape.rows / (1.6 * static_cast<double>(parameters.integer("min-instances-per-node"))));
  const bool tries_few = candidate.family->name == "forest" && shape.features > 16;
  const double histograms = std::min(leaves, 128.0) * shape.features * (tries_few ? 256 * 8 : 256 * 24);
  const double nodes = 1.75 * leaves * static_cast<double>(candidate.trees()) * (boosts ? shape.outputs : 1);
  // The model's text is made after the rows' arrays are freed.
  return nodes * 50 + std::max(rows * each + histograms + std::min(shape.rows, 131072.0) * 150, nodes * 130);
}

double estimate(const Workload& work, const Shape& shape, int ranks, int groups, bool full_trees = true) {
  constexpr double kProgram = 22e6;
  const double each = 8 * shape.columns + (work.folds > 0 ? 24 : 4);
  const double own_rows = shape.rows / ranks;
  const double group_rows = shape.rows / std::floor(static_cast<double>(ranks) / groups);
  // `train` scores a copy of up to this many rows.
  double fit = work.folds > 0 ? 0 : std::min(shape.rows, 131072.0) / ranks * (8 * shape.columns + 50);
  for (const Candidate& candidate : work.candidates) {
    fit = std::max(fit, candidate.trees() == 0
                            ? linear_bytes(shape, candidate, group_rows)
                            : tree_bytes(shape, candidate, work.data.labels.weights.has_value(), group_rows,
                                         full_trees));
  }
  const double fitting =
      own_rows * each + (groups > 1 ? group_rows * each : 0) + group_rows * 8 * shape.computed + fit;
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
  return {ranks, groups, estimate(work, shape, ranks, groups), estimate(work, shape, ranks, groups, false)};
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
