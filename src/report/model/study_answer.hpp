#pragma once

#include "model/model_figures.hpp"

namespace wearcast::report {

using Families = std::vector<const FamilyResult*>;

/// What the top of `tune`'s page is written from.
struct StudyFacts {
  const Study& study;
  const Split& split;
  const RunFacts& run;
  const Quantities& quantities;
  /// The rest is of the best model. `reported` is null for a forecast.
  const Pipeline& pipeline;
  const ReportedModel* reported;
  std::span<const InputEffect> effects;
};

/// Which model won, by how much, and how sure that is.
void add_answer(const StudyFacts& facts, Page& page);

/// The families' winners, fold by fold.
void add_comparisons(const Study& study, const Quantities& quantities, Page& page);

/// "p = 0.43"
std::string p_value_text(double p_value);
/// "max-depth 2, num-trees 25": a candidate's values of the parameters that were searched.
std::string choice_text(const FamilyResult& family, const Candidate& candidate);

}  // namespace wearcast::report
