#include "wearcast/diagnostics/input_effects.hpp"

#include "wearcast/pipeline/explanation.hpp"
#include "wearcast/pipeline/windows.hpp"
#include "wearcast/table/row_subset.hpp"

namespace wearcast {

std::vector<InputEffect> input_effects(const Communicator& comm, const Pipeline& pipeline, const Table& table,
                                       const RowMask& rows) {
  if (!Explainer::is_explainable(pipeline) || pipeline.problem.task == Task::forecast) return {};
  const bool has_windows = pipeline.problem.has_windows;
  // A network takes long to explain.
  const std::vector<std::size_t> sample = sample_rows(comm, table.share, rows, has_windows ? 60 : 150);
  const Table sampled = RowSubset(comm, table.share, sample).take_columns(table);
  const Explainer explainer(pipeline, 2, pipeline.problem.outputs() - 1);
  const auto of_windows = [&](const Design& design) {
    return explainer.explain_windows(design).contributions;
  };
  const Predictions contributions =
      has_windows ? compute_from_windows(comm, pipeline, pipeline.problem, table, sample, of_windows)
                  : explainer.explain(sampled).contributions;
  const Design design = explainer.plain_features(sampled);
  const double sign = explainer.scale().falls ? -1 : 1;
  std::vector<InputEffect> effects(contributions.size());
  for (std::size_t input = 0; input < effects.size(); ++input) {
    InputEffect& effect =
        effects[input] = {explainer.inputs()[input], comm.concatenate<double>(contributions[input])};
    for (double& value : effect.contributions) value *= sign;
    for (const std::size_t j : explainer.features_of(input)) {
      const Feature& feature = design.features[j];
      if (feature.categories > 0) continue;
      std::vector<double> values(sampled.share.rows);
      for (std::size_t row = 0; row < values.size(); ++row)
        values[row] = feature.at(row) / feature.factor + feature.offset;
      values = comm.concatenate(values);
      effect.features.push_back({feature.name, {values.begin(), values.end()}});
    }
  }
  return effects;
}

}  // namespace wearcast
