#include "fold_diagnostics.hpp"

#include <utility>

namespace wearcast {

FoldDiagnostics::FoldDiagnostics(const FitContext& context, const Pipeline& pipeline, double part,
                                 std::span<const std::size_t> limits)
    : context_(context), settings_(pipeline.candidate.settings<ClassSettings>()) {
  if (context.sample == nullptr) return;
  const ReportSample& sample = *context.sample;
  scorer_.emplace(SampleScorer{sample, pipeline, training_rows(sample.parts, part, context.forward),
                               held_out_rows(sample.parts, part), context.scoring, context.metric});
  if (pipeline.model->improves_by_round()) {
    by_stage_ = scorer_->score_stages(limits);
  }
  takes_rows_ = by_stage_.empty() || pipeline.course(context.scoring.measure_every).any();
  if (takes_rows_) own_rows_ = sample.rows_in(context.data.table.share);
}

RowMask FoldDiagnostics::wanted_rows(RowMask held_out) const {
  for (const std::size_t row : own_rows_) held_out[row] = 1;
  return held_out;
}

void FoldDiagnostics::record(const RowMask& held_out, const Predictions& predictions, const Errors& errors,
                             std::vector<SamplePredictions>& records) const {
  SamplePredictions record = by_stage_.empty() ? SamplePredictions() : by_stage_[records.size()];
  if (scorer_ && takes_rows_) {
    Predictions gathered;
    for (const Buffer<double>& output : predictions) {
      const std::vector<double> values = gather_rows(context_.comm, output, own_rows_);
      gathered.emplace_back(values.begin(), values.end());
    }
    record.rounds = std::exchange(record, scorer_->score(gathered)).rounds;
  }
  record.add_row_errors(context_.comm, context_.data, held_out, predictions, settings_, errors);
  if (context_.sample != nullptr) {
    record.trace_worst_tools(context_.comm, *context_.sample, context_.data, held_out, predictions[0],
                             [&](std::size_t row) {
                               return context_.data.table.share.first_row + static_cast<std::int64_t>(row);
                             });
  }
  records.push_back(std::move(record));
}

}  // namespace wearcast
