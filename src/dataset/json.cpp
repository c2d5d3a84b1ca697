#include "wearcast/dataset/json.hpp"

namespace wearcast {

Json name_or_null(const std::string& name) { return name.empty() ? Json() : Json(name); }

Json json_of(const RowCounts& counts) {
  return {{"total", counts.filtered + counts.unlabelled + counts.failed + counts.censored},
          {"filtered", counts.filtered},
          {"unlabelled", counts.unlabelled},
          {"censored", counts.censored}};
}

Json json_of(const Problem& problem) {
  Json json{{"formula", problem.formula},
            {"label", problem.task == Task::anomaly ? Json() : Json(problem.terms.label.to_string())},
            {"task", name_of(problem.task)}};
  if (problem.task == Task::forecast)
    json.update({{"signals", problem.signals()}, {"horizon", problem.horizon}});
  if (problem.roles.one_series) json["one_series"] = true;
  if (problem.roles.has_failure_times) json["failure_times"] = true;
  if (!problem.roles.entry_age.empty()) json["entry_age"] = problem.roles.entry_age;
  if (!problem.roles.failed_after.empty()) json["failed_after"] = problem.roles.failed_after;
  if (problem.resample > 0) json["resample"] = problem.resample;
  if (!problem.conditions.empty()) json["conditions"] = problem.conditions;
  if (problem.latest_start) json["latest_start"] = *problem.latest_start;
  if (problem.several_lives) json["several_lives"] = true;
  if (problem.classes) json["classes"] = problem.classes->levels;
  json.update({{"group", problem.roles.group},
               {"order", name_or_null(problem.roles.order)},
               {"event", name_or_null(problem.roles.event)},
               {"weight", name_or_null(problem.roles.weight)},
               {"where", name_or_null(problem.where ? problem.where->to_string() : "")},
               {"per_group", name_or_null(problem.per_group)},
               {"dot_took", problem.terms.dot_took},
               {"dot_left_out", problem.terms.dot_left_out}});
  return json;
}

}  // namespace wearcast
