#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "wearcast/models/candidate.hpp"

namespace wearcast {

inline constexpr std::size_t kMostCandidates = 10000;

/// Parameter values as typed, by name.
using FixedParameters = std::map<std::string, std::string>;

/// The family's defaults, with the `fixed` values that it has a parameter for. A word that only some of
/// `others` know, such as the absolute loss among all models, is left to those.
Candidate make_candidate(const Family& family, const FixedParameters& fixed,
                         std::span<const Family* const> others = {});

/// Whether any of the families has the parameter. A seed counts as used, since it also decides the folds.
bool is_used(std::span<const Family* const> families, const std::string& name);

/// Throws an input error for a value in `fixed` that none of the families would use.
void check_used(std::span<const Family* const> families, const FixedParameters& fixed);

/// The values to try for one parameter.
struct GridAxis {
  /// Empty for every family that has the parameter.
  std::string family;
  std::string name;
  std::vector<std::string> values;

  bool applies_to(const Family& other) const;
};

/// From `[MODEL.]NAME=V1,V2`.
GridAxis parse_axis(const std::string& text);

/// Every combination for each family. A family that none of the `axes` applies to
/// has its default grid, less what is `fixed`.
std::vector<Candidate> expand_grid(std::span<const Family* const> families, const FixedParameters& fixed,
                                   std::span<const std::string> axes);

/// Settles the candidates for the problem, and drops those that then repeat. One that cannot be settled
/// stays, to be listed as failed. Throws an input error if none can, or if a parameter in `given` has no
/// effect.
std::vector<Candidate> settle_grid(const std::vector<Candidate>& candidates, const Problem& problem,
                                   std::span<const std::string> given);

/// Candidates that differ only in their family's `rounds_parameter`, by ascending rounds. One fit of the last
/// scores them all.
using CandidateSeries = std::vector<std::size_t>;

std::vector<CandidateSeries> group_into_series(std::span<const Candidate> candidates);

}  // namespace wearcast
