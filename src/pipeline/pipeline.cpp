#include "wearcast/pipeline/pipeline.hpp"

#include <array>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/linear/aft.hpp"

namespace wearcast {

bool Pipeline::converged() const {
  const auto* fit = std::get_if<LinearFit>(&learned);
  return fit == nullptr || fit->converged;
}

std::span<const std::string> Pipeline::notes() const {
  const auto* fit = std::get_if<LinearFit>(&learned);
  return fit == nullptr ? std::span<const std::string>() : fit->notes;
}

std::vector<ColumnRequest> Pipeline::feature_columns() const {
  std::vector<ColumnRequest> requests;
  for (const FittedTerm& term : features.terms) {
    request_inputs(requests, term.expression, term.is_text ? ColumnKind::text : ColumnKind::number);
  }
  return requests;
}

Pipeline fit_pipeline(const Communicator& comm, const Dataset& data, const RowMask& rows,
                      const Candidate& candidate, const Observer& observer) {
  const Family& family = *candidate.family;
  if (family.models_lives) check_lives(comm, data.table, data.labels);
  const RowMask training = both(rows, family.models_lives ? data.labels.present : data.labels.failed);
  Pipeline pipeline{
      .problem = data.problem, .candidate = candidate, .training_rows = count_rows(comm, training)};
  if (pipeline.training_rows == 0) {
    throw input_error("{} has no row to learn from: all are censored or have no label.", family.name);
  }
  pipeline.features = fit_features(comm, data.table, data.problem.terms.features, training, family.encoding,
                                   candidate.parameters);
  const Design design = pipeline.features.apply(data.table);
  pipeline.learned = family.learn({comm, design, data.labels, training, candidate.parameters, observer});
  return pipeline;
}

Buffer<double> predict(const Pipeline& pipeline, const Table& table, const RowMask* wanted) {
  Buffer<double> predictions;
  if (const auto* ensemble = std::get_if<Ensemble>(&pipeline.learned)) {
    predict_stages(pipeline, table, wanted, std::array{ensemble->trees.size()},
                   [&](Buffer<double> stage) { predictions = std::move(stage); });
    return predictions;
  }
  predictions.resize(table.share.rows);
  const auto score = pipeline.candidate.family->models_lives ? median_life : linear_predictor;
  score(std::get<LinearFit>(pipeline.learned), pipeline.features.apply(table), predictions);
  return predictions;
}

void predict_stages(const Pipeline& pipeline, const Table& table, const RowMask* wanted,
                    std::span<const std::size_t> tree_counts,
                    const std::function<void(Buffer<double>)>& visit) {
  const auto& ensemble = std::get<Ensemble>(pipeline.learned);
  const Design design = pipeline.features.apply(table);
  Buffer<double> totals(table.share.rows, 0);
  std::size_t added = 0;
  for (const std::size_t count : tree_counts) {
    add_outputs(std::span(ensemble.trees).first(count).subspan(added), design, totals, wanted);
    added = count;
    Buffer<double> predictions(totals.size());
    for (std::size_t row = 0; row < totals.size(); ++row)
      predictions[row] = ensemble.finish(totals[row], count);
    visit(std::move(predictions));
  }
}

std::vector<std::string> unseen_level_notes(const Communicator& comm, const Pipeline& pipeline,
                                            const Table& table) {
  const auto counts = pipeline.features.count_unseen(comm, table, RowMask(table.share.rows, 1));
  std::vector<std::string> notes;
  for (std::size_t term = 0; term < counts.size(); ++term) {
    if (counts[term] == 0) continue;
    notes.push_back(
        fmt::format("Column \"{}\": {} with a category unseen or too rare in training, scored as missing.",
                    pipeline.features.terms[term].expression.name, counted(counts[term], "row")));
  }
  return notes;
}

}  // namespace wearcast
