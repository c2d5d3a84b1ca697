#pragma once

#include "trial.hpp"

namespace wearcast {

/// Records one fold's errors by tool and, if there is to be a report, its predictions on the report's sample
/// of rows. It refers to its arguments.
class FoldDiagnostics {
 public:
  /// `limits` are the rounds of each candidate of the series.
  FoldDiagnostics(const FitContext& context, const Pipeline& pipeline, double part,
                  std::span<const std::size_t> limits);

  /// The held-out rows, and any others that must be predicted for the report.
  RowMask wanted_rows(RowMask held_out) const;
  /// Collective. Appends the record of the series' next candidate, given its predictions of the wanted rows.
  void record(const RowMask& held_out, const Predictions& predictions, const Errors& errors,
              std::vector<SamplePredictions>& records) const;

 private:
  const FitContext& context_;
  ClassSettings settings_;
  std::optional<SampleScorer> scorer_;
  /// Boosting predicts the sample on its own, since its many rounds would be slow on all held-out rows.
  std::vector<SamplePredictions> by_stage_;
  /// Other models predict this rank's rows of the sample along with the held-out ones, since preparing a
  /// forest for scoring takes longer than scoring the sample.
  /// So does a model whose predictions depend on the tool's earlier ones.
  bool takes_rows_ = false;
  std::vector<std::size_t> own_rows_;
};

}  // namespace wearcast
