#include "wearcast/pipeline/pipeline.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "censored_labels.hpp"
#include "early_stopping.hpp"
#include "linear/glm.hpp"
#include "trees/scoring.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/classes.hpp"
#include "wearcast/dataset/preparation.hpp"
#include "wearcast/dataset/units.hpp"
#include "wearcast/features/rounding.hpp"

namespace wearcast {
namespace {

bool stops_early(const Parameters& parameters) {
  return parameters.has("early-stopping-rounds") && parameters.integer("early-stopping-rounds") > 0;
}

void fit_features_of(const Communicator& comm, const Dataset& data, const RowMask& training,
                     Pipeline& pipeline) {
  const Parameters& parameters = pipeline.candidate.parameters;
  Terms terms = data.problem.terms;
  const std::vector<std::string> noise = remove_rounding_noise(comm, data.table, training, terms.features);
  if (!noise.empty())
    pipeline.notes.push_back(
        fmt::format("Left out as constant but for rounding errors: {}.", list_names(noise)));
  pipeline.features =
      fit_features(comm, data.table, terms, training, pipeline.candidate.family->encoding,
                   settings_of<FeatureSettings>(parameters), !parameters.is("fit-intercept", "false"));
  // As it is after loading, so that scoring asks for the same columns.
  pipeline.problem.terms.features = std::move(terms.features);
}

/// What scoring compares its rows with.
void describe_training_rows(const Communicator& comm, const Dataset& data, const RowMask& rows,
                            Pipeline& pipeline) {
  const Problem& problem = pipeline.problem;
  pipeline.input_ranges = input_ranges(comm, problem, data.table, rows);
  pipeline.row_hashes =
      hash_training_rows(comm, problem, data.table, tools_of(comm, data.table, problem.roles), rows);
  const Expression& label = problem.terms.label;
  if (std::isfinite(pipeline.bounds.most) && !problem.label_bounds && !label.is_call("pmin") &&
      !label.is_call("pmax")) {
    pipeline.notes.push_back(
        fmt::format("So many labels are exactly {:g} that this is taken for a cap, which no prediction "
                    "exceeds. If it is none, add --label-bounds none.",
                    pipeline.bounds.most));
  }
  pipeline.supported_age = find_supported_age(comm, data.table, problem, data.labels, rows);
  if (pipeline.supported_age) pipeline.notes.push_back(pipeline.supported_age->note());
}

}  // namespace

std::vector<bool> Pipeline::used_features() const {
  std::vector<bool> used;
  const auto note = [&](std::span<const double> sizes) {
    used.resize(sizes.size());
    for (std::size_t j = 0; j < sizes.size(); ++j) used[j] = used[j] || sizes[j] != 0;
  };
  if (const auto* fit = std::get_if<LinearFit>(&learned)) {
    for (const LinearPredictor& predictor : fit->predictors) note(predictor.coefficients);
  } else {
    note(std::get<Ensemble>(learned).gains);
  }
  return used;
}

std::string Pipeline::constant_note() const {
  const std::vector<bool> used = used_features();
  if (!features.offsets.empty() || std::ranges::find(used, true) != used.end()) return {};
  const Parameters& parameters = candidate.parameters;
  return fmt::format(
      "Warning: the model is constant, so it predicts the same for every row. {}",
      used.empty() ? "It has no features."
      : candidate.trees() == 0
          ? "No feature varies with the label, or the penalty has set every coefficient to 0."
          : fmt::format(
                "No split of {} reduces the error, with --min-instances-per-node {} and --max-depth {}.",
                counted(training_rows, "row"), to_string(parameters.at("min-instances-per-node")),
                parameters.integer("max-depth")));
}

bool Pipeline::converged() const {
  const auto* fit = std::get_if<LinearFit>(&learned);
  return fit == nullptr || fit->converged;
}

Pipeline fit_pipeline(const Communicator& comm, const Dataset& data, const RowMask& rows,
                      const Candidate& candidate, const OldFitOptions& options) {
  const Problem& problem = data.problem;
  const Family& family = *candidate.family;
  Pipeline pipeline{.problem = problem, .candidate = candidate.settled(problem)};
  const Parameters& parameters = pipeline.candidate.parameters;
  check_range(comm, data.table, data.labels, pipeline.candidate.label_range());
  const Labels& labels = data.labels;
  const RowMask labelled = both(rows, labels.present);
  const bool models_lives = pipeline.candidate.models_lives();
  const bool takes_censored_as_failed = parameters.is("censored", "failed");
  RowMask training = parameters.is("censored", "drop") ? both(rows, labels.failed) : labelled;
  const RowMask& failed = takes_censored_as_failed ? labels.present : labels.failed;
  const std::int64_t known_rows = count_rows(comm, both(training, failed));
  if (count_rows(comm, training) == 0 || (known_rows == 0 && !models_lives))
    throw input_error("{} has no row to learn from: all are censored or have no label.", family.name);
  const bool estimates_labels = !models_lives && known_rows < count_rows(comm, training);
  pipeline.bounds = fit_label_bounds(comm, data, labelled);

  ComputedColumns computed;
  const RowMask watched_or_trained = training;
  std::optional<HeldOut> held_out;
  if (stops_early(parameters)) held_out = hold_out(comm, data, parameters, training);
  pipeline.training_rows = count_rows(comm, training);
  fit_features_of(comm, data, training, pipeline);
  const Design design = pipeline.features.apply(data.table);
  std::optional<Column> tools;
  if (options.summarize && candidate.trees() == 0 && !problem.roles.group.empty())
    tools = units_by_columns(comm, data.table, training, problem.roles.group, true);

  const RowMask exact = models_lives ? exact_lives(labels, failed, pipeline.bounds.most) : failed;
  Examples examples{design, {labels.values}, training, labels.weights, problem.class_count(), &exact};
  if (estimates_labels)
    examples.labels = {keep(estimate_censored_labels(comm, data, examples, pipeline), computed)};
  examples.weights = weigh_classes(comm, {examples.label(), labels.weights}, watched_or_trained, parameters,
                                   problem.class_names(), computed);
  // Standard errors and the out-of-bag error would take estimated labels for measured ones.
  pipeline.learned =
      family.learn({comm,
                    examples,
                    parameters,
                    {options.summarize && !estimates_labels, tools ? &*tools : nullptr, options.observer},
                    held_out ? &held_out->rows : nullptr,
                    options.record});
  if (auto* fit = std::get_if<LinearFit>(&pipeline.learned))
    std::ranges::move(std::exchange(fit->notes, {}), std::back_inserter(pipeline.notes));
  if (held_out) {
    pipeline.held_out = held_out->names;
    if (!held_out->note.empty()) pipeline.notes.push_back(held_out->note);
  }
  if (std::string note = pipeline.constant_note(); !note.empty()) pipeline.notes.push_back(std::move(note));
  if (options.summarize) describe_training_rows(comm, data, labelled, pipeline);
  return pipeline;
}

Predictions predict(const Pipeline& pipeline, const Table& table, const RowMask* wanted) {
  if (pipeline.candidate.trees() == 0) return pipeline.bounds.clip(predictor(pipeline)(table));
  Predictions predictions;
  predict_stages(pipeline, table, wanted, std::array{pipeline.candidate.trees()},
                 [&](Predictions stage) { predictions = std::move(stage); });
  return predictions;
}

void predict_stages(const Pipeline& pipeline, const Table& table, const RowMask* wanted,
                    std::span<const std::size_t> limits, const std::function<void(Predictions)>& visit) {
  predict_stages(std::get<Ensemble>(pipeline.learned), pipeline.features.apply(table), wanted, limits,
                 [&](Predictions stage) { visit(pipeline.bounds.clip(std::move(stage))); });
}

std::function<Predictions(const Table&)> predictor(const Pipeline& pipeline) {
  const auto* ensemble = std::get_if<Ensemble>(&pipeline.learned);
  if (ensemble == nullptr) {
    return [&pipeline](const Table& table) {
      const Candidate& candidate = pipeline.candidate;
      return candidate.family->predict(std::get<LinearFit>(pipeline.learned), pipeline.features.apply(table),
                                       candidate.parameters);
    };
  }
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
