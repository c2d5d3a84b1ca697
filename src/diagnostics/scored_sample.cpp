#include "wearcast/diagnostics/sample_predictions.hpp"

namespace wearcast {

ScoredSample sample_scored_rows(const Communicator& comm, const Dataset& data, const Predictions& predictions,
                                const ClassSettings& settings, Errors errors) {
  ScoredSample scored{make_report_sample(comm, data, {}, std::nullopt)};
  const Share& share = data.table.share;
  SamplePredictions on_sample;
  if (data.problem.class_count() == 0)
    on_sample.predictions = gather_rows(comm, predictions[0], scored.sample.rows_in(share));
  on_sample.add_row_errors(comm, data, data.labels.present, predictions, settings, errors);
  on_sample.trace_worst_tools(
      comm, scored.sample, data, data.labels.present, predictions[0],
      [&](std::size_t row) { return share.first_row + static_cast<std::int64_t>(row); });
  on_sample.add_to(scored.diagnostics, scored.sample.labels.present);
  scored.diagnostics.curves = std::move(errors.curves);
  return scored;
}

}  // namespace wearcast
