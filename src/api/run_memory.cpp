#include "run_memory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "calls.hpp"
#include "wearcast/core/message.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/parallel/job.hpp"
#include "wearcast/pipeline/pipeline.hpp"
#include "wearcast/selection/grid.hpp"
#include "wearcast/selection/sizing.hpp"

namespace wearcast::api {
namespace {

/// An estimate may be 30% too high.
constexpr double kEstimateMargin = 1.3;

/// Collective.
Workload workload_of(const Communicator& comm, const PlannedFits& fits) {
  return {
      .data = fits.rows.dataset(),
      .candidates = fits.candidates,
      .folds = fits.split != nullptr ? fits.split->folds.size() : 0,
      .budget = fits.budget,
      .reading_peak = comm.max(peak_memory_bytes()),
      .reading_ranks = comm.size(),
      .other_rows = fits.rows.is_copy() ? static_cast<double>(fits.rows.all().table.share.total_rows) : 0};
}

/// Collective.
RunPlan size_on_ranks(const Communicator& comm, const Workload& work) {
  const MemoryLimit limit = memory_limit(comm);
  return {work.folds, work.candidates.size(), size_run(work, comm.size(), limit.bytes_per_rank), {}, limit};
}

/// Collective. Grows the first few trees of a forest, and returns the leaves of the smallest. The others are
/// grown in the same way, and so come out about as large. Returns nothing if the first rounds tell nothing of
/// the later ones, as in boosting.
std::optional<double> measure_leaves(const Communicator& comm, const PlannedFits& fits, Candidate candidate) {
  constexpr std::size_t kMostRounds = 3;
  const std::size_t rounds = std::min(kMostRounds, candidate.traits().rounds / 4);
  if (rounds == 0 || !candidate.traits().rounds_are_alike || candidate.family->rounds_parameter.empty())
    return std::nullopt;
  candidate.parameters.set(candidate.family->rounds_parameter, static_cast<std::int64_t>(rounds));
  const Dataset& data = fits.rows.dataset();
  const Split* split = fits.split;
  const RowMask rows =
      split == nullptr
          ? data.labels.present
          : training_rows(split->parts, static_cast<double>(split->folds.size() - 1), split->forward());
  Pipeline trial;
  try {
    trial = fit_pipeline(comm, data, rows, candidate);
  } catch (const Error& error) {
    // The real fit reports it.
    if (error.status() != ExitStatus::bad_input) throw;
    return 1;
  }
  if (trial.model->tree_count() == 0) return std::nullopt;
  std::size_t nodes = std::numeric_limits<std::size_t>::max();
  for (std::size_t tree = 0; tree < trial.model->tree_count(); ++tree)
    nodes = std::min(nodes, trial.model->tree(tree, trial.context()).nodes.size());
  return (static_cast<double>(nodes) + 1) / 2;
}

/// Collective. How large trees grow depends on the labels, so the candidates that might not fit are tried.
void require_room_for_trees(const Communicator& comm, const PlannedFits& fits, const Workload& work,
                            const MemoryLimit& limit) {
  const double allowed = kEstimateMargin * limit.bytes_per_rank;
  std::vector<std::optional<double>> leaves(fits.candidates.size());
  for (const CandidateSeries& series : group_into_series(fits.candidates)) {
    const Candidate& longest = fits.candidates[series.back()];
    if (mean_bytes_per_rank(work, comm.size(), longest, {.is_saved = true}) <= allowed) continue;
    const std::optional<double> measured = measure_leaves(comm, fits, longest);
    for (const std::size_t i : series) leaves[i] = measured;
  }

  // A candidate that was not measured is taken to have the smallest trees.
  const auto bytes_of = [&](std::size_t i, bool is_saved) {
    return mean_bytes_per_rank(work, comm.size(), fits.candidates[i], {leaves[i].value_or(1), is_saved});
  };
  std::set<const Family*> can_save_one;
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    if (bytes_of(i, true) <= allowed) can_save_one.insert(fits.candidates[i].family);
  }
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    // Only a family's winner is saved, and that may be a smaller one.
    const Candidate& candidate = fits.candidates[i];
    const bool is_saved = !can_save_one.contains(candidate.family);
    const std::optional<double> measured = leaves[i];
    if (!measured || bytes_of(i, is_saved) <= allowed) continue;
    throw run_error(
        "{} needs about {:.0f} MB per rank for {} of about {} leaves each, and {} has {:.0f} MB per rank. "
        "Ask for fewer trees with {}, for smaller ones with [[max-depth]], or for more memory. More ranks do "
        "not help, since each holds all trees.",
        candidate.family->name, bytes_of(i, is_saved) / 1e6,
        counted(static_cast<std::int64_t>(candidate.traits().rounds), "tree"),
        with_thousands(fmt::format("{:.0f}", *measured)), limit.source, limit.bytes_per_rank / 1e6,
        spell_option(candidate.family->rounds_parameter));
  }
}

}  // namespace

RunPlan plan_run(const Context& context, const PlannedFits& fits) {
  const Workload work = workload_of(context.comm, fits);
  RunPlan plan = size_on_ranks(context.comm, work);
  plan.suggested = suggest_size(work);
  return plan;
}

double require_memory(const Context& context, const PlannedFits& fits) {
  const Workload work = workload_of(context.comm, fits);
  const RunPlan plan = size_on_ranks(context.comm, work);
  const double limit = plan.limit.bytes_per_rank;
  if (plan.size.least_bytes_per_rank > kEstimateMargin * limit)
    plan.limit.require(plan.size.least_bytes_per_rank, "This run");
  if (plan.size.bytes_per_rank > kEstimateMargin * limit)
    require_room_for_trees(context.comm, fits, work, plan.limit);
  if (plan.size.bytes_per_rank > 0.9 * limit) {
    warn(context, WarningKind::memory,
         fmt::format("Warning: this run needs about {:.0f} MB per rank, and {} has {:.0f} MB per rank. It "
                     "may run out of memory.",
                     plan.size.bytes_per_rank / 1e6, plan.limit.source, limit / 1e6));
  }
  return limit;
}

}  // namespace wearcast::api
