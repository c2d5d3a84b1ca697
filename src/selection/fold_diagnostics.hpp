#pragma once

#include "trial.hpp"

namespace wearcast {

/// Takes the glimpses of one validation fit, if the bench has a probe. It refers to its arguments.
class FoldDiagnostics {
 public:
  FoldDiagnostics(const FitContext& bench, const Pipeline& pipeline, double part,
                  std::span<const std::size_t> tree_counts);

  /// The rows to predict.
  RowMask wanted_rows(RowMask held_out) const;
  /// Collective. Adds the glimpse of the next of the tree counts.
  void see(const RowMask& held_out, const Predictions& predictions, const Errors& errors,
           std::vector<SamplePredictions>& glimpses) const;

 private:
  const FitContext& bench_;
  const Pipeline& pipeline_;
  ProbeRows rows_;
  /// For boosting, whose many rounds would be dear on all held-out rows. Other models predict the probe along
  /// with those rows, since a forest costs more to prepare for scoring than to score it.
  std::vector<SamplePredictions> of_probe_;
  /// Then, this rank's rows of the probe.
  std::vector<std::size_t> own_rows_;
};

}  // namespace wearcast
