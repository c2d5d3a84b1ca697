#include "cli/result_columns.hpp"

#include <algorithm>
#include <cmath>

#include "wearcast/core/error.hpp"
#include "wearcast/pipeline/life_curves.hpp"
#include "wearcast/pipeline/preparation.hpp"

namespace wearcast::cli {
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
               std::vector<Column>& columns) {
  const LifeCurves curves = LifeCurves::of(pipeline);
  const Buffer<double> medians = columns[0].values;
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

}  // namespace

OptionGroup extra_options() {
  return {
      "Further columns",
      {{"interval", "LEVEL",
        "checks that the model has an interval of this level. Any that it has is written as lower and upper"},
       {"quantiles", "P,Q", "for AFT: the lives by which these shares of such tools have failed", true},
       {"age", "COLUMN",
        "for AFT of whole lives: predicts the median and mean life that is left at this age"},
       {"features", "", "each feature as the learner sees it, named feature_TERM"}}};
}

Extras extras_wanted(const Arguments& arguments, const Pipeline& pipeline, const DataFiles& files) {
  Extras extras{.features = arguments.is_on("features")};
  const Parameter probability{
      .name = "quantiles", .default_value = 0.0, .maximum = 0.999999, .excludes_minimum = true};
  for (const std::string& text : arguments.list("quantiles")) {
    const double value = std::get<double>(probability.parse(text));
    if (std::ranges::count(extras.quantiles, value) == 0) extras.quantiles.push_back(value);
  }
  if (const auto age = arguments.text("age"))
    extras.age = resolve_column(files.column_names(), *age, files.first_path());
  if ((!extras.quantiles.empty() || !extras.age.empty()) && !pipeline.candidate.models_lives()) {
    throw input_error("--{} needs an aft model or boosting's aft loss, and this is {}.",
                      extras.age.empty() ? "quantiles" : "age", pipeline.candidate.family->name);
  }
  if (!extras.age.empty() && pipeline.problem.remaining() != nullptr && pipeline.problem.per_group != "first")
    throw input_error(
        "--age is for a model of whole lives, and this one predicts the remaining life already.");
  const double level = std::get<double>(arguments.value(interval_parameter()));
  if (level > 0 && (!pipeline.interval || pipeline.interval->level != level)) {
    throw input_error(
        "The model has {}. An interval is calibrated on the training tools, so train or tune with --interval "
        "{}.",
        pipeline.interval ? fmt::format("an interval of level {}", pipeline.interval->level) : "no interval",
        level);
  }
  return extras;
}

void check_ages(const Communicator& world, const Table& table, const Extras& extras, const RowMask& rows) {
  if (extras.age.empty()) return;
  const Buffer<double>& ages = table.column(extras.age).values;
  world.together([&] {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (rows[row] == 0 || ages[row] >= 0) continue;
      throw input_error("{}, column \"{}\": the age is {}.", table.locate(row), extras.age,
                        ages[row] < 0 ? "negative" : "missing");
    }
  });
}

std::vector<Column> result_columns(const Pipeline& pipeline, const Table& table, const Extras& extras) {
  std::vector<Column> columns =
      prediction_columns(pipeline.problem, pipeline.candidate.parameters, predict(pipeline, table));
  if (pipeline.interval && extras.age.empty()) {
    const auto ends = [&](std::size_t row) { return pipeline.interval->around(columns[0].values[row]); };
    columns.push_back(column_of("lower", table, [&](std::size_t row) { return ends(row).first; }));
    columns.push_back(column_of("upper", table, [&](std::size_t row) { return ends(row).second; }));
  }
  if (!extras.quantiles.empty() || !extras.age.empty()) add_lives(pipeline, table, extras, columns);
  if (const Column* partial = table.find(derived::kPartial))
    columns.push_back({"partial_history", partial->values});
  if (extras.features) add_features(pipeline, table, columns);
  return columns;
}

bool is_further_result(const std::string& name) {
  return name == "lower" || name == "upper" || name == "mean" || name == "partial_history" ||
         name.starts_with("probability_") || name.starts_with("quantile_") ||
         name.starts_with(kFeaturePrefix);
}

}  // namespace wearcast::cli
