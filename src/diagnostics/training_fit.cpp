#include <algorithm>
#include <array>

#include "wearcast/diagnostics/sample_predictions.hpp"
#include "wearcast/pipeline/windows.hpp"
#include "wearcast/table/row_subset.hpp"

namespace wearcast {
namespace {

TrainingFit assess_forecasts(const Communicator& comm, const Dataset& data, const Pipeline& pipeline) {
  constexpr std::int64_t kMostRows = 2000;
  const RowMask& rows = data.labels.present;
  const ForecastBaselines baselines =
      measure_baselines(comm, data, rows, rows, pipeline.signal_scales, kMostRows);
  return {
      .metrics = metrics_of(measure_forecasts(comm, data, pipeline, rows, pipeline.signal_scales, kMostRows)),
      .baseline = metrics_of(baselines.last_value),
      .last_period = metrics_of(baselines.last_period)};
}

/// On every rank.
Predictions predict_sample_from_windows(const Communicator& comm, const Table& table,
                                        const Pipeline& pipeline, const ReportSample& sample) {
  Predictions predictions =
      predict_from_windows(comm, pipeline, pipeline.problem, table, sample.rows_in(table.share));
  for (Buffer<double>& output : predictions) {
    const std::vector<double> all = comm.concatenate<double>(output);
    output.assign(all.begin(), all.end());
  }
  return pipeline.bounds.clip(std::move(predictions));
}

}  // namespace

AssessedRows::AssessedRows(const Communicator& comm, const Dataset& data, const ReportColumns* report)
    : first_row(data.table.share.first_row) {
  if (has_no_label(data.problem.task)) return;
  // A window takes as long to score as many rows.
  rows = sample_rows(comm, data.table.share, data.labels.failed, data.problem.has_windows ? 8192 : 131072);
  const RowSubset subset(comm, data.table.share, rows);
  table = subset.take_columns(data.table);
  tools = subset.take(data.labels.tools);
  if (report != nullptr) sample = make_report_sample(comm, data, *report, std::nullopt);
}

TrainingFit assess_training(const Communicator& comm, const Dataset& data, AssessedRows rows,
                            const Pipeline& pipeline) {
  const Problem& problem = data.problem;
  if (problem.task == Task::forecast) return assess_forecasts(comm, data, pipeline);
  if (problem.task == Task::anomaly) return {metrics_of(measure_alarms(comm, data, pipeline, std::nullopt))};
  const bool has_windows = pipeline.problem.has_windows;
  const Table& table = rows.table;
  Labels labels = read_labels(comm, table, problem);
  const Dataset scored{problem, table, labels};
  const auto settings = pipeline.candidate.settings<ClassSettings>();
  const LearnerTraits traits = pipeline.candidate.traits();
  const Scoring scoring{.quantile = traits.quantile};
  Predictions predictions =
      has_windows ? pipeline.bounds.clip(predict_from_windows(comm, pipeline, problem, data.table, rows.rows))
                  : predict(pipeline, table);
  ToolFollower(comm, pipeline.course(), problem, table, labels.present, &rows.tools).apply(predictions[0]);
  Errors errors = measure_errors(comm, scored, predictions, settings, labels.present, scoring);
  if (!rows.sample) return {errors.metrics(scoring)};

  Predictions constant;
  for (const double value : baseline_prediction(comm, problem, labels, labels.present, scoring))
    constant.emplace_back(table.share.rows, value);
  TrainingFit fit{errors.metrics(scoring),
                  measure_errors(comm, scored, constant, {}, labels.present, scoring).metrics(scoring),
                  std::move(*rows.sample)};

  labels.tools = std::move(rows.tools);
  const RowMask& all = fit.sample.labels.present;
  const SampleScorer scorer{fit.sample, pipeline, all, all, scoring};
  SamplePredictions on_sample =
      has_windows ? scorer.score(predict_sample_from_windows(comm, data.table, pipeline, fit.sample))
                  : scorer.score_stages(std::array{traits.rounds}).front();
  if (pipeline.filter) {
    const Labels& own = fit.sample.labels;
    Buffer<double> filtered(on_sample.predictions.begin(), on_sample.predictions.end());
    ToolFollower(Communicator::self(), pipeline.course(), problem, fit.sample.table, all, &own.tools)
        .apply(filtered);
    on_sample.predictions.assign(filtered.begin(), filtered.end());
  }
  on_sample.add_row_errors(comm, scored, labels.present, predictions, settings, errors);
  on_sample.trace_worst_tools(comm, fit.sample, scored, labels.present, predictions[0], [&](std::size_t row) {
    return rows.first_row + static_cast<std::int64_t>(rows.rows[row]);
  });
  on_sample.add_to(fit.diagnostics, all);
  fit.diagnostics.curves = std::move(errors.curves);
  return fit;
}

}  // namespace wearcast
