#include <algorithm>

#include "scored_rows.hpp"
#include "wearcast/dataset/lives.hpp"
#include "wearcast/pipeline/flags.hpp"

namespace wearcast {
namespace {

void warn_of_extras(const Context& context, const Pipeline& model, const std::string& age) {
  if (!age.empty() && model.problem.remaining() != nullptr)
    api::warn(
        context, WarningKind::data_preparation,
        fmt::format("The model measures a tool's age from its first row, so {} must be 0 in that row.", age));
  if (!model.interval) return;
  api::warn(context, WarningKind::interval_coverage,
            age.empty() ? model.interval->caveat()
                        : message("The model's interval is for a tool's total life, so it is left out. For a "
                                  "range of the life left at an [[age]], use [[quantiles]]."));
}

}  // namespace

Extras checked_extras(const Pipeline& model, const PredictOptions& options) {
  Extras extras = options.extras;
  extras.quantiles.clear();
  if (!extras.measured.empty()) api::check_takes_measurements(model.problem, "measured");
  if (extras.confidence != 0) {
    api::check_value("confidence", extras.confidence);
    if (!model.model->life_errors() || !extras.age.empty())
      throw input_error(
          "[[confidence]] needs an aft model of total life, and cannot be combined with [[age]]. For the "
          "range in which a single tool's life will fall, use [[interval]].");
  }
  parse_limits(model.problem, extras.limits);
  for (const double value : options.extras.quantiles) {
    api::check_value("quantiles", value);
    if (std::ranges::count(extras.quantiles, value) == 0) extras.quantiles.push_back(value);
  }
  if ((!extras.quantiles.empty() || !extras.age.empty()) && !model.candidate.traits().models_lives) {
    throw input_error("{} needs an aft model or boosting's aft loss, and this is {}.",
                      spell_option(extras.age.empty() ? "quantiles" : "age"), model.candidate.family->name);
  }
  if (!extras.age.empty() && model.problem.remaining() != nullptr && model.problem.per_group != "first")
    throw input_error(
        "[[age]] is for a model of total life, and this model already predicts the remaining life.");
  const double level = model.candidate.settings<LabelSettings>().interval;
  if (options.interval != 0 && level != options.interval) {
    throw input_error(
        "The model has {}. An interval is calibrated on the training tools, so train or tune with "
        "[[interval {}]].",
        level > 0 ? fmt::format("an interval of level {}", level) : "no interval", options.interval);
  }
  return extras;
}

Table predict(const Pipeline& model, DataSource source, const PredictOptions& options,
              const Context& context) {
  const Communicator& comm = context.comm;
  api::ScoredRows rows(model, std::move(source), options, context);
  const Problem& problem = rows.problem;
  const Extras& extras = rows.extras;
  Table& table = rows.table;
  table_flags::prepare(comm, model, problem, extras, table);
  rows.name_files(comm);

  Predictions predictions = rows.predict_kept(comm, model);
  RowStages stages{ages_of(problem, table)};
  if (!extras.measured.empty())
    stages.rows_since_measurement = table.column(api::kRowsSinceMeasurement).values;
  std::vector<Column> results = result_columns(model, table, extras, std::move(predictions), stages);
  const std::int64_t gaps = comm.sum(std::ranges::count_if(results[0].values, is_missing));
  results.push_back(table_flags::finish(comm, model, table, results[0].values));

  const RowMask all(table.share.rows, 1);
  api::warn(context, rows.notes);
  warn_of_extras(context, model, extras.age);
  api::warn(context, input_warnings(comm, model, table, all));
  if (const auto constant = model.constant_warning()) api::warn(context, {&*constant, 1});
  api::warn(context, WarningKind::flagged_rows,
            table_flags::count(comm, results.back(), all).warning(problem.task));
  if (gaps > 0) {
    api::warn(
        context, WarningKind::missing_predictions,
        fmt::format("Warning: in {} the prediction overflows or has no value, and is left empty. Such a "
                    "row is far from the training data{}.",
                    counted(gaps, "row"), problem.terms.offsets.empty() ? "" : ", or has no offset"));
  }
  return rows.with_names(std::move(results));
}

}  // namespace wearcast
