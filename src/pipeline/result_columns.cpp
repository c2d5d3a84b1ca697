#include "wearcast/pipeline/result_columns.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "wearcast/core/format.hpp"
#include "wearcast/dataset/preparation.hpp"
#include "wearcast/pipeline/life_curves.hpp"

namespace wearcast {
namespace {

constexpr const char* kFeaturePrefix = "feature_";

template <class ValueOf>
Column column_of(std::string name, const Table& table, ValueOf value_of) {
  Column column{std::move(name), Buffer<double>(table.share.rows)};
  for (std::size_t row = 0; row < table.share.rows; ++row) {
    const double value = value_of(row);
    column.values[row] = std::isfinite(value) ? value : kMissing;
  }
  return column;
}

void add_lives(const Pipeline& pipeline, const Table& table, const Extras& extras,
               const Buffer<double>& medians, std::vector<Column>& columns) {
  const LifeCurves curves = LifeCurves::of(pipeline);
  const Buffer<double> ages =
      extras.age.empty() ? Buffer<double>(medians.size(), 0.0) : table.column(extras.age).values;
  const auto quantiles = [&](const std::string& name, double probability) {
    return column_of(name, table,
                     [&](std::size_t row) { return curves.quantile(medians[row], ages[row], probability); });
  };
  if (!extras.age.empty()) {
    columns[0] = quantiles(columns[0].name, 0.5);
    columns.push_back(
        column_of("mean", table, [&](std::size_t row) { return curves.mean(medians[row], ages[row]); }));
  }
  for (const double probability : extras.quantiles)
    columns.push_back(quantiles(fmt::format("quantile_{}", probability), probability));
}

void add_features(const Pipeline& pipeline, const Table& table, std::vector<Column>& columns) {
  const Design design = pipeline.features.apply(table);
  for (const Feature& feature : design.features)
    columns.push_back(
        column_of(kFeaturePrefix + feature.name, table, [&](std::size_t row) { return feature.at(row); }));
}

std::vector<Column> label_results(const Pipeline& pipeline, const Table& table, const Extras& extras,
                                  const Predictions& unclipped) {
  std::vector<Column> columns = prediction_columns(pipeline, pipeline.bounds.clip(unclipped));
  if (pipeline.interval && extras.age.empty()) {
    const auto ends = [&](std::size_t row) { return pipeline.interval->around(columns[0].values[row]); };
    columns.push_back(column_of("lower", table, [&](std::size_t row) { return ends(row).first; }));
    columns.push_back(column_of("upper", table, [&](std::size_t row) { return ends(row).second; }));
  }
  if (!extras.quantiles.empty() || !extras.age.empty())
    add_lives(pipeline, table, extras, unclipped[0], columns);
  return columns;
}

}  // namespace

std::vector<Column> result_columns(const Pipeline& pipeline, const Table& table, const Extras& extras,
                                   Predictions unclipped) {
  const Problem& problem = pipeline.problem;
  std::vector<Column> columns =
      problem.task == Task::forecast
          ? forecast_results(problem, pipeline.forecast_interval, parse_limits(problem, extras.limits), table,
                             std::move(unclipped))
          : label_results(pipeline, table, extras, unclipped);
  if (const Column* partial = table.find(derived::kPartial))
    columns.push_back({"partial_history", partial->values});
  if (extras.features) add_features(pipeline, table, columns);
  return columns;
}

bool is_further_result(const std::string& name) {
  constexpr std::array kPrefixes{"probability_", "quantile_",    "prediction_", "lower_",
                                 "upper_",       "steps_until_", kFeaturePrefix};
  return name == "lower" || name == "upper" || name == "mean" || name == "partial_history" ||
         name == "flags" || name == "alarm" || name == "cause" ||
         std::ranges::any_of(kPrefixes, [&](const char* prefix) { return name.starts_with(prefix); });
}

}  // namespace wearcast
