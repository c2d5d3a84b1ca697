#include "wearcast/selection/results.hpp"

#include "wearcast/selection/comparison.hpp"

namespace wearcast {
namespace {

Json json_of(const Scores& scores) {
  Json json;
  for (const auto& [name, value] : scores.values) json[name] = value;
  return json;
}

void add_forecast_errors(const ForecastErrors& errors, const Problem& problem, Json& json) {
  const std::vector<std::string> signals = problem.signals();
  for (std::size_t step = 0; step < problem.horizon; ++step)
    json["rmse_by_step"].push_back(errors.of_step(step).rmse());
  for (std::size_t signal = 0; signal < signals.size(); ++signal) {
    const ForecastErrors::Sums sums = errors.of_signal(signal);
    Json own{{"rmse", sums.rmse()}, {"mae", sums.absolute / sums.weight}, {"scale", errors.scales[signal]}};
    if (errors.has_interval) own["coverage"] = sums.covered / sums.weight;
    for (std::size_t step = 0; step < problem.horizon; ++step)
      own["rmse_by_step"].push_back(errors.by_output[signal * problem.horizon + step].rmse());
    json["by_signal"][signals[signal]] = std::move(own);
  }
}

/// What the results of one study are written with.
struct Context {
  const Study& study;
  const Problem& problem;

  Json scores(const std::optional<Metrics>& metrics) const {
    return metrics ? wearcast::json_of(*metrics, problem) : Json();
  }

  Json validation(const CandidateResult& result) const {
    Json json{{"cv", scores(result.cv)}};
    for (const Scores& fold : result.folds) {
      if (problem.task != Task::classification) json["fold_rmse"].push_back(fold["rmse"]);
      json["fold_scores"].push_back(fold[study.ranked_by->name]);
    }
    for (const Scores& repeat : result.repeats)
      json["repeat_scores"].push_back(repeat[study.ranked_by->name]);
    return json;
  }
};

const char* status(bool converged) { return converged ? "ok" : "not converged"; }

Json candidate_json(const CandidateResult& result, const Context& context) {
  Json json{{"parameters", wearcast::json_of(result.candidate.parameters)}};
  if (!result.failure.empty()) {
    json.update({{"status", "failed"}, {"error", result.failure}, {"cv", nullptr}});
    return json;
  }
  json["status"] = status(result.converged);
  json.update(context.validation(result));
  json.update(
      {{"unseen_categories", result.unseen_categories}, {"notes", wearcast::json_of(result.warnings)}});
  return json;
}

Json family_json(const FamilyResult& family, const Context& context) {
  Json json{{"parameters", nullptr}, {"status", "failed"}, {"cv", nullptr}, {"test", nullptr}};
  if (family.winner) {
    const CandidateResult& winner = family.candidates[*family.winner];
    json.update(candidate_json(winner, context));
    json["status"] = status(winner.converged && family.converged);
    json["test"] = context.scores(family.test);
    json["notes"] = wearcast::json_of(family.warnings);
  }
  for (const CandidateResult& result : family.candidates) {
    if (!family.winner && !result.failure.empty() && !json.contains("error")) json["error"] = result.failure;
  }
  for (const CandidateResult& result : family.candidates)
    json["candidates"].push_back(candidate_json(result, context));
  return json;
}

Json runner_up_json(const Study& study) {
  const CandidateResult* second = runner_up(study);
  if (second == nullptr) return nullptr;
  const Comparison comparison = compare(ranked_families(study).front()->best(), *second, *study.ranked_by);
  return {{"model", second->candidate.family->name},
          {"parameters", wearcast::json_of(second->candidate.parameters)},
          {"mean_shortfall", comparison.shortfall.mean},
          {"folds_worse", comparison.folds_worse},
          {"p_value", comparison.p_value},
          {"really_worse", comparison.is_really_worse()}};
}

void add_further_validation(const Context& context, Json& json) {
  const Study& study = context.study;
  if (!study.nested_choices.empty()) {
    json["nested"] = context.validation(study.nested);
    for (const Candidate& choice : study.nested_choices)
      json["nested"]["choices"].push_back(
          {{"model", choice.family->name}, {"parameters", wearcast::json_of(choice.parameters)}});
  }
  for (const auto& [tools, result] : study.learning_curve)
    json["learning_curve"].emplace_back(Json{{"tools", tools}}).update(context.validation(result));
}

Json split_json(const Split& split) {
  const auto fold_json = [&](const Fold& fold) {
    return Json{
        {"name", fold.name}, {"rows", fold.rows}, {split.unseen_tools ? "tools" : "files", fold.members}};
  };
  Json json{{"split_by", split.by}, {"unseen_tools", split.unseen_tools}, {"stratified", split.stratified}};
  for (const Fold& fold : split.folds) json["folds"].push_back(fold_json(fold));
  json["test"] = split.test.rows > 0 ? fold_json(split.test) : Json();
  return json;
}

void add_alarms(const Alarms& alarms, Json& json) {
  const auto json_of_episode = [](const Episode& episode) {
    return Json{{"tool", episode.tool}, {"start", episode.start}, {"end", episode.end},
                {"rows", episode.rows}, {"score", episode.score}, {"cause", episode.cause}};
  };
  json["episodes"] = Json::array();
  for (const Episode& episode : alarms.episodes) {
    Json& own = json["episodes"].emplace_back(json_of_episode(episode));
    if (alarms.has_labels) own["in_fault"] = episode.is_matched;
  }
  if (!alarms.has_labels) return;
  json.update({{"true_positives", alarms.rows[1][1]},
               {"false_positives", alarms.rows[0][1]},
               {"false_negatives", alarms.rows[1][0]},
               {"true_negatives", alarms.rows[0][0]},
               {"faults_found", std::ranges::count(alarms.faults, true, &Episode::is_matched)},
               {"faults", Json::array()}});
  for (const Episode& fault : alarms.faults) {
    json["faults"]
        .emplace_back(json_of_episode(fault))
        .update({{"found", fault.is_matched},
                 {"delay_rows", fault.is_matched ? Json(fault.delay_rows) : Json()},
                 {"delay", fault.delay}});
  }
}

}  // namespace

Json json_of(const Metrics& metrics, const Problem& problem) {
  Json json = json_of(metrics.scores);
  json["rows"] = metrics.rows;
  if (const auto& range = metrics.confidence) {
    json["confidence"] = {{"metric", range->metric},
                          {"level", Confidence::kLevel},
                          {"lower", range->lower},
                          {"upper", range->upper},
                          {"tools", range->tools}};
  }
  if (problem.task == Task::anomaly) add_alarms(metrics.alarms, json);
  if (metrics.forecasts.rows > 0) add_forecast_errors(metrics.forecasts, problem, json);
  for (std::size_t k = 0; k < metrics.by_class.size(); ++k) {
    json["by_class"][problem.class_names()[k]] = json_of(metrics.by_class[k]);
    Json& row = json["confusion"].emplace_back();
    for (const double weight : metrics.confusion[k])
      row.push_back(problem.roles.weight.empty() ? Json(static_cast<std::int64_t>(weight)) : Json(weight));
  }
  return json;
}

const char* scored_rows(const RowCounts& counts) { return counts.censored > 0 ? "failed tools only" : "all"; }

Json study_results(const Study& study, const Dataset& data, const Split& split) {
  const Context context{study, data.problem};
  Json json{{"format_version", kResultsFormatVersion},
            {"best", study.best.family->name},
            {"ranked_by", study.ranked_by->name},
            {"scored_rows", scored_rows(data.labels.counts)}};
  json.update(json_of(data.problem));
  json["rows"] = json_of(data.labels.counts);
  json["validation"] = split_json(split);
  if (study.measure_every > 0) json["validation"]["measure_every"] = study.measure_every;
  if (study.is_blend_preferred) json["blend_preferred"] = true;
  if (study.replacement) json["replacement"] = study.replacement->to_json();
  add_further_validation(context, json);
  json["runner_up"] = runner_up_json(study);
  json["baseline"] = context.validation(study.baseline);
  json["baseline"]["test"] = context.scores(study.baseline_test);
  if (data.problem.task == Task::forecast) {
    json["last_period"] = context.validation(study.last_period);
    json["last_period"]["test"] = context.scores(study.last_period_test);
  }
  for (const FamilyResult& family : study.families)
    json["models"][family.family->name] = family_json(family, context);
  return json;
}

}  // namespace wearcast
