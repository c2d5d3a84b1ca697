#include "learning_curve.hpp"

#include <set>

#include "wearcast/core/error.hpp"
#include "wearcast/core/special.hpp"
#include "wearcast/dataset/adjusted_history.hpp"
#include "wearcast/dataset/units.hpp"

namespace wearcast {
namespace {

/// Collective. The first of a seeded order, so that a larger set has the smaller ones in it.
std::vector<std::size_t> training_tools(const FitContext& context, double fold, std::uint32_t seed) {
  const Column& tools = context.data.labels.tools;
  const std::vector<std::int64_t> rows =
      count_codes(context.comm, tools.values, training_rows(context.parts, fold), tools.levels.size());
  std::vector<std::size_t> order = shuffled_units(
      tools, {seed * std::uint32_t{kMostFolds} + static_cast<std::uint32_t>(fold), Purpose::learning_curve});
  std::erase_if(order, [&](std::size_t tool) { return rows[tool] == 0; });
  return order;
}

Trial validate_with_tools(const FitContext& context, const Candidate& candidate, double fold,
                          std::size_t count, std::uint32_t seed, const FitOptions& options) {
  const Column& tools = context.data.labels.tools;
  const std::vector<std::size_t> order = training_tools(context, fold, seed);
  std::vector<bool> is_left_out(tools.levels.size());
  for (const std::size_t tool : std::span(order).subspan(count)) is_left_out[tool] = true;
  Buffer<double> parts(context.parts.begin(), context.parts.end());
  for (std::size_t row = 0; row < parts.size(); ++row) {
    if (!is_missing(parts[row]) && is_left_out[static_cast<std::size_t>(tools.values[row])])
      parts[row] = kMissing;
  }
  FitContext fewer{context.comm, context.data, parts, context.scoring};
  if (!context.adjustments.empty())
    fewer.adjustments[fold] = fit_adjustment(context.comm, context.data, training_rows(parts, fold));
  return validate(fewer, {&candidate, 1}, fold, options);
}

}  // namespace

void check_learning_curve(const Split& split, const Problem& problem) {
  const bool are_files_tools = split.by == "file" && problem.roles.group.empty() && !problem.roles.one_series;
  if (!split.unseen_tools && !are_files_tools)
    throw input_error("[[learning-curve]] needs folds of whole tools. Name their column with [[group]].");
}

void add_learning_curve(StudyRun& run, const FitContext& all_ranks, const Split& split, std::uint32_t seed,
                        Study& study) {
  constexpr int kSteps = 6;
  std::size_t most = std::numeric_limits<std::size_t>::max();
  for (std::size_t fold = 0; fold < split.folds.size(); ++fold)
    most = std::min(most, training_tools(all_ranks, static_cast<double>(fold), seed).size());
  std::set<std::int64_t> counts;
  for (int step = 0; step <= kSteps; ++step)
    counts.insert(std::llround(portable_pow(static_cast<double>(most), static_cast<double>(step) / kSteps)));
  const Candidate& best = study.best;
  for (const std::int64_t count : counts) {
    CandidateResult result = run.score_folds([&](double fold) {
      return Job{job_name({&best, 1}, fmt::format("fold {} from {} tools", fold, count)), cost_of(best),
                 [=](const FitContext& context, const FitOptions& options) {
                   return validate_with_tools(context, best, fold, static_cast<std::size_t>(count), seed,
                                              options);
                 }};
    });
    // One tool may be too few for a model.
    if (result.failure.empty()) study.learning_curve[count] = std::move(result);
  }
}

}  // namespace wearcast
