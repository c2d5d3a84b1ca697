#include "choice.hpp"

#include <algorithm>

#include "wearcast/core/error.hpp"
#include "wearcast/selection/comparison.hpp"

namespace wearcast {
namespace {

/// Rank 0's choice among results, on every rank. Of equal ones, the first wins.
std::optional<std::size_t> choose(const Communicator& world, const Study& study,
                                  const std::vector<const CandidateResult*>& results) {
  std::int64_t best = -1;
  for (std::size_t i = 0; world.is_root() && i < results.size(); ++i) {
    if (results[i] == nullptr || !results[i]->failure.empty()) continue;
    if (best < 0 || study.rank_of(*results[i]) < study.rank_of(*results[static_cast<std::size_t>(best)]))
      best = static_cast<std::int64_t>(i);
  }
  world.max({&best, 1});
  return best < 0 ? std::nullopt : std::optional(static_cast<std::size_t>(best));
}

/// On a few tools, the lowest of many errors is mostly luck.
bool is_clearly_better(const CandidateResult& other, const CandidateResult& blend, const Study& study) {
  const Comparison comparison = compare(other, blend, *study.ranked_by);
  const double ratio = other.cv["rmse"] / blend.cv["rmse"];
  const double baseline = study.baseline.cv["rmse"];
  const bool wins_most =
      comparison.shortfall.folds > 2 && 2 * comparison.folds_worse > comparison.shortfall.folds;
  // A few folds seldom pass the test, however large the gap is.
  return ratio <= 0.5 || (wins_most && ratio <= 0.7) ||
         ((comparison.is_really_worse() || blend.cv["rmse"] > baseline) && ratio <= 0.9);
}

}  // namespace

std::vector<FamilyResult> pick_winners(const Communicator& world, const Study& study,
                                       std::vector<CandidateResult> results) {
  std::vector<FamilyResult> families;
  for (CandidateResult& result : results) {
    if (families.empty() || families.back().family != result.candidate.family)
      families.push_back({result.candidate.family});
    families.back().candidates.push_back(std::move(result));
  }
  for (FamilyResult& family : families) {
    std::vector<const CandidateResult*> entrants;
    entrants.reserve(family.candidates.size());
    for (const CandidateResult& result : family.candidates) entrants.push_back(&result);
    family.winner = choose(world, study, entrants);
  }
  return families;
}

void pick_best(const Communicator& world, bool prefers_blend, Study& study) {
  const std::vector<FamilyResult>& families = study.families;
  std::vector<const CandidateResult*> winners;
  winners.reserve(families.size());
  for (const FamilyResult& family : families)
    winners.push_back(family.winner ? &family.candidates[*family.winner] : nullptr);
  if (const auto lowest = choose(world, study, winners)) {
    for (const CandidateResult* winner : winners) {
      const bool is_blend = winner != nullptr && winner->candidate.family->name == kBlend;
      if (!world.is_root() || !prefers_blend || !is_blend || winner == winners[*lowest]) continue;
      study.is_blend_preferred = !is_clearly_better(*winners[*lowest], *winner, study);
    }
    study.is_blend_preferred = world.sum(std::int64_t{study.is_blend_preferred ? 1 : 0}) > 0;
    study.best = study.is_blend_preferred
                     ? std::ranges::find(families, kBlend, &FamilyResult::name)->best().candidate
                     : winners[*lowest]->candidate;
    return;
  }

  const auto& first = families.front().candidates;
  const auto failed =
      std::ranges::find_if(first, [](const CandidateResult& result) { return !result.failure.empty(); });
  std::string reason = failed == first.end() ? "" : failed->failure;
  world.broadcast(reason);
  throw input_error("No candidate could be fitted. {}", reason);
}

}  // namespace wearcast
