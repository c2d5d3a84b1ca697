#pragma once

#include "model/model_figures.hpp"

namespace wearcast::report {

using Families = std::vector<const FamilyResult*>;

/// Which model won, by how much, and how sure that is.
void add_answer(const Study& study, const Split& split, const RunFacts& run, Page& page);

/// The families' winners, fold by fold.
void add_comparisons(const Study& study, Page& page);

/// "p = 0.43"
std::string p_value_text(double p_value);
/// "max-depth 2, num-trees 25": a candidate's values of the parameters that were searched.
std::string choice_text(const FamilyResult& family, const Candidate& candidate);

}  // namespace wearcast::report
