#include "wearcast/pipeline/pipeline.hpp"

#include <algorithm>
#include <array>

#include "pipeline/early_stopping.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/linear/glm.hpp"
#include "wearcast/pipeline/classes.hpp"
#include "wearcast/pipeline/units.hpp"
#include "wearcast/trees/scoring.hpp"

namespace wearcast {
namespace {

bool stops_early(const Parameters& parameters) {
  return parameters.has("early-stopping-rounds") && parameters.integer("early-stopping-rounds") > 0;
}

}  // namespace

bool Pipeline::converged() const {
  const auto* fit = std::get_if<LinearFit>(&learned);
  return fit == nullptr || fit->converged;
}

Pipeline fit_pipeline(const Communicator& comm, const Dataset& data, const RowMask& rows,
                      const Candidate& candidate, const FitOptions& options) {
  const Problem& problem = data.problem;
  const Family& family = *candidate.family;
  Pipeline pipeline{.problem = problem, .candidate = candidate.settled(problem)};
  const Parameters& parameters = pipeline.candidate.parameters;
  check_range(comm, data.table, data.labels, pipeline.candidate.label_range());
  const RowMask& failed = parameters.is("censored", "failed") ? data.labels.present : data.labels.failed;
  RowMask training = both(rows, candidate.models_lives() ? data.labels.present : failed);
  if (count_rows(comm, training) == 0)
    throw input_error("{} has no row to learn from: all are censored or have no label.", family.name);

  ComputedColumns computed;
  const OptionalColumn weights =
      weigh_classes(comm, data.labels, training, parameters, problem.class_names(), computed);
  std::optional<HeldOut> held_out;
  if (stops_early(parameters)) held_out = hold_out(comm, data, parameters, training);
  pipeline.training_rows = count_rows(comm, training);
  pipeline.features = fit_features(comm, data.table, problem.terms, training, family.encoding, parameters,
                                   !parameters.is("fit-intercept", "false"));
  if (options.summarize)
    pipeline.input_ranges = input_ranges(comm, problem, data.table, both(rows, data.labels.present));
  const Design design = pipeline.features.apply(data.table);
  std::optional<Column> tools;
  if (options.summarize && candidate.trees() == 0 && !problem.roles.group.empty())
    tools = units_by_columns(comm, data.table, training, problem.roles.group, true);

  pipeline.learned =
      family.learn({comm,
                    {design, data.labels.values, training, weights, problem.class_count(), &failed},
                    parameters,
                    {options.summarize, tools ? &*tools : nullptr, options.observer},
                    held_out ? &held_out->rows : nullptr,
                    options.record});
  if (auto* fit = std::get_if<LinearFit>(&pipeline.learned)) pipeline.notes = std::move(fit->notes);
  if (held_out) {
    pipeline.held_out = held_out->names;
    if (!held_out->note.empty()) pipeline.notes.push_back(held_out->note);
  }
  return pipeline;
}

Predictions predict(const Pipeline& pipeline, const Table& table, const RowMask* wanted) {
  const Design design = pipeline.features.apply(table);
  if (const auto* fit = std::get_if<LinearFit>(&pipeline.learned))
    return pipeline.candidate.family->predict(*fit, design, pipeline.candidate.parameters);
  Predictions predictions;
  predict_stages(std::get<Ensemble>(pipeline.learned), design, wanted, std::array{pipeline.candidate.trees()},
                 [&](Predictions stage) { predictions = std::move(stage); });
  return predictions;
}

std::function<Predictions(const Table&)> predictor(const Pipeline& pipeline) {
  const auto* ensemble = std::get_if<Ensemble>(&pipeline.learned);
  if (ensemble == nullptr) return [&pipeline](const Table& table) { return predict(pipeline, table); };
  const std::size_t count = ensemble->rounds_within(pipeline.candidate.trees()) * ensemble->trees_per_round();
  return [&pipeline, ensemble, count,
          add = output_adder(std::span(ensemble->trees).first(count),
                             {.features = pipeline.features.features()})](const Table& table) {
    Predictions totals(ensemble->bases.size(), Buffer<double>(table.share.rows, 0.0));
    add(pipeline.features.apply(table), totals, nullptr);
    return predictions_of(*ensemble, count, totals);
  };
}

std::vector<Column> prediction_columns(const Problem& problem, const Parameters& parameters,
                                       Predictions predictions) {
  for (Buffer<double>& output : predictions) {
    for (double& value : output) value = std::isfinite(value) ? value : kMissing;
  }
  std::vector<Column> columns;
  const std::span<const std::string> classes = problem.class_names();
  if (classes.empty()) {
    columns.push_back({"prediction", std::move(predictions[0])});
    return columns;
  }
  columns.push_back(class_column("prediction", choose_classes(predictions, parameters, classes), problem));
  if (classes.size() == 2) {
    predictions.push_back(predictions[0]);
    for (double& value : predictions[0]) value = is_missing(value) ? value : 1 - value;
  }
  for (std::size_t k = 0; k < classes.size(); ++k)
    columns.push_back({"probability_" + classes[k], std::move(predictions[k])});
  return columns;
}

std::string range_note(const Communicator& comm, const Pipeline& pipeline, const Table& table,
                       const RowMask& rows) {
  const Parameters& parameters = pipeline.candidate.parameters;
  if (!parameters.has("link") || !glm_has_edge(parameters)) return {};
  return glm_range_note(comm, std::get<LinearFit>(pipeline.learned), pipeline.features.apply(table), rows);
}

std::vector<std::string> unusable_notes(const Communicator& comm, const Pipeline& pipeline,
                                        const Table& table, const RowMask& rows) {
  std::vector<std::string> notes;
  for (const Unusable& found : count_unusable(comm, pipeline.features, table, rows)) {
    notes.push_back(
        fmt::format("\"{}\": {} with {}, scored as missing.", found.variable, counted(found.rows, "row"),
                    found.is_level ? "a category unseen or too rare in training" : "no finite value"));
  }
  std::vector<std::string> filled;
  for (const auto& [name, count] : count_filled(comm, pipeline.features, table, rows))
    filled.push_back(fmt::format("{} ({})", name, counted(count, "row")));
  if (!filled.empty()) notes.push_back(fmt::format("Filled the gaps in {}.", list_names(filled)));
  if (std::string note = range_note(comm, pipeline, table, rows); !note.empty())
    notes.push_back(std::move(note));
  return notes;
}

}  // namespace wearcast
