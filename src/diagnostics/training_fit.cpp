#include <algorithm>
#include <array>

#include "wearcast/diagnostics/sample_predictions.hpp"
#include "wearcast/table/row_subset.hpp"

namespace wearcast {

AssessedRows::AssessedRows(const Communicator& comm, const Dataset& data, const ReportColumns* report) {
  constexpr std::int64_t kMostRows = 131072;
  const RowSubset subset(comm, data.table.share,
                         sample_rows(comm, data.table.share, data.labels.failed, kMostRows));
  table = subset.take_columns(data.table);
  if (report == nullptr) return;
  tools = subset.take(data.labels.tools);
  sample = make_report_sample(comm, data, *report, std::nullopt);
}

TrainingFit assess_training(const Communicator& comm, const Problem& problem, AssessedRows rows,
                            const Pipeline& pipeline) {
  const Table& table = rows.table;
  Labels labels = read_labels(comm, table, problem);
  const Dataset scored{problem, table, labels};
  const auto settings = pipeline.candidate.settings<ClassSettings>();
  const LearnerTraits traits = pipeline.candidate.traits();
  const Scoring scoring{.quantile = traits.quantile};
  const Predictions predictions = predict(pipeline, table);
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
  SamplePredictions on_sample =
      SampleScorer{fit.sample, pipeline, all, all, scoring}.score_stages(std::array{traits.rounds}).front();
  on_sample.add_row_errors(comm, scored, labels.present, predictions, settings, errors);
  on_sample.add_to(fit.diagnostics, all);
  fit.diagnostics.curves = std::move(errors.curves);
  return fit;
}

}  // namespace wearcast
