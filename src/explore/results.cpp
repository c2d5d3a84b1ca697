#include "wearcast/explore/results.hpp"

#include "wearcast/dataset/json.hpp"

namespace wearcast {
namespace {

constexpr int kFormatVersion = 1;
constexpr std::size_t kMostLoadings = 20;

// Distinct keys are appended to objects directly, since looking each up first would take quadratic time.

Json json_of(const ColumnSummary& column) {
  Json json{{"type", column.is_text ? "text"
                     : column.time  ? "time"
                                    : "number"},
            {"count", column.count},
            {"missing", column.missing}};
  if (column.is_text) {
    Json::object_t levels;
    for (const auto& [level, rows] : column.levels) levels.emplace_back(level, rows);
    json["distinct"] = column.distinct;
    json["levels"] = std::move(levels);
    return json;
  }
  json.update({{"mean", column.mean},
               {"sd", column.sd},
               {"min", column.box.minimum},
               {"q25", column.box.q25},
               {"median", column.box.median},
               {"q75", column.box.q75},
               {"max", column.box.maximum},
               {"skewness", column.skewness},
               {"kurtosis", column.kurtosis},
               {"outliers", column.box.outliers}});
  return json;
}

Json names_of(const Exploration& found, std::span<const std::size_t> columns) {
  Json names = Json::array();
  for (const std::size_t j : columns) names.push_back(found.columns[j].name);
  return names;
}

Json components_json(const Exploration& found) {
  const Components& components = found.components;
  if (components.size() == 0) return nullptr;
  const auto rows = static_cast<double>(found.rows);
  std::vector<double> variances = components.shares;
  for (double& variance : variances)
    variance *= static_cast<double>(found.signals.size()) * rows / (rows - 1);
  auto loadings = components.loadings;
  loadings.resize(std::min(loadings.size(), kMostLoadings));
  return {{"columns", names_of(found, found.signals)},
          {"scaler", "standard"},
          {"explained_variance", variances},
          {"explained_variance_ratio", components.shares},
          {"components", loadings}};
}

Json timing_json(const Exploration& found) {
  const Timing& timing = found.timing;
  Json json{{"median_rows", timing.median_rows}, {"sampling", nullptr}, {"lags", timing.lags}};
  if (const auto& sampling = timing.sampling) {
    json["sampling"] = {{"regular", sampling->is_regular()},
                        {"even_share", sampling->even_share},
                        {"median_step", sampling->steps.median},
                        {"min_step", sampling->steps.minimum},
                        {"max_step", sampling->steps.maximum}};
  }
  Json::object_t memories;
  for (std::size_t i = 0; i < found.signals.size(); ++i) {
    memories.emplace_back(
        found.columns[found.signals[i]].name,
        Json{{"rows", timing.memories[i].rows}, {"autocorrelation", timing.memories[i].autocorrelation}});
  }
  json["memory"] = std::move(memories);
  return json;
}

Json series_json(const SeriesTraits& series) {
  const auto grid_json = [](const std::optional<Grid>& grid) {
    return grid ? Json{{"step", grid->step}, {"variance_lost", grid->lost}} : Json();
  };
  return {{"regular", series.is_regular},          {"reporting_share", series.reporting_share},
          {"clock", grid_json(series.clock)},      {"grid", grid_json(series.grid)},
          {"dependency_steps", series.dependency}, {"step_correlation", series.step_correlation}};
}

}  // namespace

Json exploration_results(const Exploration& found, std::span<const Finding> findings,
                         std::span<const Advice> advice) {
  Json json{{"format_version", kFormatVersion}};
  json.update(json_of(found.problem));
  if (!found.label && !found.series) {
    for (const char* key : {"formula", "label", "task"}) json[key] = nullptr;
  }
  json["guessed"] = Json::object();
  for (const Guess& guess : found.guesses.made) json["guessed"][guess.role] = guess.value;
  json["label_candidates"] = Json::array();
  for (const LabelCandidate& candidate : found.guesses.label_candidates)
    json["label_candidates"].push_back({{"label", candidate.label}, {"reason", candidate.reason}});
  json["advises_study"] = advises_study(advice);
  json["rows"] =
      json_of(found.label && found.counts ? *found.counts
                                          : RowCounts{.filtered = found.filtered_rows, .failed = found.rows});
  json["tools"] = found.tools;
  json["failed_tools"] = found.failed_tools ? Json(*found.failed_tools) : Json();
  json["findings"] = Json::array();
  for (const Finding& finding : findings) {
    json["findings"].push_back({{"kind", finding.kind},
                                {"serious", finding.is_serious},
                                {"headline", finding.headline},
                                {"text", finding.text},
                                {"columns", finding.columns}});
  }
  for (const Advice& item : advice) {
    Json settings = Json::object();
    for (const auto& [name, value] : item.settings) {
      if (name == "grid") {
        settings[name].push_back(value);
      } else {
        settings[name] = value;
      }
    }
    json["advice"].push_back({{"topic", item.topic},
                              {"verdict", item.verdict},
                              {"reason", item.reason},
                              {"settings", settings},
                              {"rules", item.rules}});
  }
  Json::object_t columns;
  for (std::size_t j = 0; j < found.data_columns; ++j)
    columns.emplace_back(found.columns[j].name, json_of(found.columns[j]));
  json["columns"] = std::move(columns);
  json["correlation"] = {{"columns", names_of(found, found.compared)}, {"matrix", found.correlations}};
  json["pca"] = components_json(found);
  json["time"] = timing_json(found);
  if (found.series) json["series"] = series_json(*found.series);
  return json;
}

}  // namespace wearcast
