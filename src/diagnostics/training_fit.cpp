#include <algorithm>
#include <array>

#include "wearcast/diagnostics/sample_predictions.hpp"

namespace wearcast {

TrainingFit assess_training(const Communicator& comm, const Dataset& data, const RowNames* names,
                            const Pipeline& pipeline) {
  constexpr std::int64_t kMostRows = 131072;
  const std::vector<std::size_t> rows = sample_rows(comm, data.table.share, data.labels.failed, kMostRows);
  const Table table = take_rows(comm, data.table, rows);
  const Labels labels = read_labels(comm, table, data.problem);
  const Dataset sample{data.problem, table, labels};
  const Parameters& parameters = pipeline.candidate.parameters;
  const Scoring scoring{.quantile = predicted_quantile(parameters)};
  const Predictions predictions = predict(pipeline, table);
  Errors errors = measure_errors(comm, sample, predictions, parameters, labels.present, scoring);
  if (names == nullptr) return {errors.metrics(scoring)};
  Predictions constant;
  for (const double value : baseline_prediction(comm, data.problem, labels, labels.present, scoring))
    constant.emplace_back(table.share.rows, value);

  TrainingFit fit{errors.metrics(scoring),
                  measure_errors(comm, sample, constant, {}, labels.present, scoring).metrics(scoring),
                  make_probe(comm, data, *names, Buffer<double>(data.table.share.rows, 0.0))};
  const RowMask& all = fit.probe.labels.present;
  SamplePredictions glimpse =
      glimpse_probe(fit.probe, {all, all}, pipeline, std::array{pipeline.candidate.trees()}, scoring, nullptr)
          .front();
  std::vector<double> tools(rows.size());
  std::ranges::transform(rows, tools.begin(), [&](std::size_t row) { return names->tools.values[row]; });
  glimpse_rows(
      comm,
      {sample, labels.present, fetch_share(comm, tools, Share::holding(rows.size(), comm), table.share),
       names->tools.levels.size()},
      predictions, parameters, errors, glimpse);
  add_glimpse(glimpse, all, fit.evidence);
  fit.evidence.curves = std::move(errors.curves);
  return fit;
}

}  // namespace wearcast
