#include "wearcast/selection/results.hpp"

namespace wearcast {
namespace {

Json scores(const std::optional<Metrics>& metrics, bool weighted) {
  return metrics ? json_of(*metrics, weighted) : Json();
}

Json fold_errors(const CandidateResult& result) {
  Json list = Json::array();
  for (const Errors& fold : result.folds)
    list.push_back(fold.error.count > 0 ? Json(fold.metrics().rmse) : Json());
  return list;
}

const char* status(bool converged) { return converged ? "ok" : "not converged"; }

Json candidate_json(const CandidateResult& result, bool weighted) {
  Json json{{"parameters", json_of(result.candidate.parameters)}};
  if (!result.failure.empty()) {
    json.update({{"status", "failed"}, {"error", result.failure}, {"cv", nullptr}});
    return json;
  }
  json.update({{"status", status(result.converged)},
               {"cv", json_of(result.cv(), weighted)},
               {"fold_rmse", fold_errors(result)},
               {"unseen_categories", result.unseen_categories},
               {"notes", result.notes}});
  return json;
}

Json family_json(const FamilyResult& family, bool weighted) {
  Json json{{"parameters", nullptr}, {"status", "failed"}, {"cv", nullptr}, {"test", nullptr}};
  if (family.winner) {
    const CandidateResult& winner = family.candidates[*family.winner];
    json.update(candidate_json(winner, weighted));
    json["status"] = status(winner.converged && family.converged);
    json["test"] = scores(family.test, weighted);
    json["notes"] = family.notes;
  }
  for (const CandidateResult& result : family.candidates) {
    if (!family.winner && !result.failure.empty() && !json.contains("error")) json["error"] = result.failure;
  }
  for (const CandidateResult& result : family.candidates)
    json["candidates"].push_back(candidate_json(result, weighted));
  return json;
}

Json split_json(const Split& split) {
  const auto fold_json = [&](const Fold& fold) {
    return Json{
        {"name", fold.name}, {"rows", fold.rows}, {split.unseen_tools ? "tools" : "files", fold.members}};
  };
  Json json{{"split_by", split.by}, {"unseen_tools", split.unseen_tools}};
  for (const Fold& fold : split.folds) json["folds"].push_back(fold_json(fold));
  json["test"] = split.test.rows > 0 ? fold_json(split.test) : Json();
  return json;
}

}  // namespace

Json json_of(const Metrics& metrics, bool weighted) {
  Json json{{"rmse", metrics.rmse},
            {"mse", metrics.mse},
            {"mae", metrics.mae},
            {"r2", metrics.r2},
            {"explained_variance", metrics.explained_variance}};
  if (weighted) json["weighted_rmse"] = metrics.weighted_rmse;
  json["rows"] = metrics.rows;
  return json;
}

const char* scored_rows(const RowCounts& counts) { return counts.censored > 0 ? "failed tools only" : "all"; }

Json study_results(const Study& study, const Dataset& data, const Split& split) {
  const bool censored = data.labels.counts.censored > 0;
  Json json{{"format_version", kResultsFormatVersion},
            {"best", study.best.family->name},
            {"ranked_by", censored ? "weighted_rmse" : "rmse"},
            {"scored_rows", scored_rows(data.labels.counts)}};
  json.update(json_of(data.problem));
  json["rows"] = json_of(data.labels.counts);
  json["validation"] = split_json(split);
  json["baseline"] = {{"cv", json_of(study.baseline.cv(), censored)},
                      {"test", scores(study.baseline_test, censored)},
                      {"fold_rmse", fold_errors(study.baseline)}};
  for (const FamilyResult& family : study.families)
    json["models"][family.family->name] = family_json(family, censored);
  return json;
}

}  // namespace wearcast
