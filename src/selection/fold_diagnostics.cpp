#include "fold_diagnostics.hpp"

namespace wearcast {

FoldDiagnostics::FoldDiagnostics(const FitContext& bench, const Pipeline& pipeline, double part,
                                 std::span<const std::size_t> tree_counts)
    : bench_(bench), pipeline_(pipeline) {
  if (bench.probe == nullptr) return;
  const ReportSample& probe = *bench.probe;
  rows_ = {training_rows(probe.parts, part, bench.forward), held_out_rows(probe.parts, part)};
  const auto* ensemble = std::get_if<Ensemble>(&pipeline.learned);
  if (ensemble != nullptr && !ensemble->averaged) {
    of_probe_ = glimpse_probe(probe, rows_, pipeline, tree_counts, bench.scoring, bench.metric);
    return;
  }
  const Share& share = bench.data.table.share;
  for (const std::int64_t row : probe.rows) {
    if (row >= share.first_row && row < share.end_row())
      own_rows_.push_back(static_cast<std::size_t>(row - share.first_row));
  }
}

RowMask FoldDiagnostics::wanted_rows(RowMask held_out) const {
  for (const std::size_t row : own_rows_) held_out[row] = 1;
  return held_out;
}

void FoldDiagnostics::see(const RowMask& held_out, const Predictions& predictions, const Errors& errors,
                          std::vector<SamplePredictions>& glimpses) const {
  if (bench_.probe == nullptr) return;
  if (of_probe_.empty()) {
    Predictions gathered;
    for (const Buffer<double>& output : predictions) {
      const std::vector<double> values = gather_rows(bench_.comm, output, own_rows_);
      gathered.emplace_back(values.begin(), values.end());
    }
    glimpses.push_back(glimpse_of(*bench_.probe, rows_, pipeline_, gathered, bench_.scoring, bench_.metric));
  } else {
    glimpses.push_back(of_probe_[glimpses.size()]);
  }
  glimpse_rows(bench_.comm, {bench_.data, held_out, bench_.tools, bench_.probe->tools.levels.size()},
               predictions, pipeline_.candidate.parameters, errors, glimpses.back());
}

}  // namespace wearcast
