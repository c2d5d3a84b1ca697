#include "wearcast/pipeline/result_columns.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "wearcast/core/error.hpp"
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

/// How well the training rows fix the median and the quantiles, by the delta method on the log of the life.
void add_confidence(const Pipeline& pipeline, const Table& table, const Extras& extras,
                    const Buffer<double>& medians, std::vector<Column>& columns) {
  const LifeCurves curves = LifeCurves::of(pipeline);
  const Design design = pipeline.features.apply(table);
  const double width = quantile_of(Distribution::normal, (1 + extras.confidence) / 2);
  const auto add = [&](const std::string& name, double probability) {
    const std::optional<Buffer<double>> errors =
        pipeline.model->log_life_errors(design, quantile_of(curves.distribution, probability));
    if (!errors)
      throw input_error(
          "[[confidence]] needs an aft model with standard errors. Train one without a penalty, principal "
          "components or constraints.");
    for (const auto& [end, sign] : {std::pair("_lower", -1), {"_upper", 1}}) {
      columns.push_back(column_of(name + end, table, [&, factor = sign * width](std::size_t row) {
        return curves.quantile(medians[row] * portable_exp(factor * (*errors)[row]), 0, probability);
      }));
    }
  };
  add("confidence", 0.5);
  for (const double probability : extras.quantiles) add(fmt::format("quantile_{}", probability), probability);
}

void add_features(const Pipeline& pipeline, const Table& table, std::vector<Column>& columns) {
  const Design design = pipeline.features.apply(table);
  for (const Feature& feature : design.features)
    columns.push_back(
        column_of(kFeaturePrefix + feature.name, table, [&](std::size_t row) { return feature.at(row); }));
}

void add_history_terms(const Problem& problem, const Table& table, std::vector<Column>& columns) {
  std::vector<Expression> terms = problem.terms.features;
  terms.insert(terms.end(), problem.terms.offsets.begin(), problem.terms.offsets.end());
  for (const std::string& name : stored_in(terms)) {
    if (name.starts_with('\n')) columns.push_back({name.substr(1), table.column(name).values});
  }
}

std::vector<Column> label_results(const Pipeline& pipeline, const Table& table, const Extras& extras,
                                  const Predictions& unclipped, const RowStages& stages) {
  std::vector<Column> columns = prediction_columns(pipeline, pipeline.bounds.clip(unclipped));
  if (pipeline.interval && extras.age.empty()) {
    const auto ends = [&](std::size_t row) {
      return pipeline.interval->around(columns[0].values[row], stages[row]);
    };
    columns.push_back(column_of("lower", table, [&](std::size_t row) { return ends(row).first; }));
    columns.push_back(column_of("upper", table, [&](std::size_t row) { return ends(row).second; }));
  }
  if (!extras.quantiles.empty() || !extras.age.empty())
    add_lives(pipeline, table, extras, unclipped[0], columns);
  if (extras.confidence > 0) add_confidence(pipeline, table, extras, unclipped[0], columns);
  if (!extras.measured.empty())
    columns.push_back(column_of("rows_since_measurement", table,
                                [&](std::size_t row) { return stages[row].rows_since_measurement; }));
  return columns;
}

}  // namespace

std::vector<Column> result_columns(const Pipeline& pipeline, const Table& table, const Extras& extras,
                                   Predictions unclipped, const RowStages& stages) {
  const Problem& problem = pipeline.problem;
  std::vector<Column> columns =
      problem.task == Task::forecast
          ? forecast_results(problem, pipeline.forecast_interval, parse_limits(problem, extras.limits), table,
                             std::move(unclipped))
          : label_results(pipeline, table, extras, unclipped, stages);
  if (const Column* partial = table.find(derived::kPartial))
    columns.push_back({"partial_history", partial->values});
  if (extras.history_terms) add_history_terms(pipeline.problem, table, columns);
  if (extras.features) add_features(pipeline, table, columns);
  return columns;
}

bool is_further_result(const std::string& name) {
  constexpr std::array kPrefixes{"probability_", "quantile_",   "prediction_",   "lower_",      "upper_",
                                 "steps_until_", "confidence_", "contribution_", kFeaturePrefix};
  return name == "lower" || name == "upper" || name == "mean" || name == "partial_history" ||
         name == "flags" || name == "alarm" || name == "cause" || name == "prediction" ||
         name == "standard_error" || name == "class" || name == "rows_since_measurement" ||
         name.ends_with(')') ||
         std::ranges::any_of(kPrefixes, [&](const char* prefix) { return name.starts_with(prefix); });
}

}  // namespace wearcast
