#include "wearcast/pipeline/pipeline.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <utility>

#include "censored_labels.hpp"
#include "column_freeing.hpp"
#include "early_stopping.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/classes.hpp"
#include "wearcast/dataset/forecast.hpp"
#include "wearcast/dataset/preparation.hpp"
#include "wearcast/features/rounding.hpp"
#include "wearcast/models/trends.hpp"
#include "wearcast/pipeline/anomalies.hpp"
#include "wearcast/pipeline/windows.hpp"
#include "wearcast/table/row_subset.hpp"

namespace wearcast {
namespace {

/// The terms that have a feature whose trend is at least this share of the strongest.
std::vector<Expression> strongest_terms(const Communicator& comm, const Dataset& data, const Terms& terms,
                                        const RowMask& training, double share) {
  const FeatureMap map = fit_features(comm, data.table, terms, training, Encoding::categories, {});
  const Design design = map.apply(data.table);
  const RowMask known = both(training, data.labels.failed);
  const std::vector<std::size_t> strong = strongest_features(
      feature_trends(
          comm,
          {.design = design, .labels = {data.labels.values}, .rows = known, .tools = &data.labels.tools}),
      share);
  std::vector<Expression> kept;
  std::size_t first = 0;
  for (const FittedTerm& term : map.terms) {
    const auto next = std::ranges::lower_bound(strong, first);
    first += term.steps.size();
    if (next != strong.end() && *next < first) kept.push_back(term.expression());
  }
  return kept;
}

void fit_features_of(const Communicator& comm, const Dataset& data, const RowMask& training, bool intercept,
                     Pipeline& pipeline) {
  Terms terms = data.problem.terms;
  // A forecast's signals must stay its first features, and a detector must see a constant one change.
  const std::vector<std::string> noise =
      has_no_label(data.problem.task) ? std::vector<std::string>()
                                      : remove_rounding_noise(comm, data.table, training, terms.features);
  if (!noise.empty())
    pipeline.warnings.push_back(
        {WarningKind::rounding_noise,
         fmt::format("Left out because they are constant apart from rounding errors: {}.", list_names(noise)),
         list_names(noise)});
  const auto settings = pipeline.candidate.settings<FeatureSettings>();
  if (settings.screening > 0)
    terms.features = strongest_terms(comm, data, terms, training, settings.screening);
  pipeline.features = fit_features(comm, data.table, terms, training, pipeline.candidate.family->encoding,
                                   settings, intercept);
  // As it is after loading, so that scoring asks for the same columns.
  pipeline.problem.terms.features = std::move(terms.features);
}

/// Adds what scoring compares its rows with, and returns the warnings about that.
Warnings describe_training_rows(const Communicator& comm, const Dataset& data, const RowMask& rows,
                                Pipeline& pipeline) {
  const Problem& problem = pipeline.problem;
  std::optional<Column> with_unlabelled;
  if (data.labels.counts.filtered + data.labels.counts.unlabelled > 0)
    with_unlabelled = tools_of(comm, data.table, problem.roles);
  const Column& tools = with_unlabelled ? *with_unlabelled : data.labels.tools;
  pipeline.input_ranges = input_ranges(comm, problem, data.table, tools, rows);
  // To a detector, a signal that has moved is what it is to find.
  if (problem.task != Task::anomaly)
    pipeline.drift = DriftCheck::fit(comm, data, tools, rows, *pipeline.input_ranges);
  pipeline.row_hashes = hash_training_rows(comm, problem, data.table, tools, rows);
  if (problem.task == Task::regression) {
    const Moments seen = moments(comm, data.labels.values, rows);
    pipeline.plausible_measurements = plausible_measurements(seen.minimum, seen.maximum);
  }
  const Expression& label = problem.terms.label;
  Warnings warnings;
  if (std::isfinite(pipeline.bounds.most) && !problem.label_bounds && !label.is_call("pmin") &&
      !label.is_call("pmax")) {
    warnings.push_back(
        {WarningKind::label_cap, message("Many labels are exactly {:g}, so this is treated as a cap that no "
                                         "prediction exceeds. If it is not a cap, add [[label-bounds none]].",
                                         pipeline.bounds.most)});
  }
  pipeline.supported_age = find_supported_age(comm, data.table, problem, data.labels, rows);
  if (pipeline.supported_age) warnings.push_back(pipeline.supported_age->warning());
  return warnings;
}

Predictions checked(const Pipeline& pipeline, const Table& table, Predictions predictions) {
  check_outputs(pipeline, table.share.rows, predictions);
  return predictions;
}

std::unique_ptr<Model> fit_on_windows(const Communicator& comm, const Dataset& data, Pipeline& pipeline,
                                      const Learner& learner, const Examples& plain, FitOptions options) {
  WindowedExamples windowed(comm, pipeline, data, plain, options.held_out);
  if (data.problem.task == Task::forecast) {
    pipeline.knows_short_windows = windowed.keep_rows_to_learn_from(comm, pipeline, data.table);
    pipeline.knows_repeated_times = options.summarize && data.problem.roles.one_series &&
                                    has_repeated_times(comm, data.table, data.problem.roles);
    // A fold's model may lack steps, since its score shows that.
    const std::size_t longest = windowed.longest_forecast(comm, windowed.examples().rows);
    if (options.summarize && longest < data.problem.horizon) {
      throw input_error(
          "No training row is followed by more than {}, so steps further ahead cannot be learnt. Lower "
          "[[horizon]].",
          counted(static_cast<std::int64_t>(longest), "step"));
    }
  }
  if (options.held_out != nullptr) options.held_out = &windowed.held_out();
  return learner.fit(comm, windowed.examples(), options);
}

/// Clipping each feature is not enough: two that moved together in training can have huge opposite
/// coefficients, and then part within their ranges. Censored labels do not show how large a label can be.
void narrow_bounds(const Communicator& comm, const Dataset& data, const RowMask& rows, Pipeline& pipeline) {
  const Problem& problem = data.problem;
  const double margin = pipeline.candidate.settings<FeatureSettings>().clip_margin;
  if (margin == 0 || problem.task != Task::regression || problem.label_bounds || problem.has_censored_rows ||
      !problem.terms.offsets.empty())
    return;
  const Moments seen = moments(comm, data.labels.values, rows);
  const double room = margin * (seen.maximum - seen.minimum);
  pipeline.bounds.least = std::max(pipeline.bounds.least, seen.minimum - room);
  pipeline.bounds.most = std::min(pipeline.bounds.most, seen.maximum + room);
}

}  // namespace

void check_outputs(const Pipeline& pipeline, std::size_t rows, const Predictions& predictions) {
  const std::size_t outputs = pipeline.problem.outputs();
  const auto is_whole = [&](const Buffer<double>& output) { return output.size() == rows; };
  if (predictions.size() != outputs || !std::ranges::all_of(predictions, is_whole))
    throw run_error("The model {} must predict {} with a value for each row.",
                    pipeline.candidate.family->name, counted(static_cast<std::int64_t>(outputs), "column"));
}

ModelContext Pipeline::context() const {
  return {features, problem.class_names(), held_out,
          problem.task == Task::anomaly ? watched_signals(features) : problem.signals(), problem.horizon};
}

std::optional<Warning> Pipeline::constant_warning() const {
  const std::size_t count = features.features().size();
  for (std::size_t feature = 0; feature < count; ++feature) {
    if (model->uses_feature(feature)) return std::nullopt;
  }
  if (!features.offsets.empty()) return std::nullopt;
  return Warning{WarningKind::constant_model,
                 "Warning: the model is constant, so it predicts the same for every row. " +
                     (count == 0 ? "It has no features." : model->why_constant(training_rows))};
}

Pipeline fit_pipeline(const Communicator& comm, const Dataset& data, const RowMask& rows,
                      const Candidate& candidate, const FitOptions& options, KnownLifeModels* life_models,
                      const FreeableRows* freeable) {
  const auto& [problem, table, labels] = data;
  Pipeline pipeline{.problem = problem, .candidate = candidate.settled(problem)};
  const std::unique_ptr<Learner> learner = pipeline.candidate.learner();
  const LearnerTraits traits = learner->traits();
  check_range(comm, table, labels, traits.label_range);
  if (traits.lookback > 1 && !problem.has_windows)
    throw input_error("The data was loaded without the windows that {} needs.", candidate.family->name);
  if (problem.has_windows && !pipeline.candidate.has_windows()) drop_windows(pipeline.problem);

  const auto label_settings = pipeline.candidate.settings<LabelSettings>();
  const CensoredRows censored = label_settings.censored;
  const RowMask labelled = both(rows, labels.present);
  RowMask training = censored == CensoredRows::drop ? both(rows, labels.failed) : labelled;
  const RowMask& failed = censored == CensoredRows::failed ? labels.present : labels.failed;
  const std::int64_t known_rows = count_rows(comm, both(training, failed));
  if (count_rows(comm, training) == 0 || (known_rows == 0 && !traits.models_lives))
    throw input_error("{} has no row to learn from: all are censored or have no label.",
                      candidate.family->name);
  const bool estimates_labels = !traits.models_lives && known_rows < count_rows(comm, training);
  pipeline.bounds = fit_label_bounds(comm, data, labelled);
  if (const FilterUse use = label_settings.monotone_filter; use != FilterUse::off)
    pipeline.filter = MonotoneFilter::fit(comm, data, labelled, traits.lookback, use == FilterUse::on);
  pipeline.signal_scales = signal_scales(comm, problem, table, labelled);

  const RowMask watched_or_trained = traits.early_stopping ? training : RowMask();
  HeldOut held_out;
  if (traits.early_stopping) {
    const bool is_default = candidate.family->make()->traits().early_stopping.has_value();
    held_out = hold_out(comm, data, *traits.early_stopping, is_default, training);
  }
  if (problem.task == Task::anomaly) held_out.rows = hold_out_healthy_rows(comm, data, training);
  pipeline.held_out = held_out.names;
  pipeline.training_rows = count_rows(comm, training);
  fit_features_of(comm, data, training, traits.intercept, pipeline);

  const Design design = pipeline.features.apply(table);
  const RowMask exact = traits.models_lives ? exact_lives(labels, failed, pipeline.bounds.most) : RowMask();
  Examples examples{.design = design,
                    .labels = {labels.values},
                    .rows = training,
                    .weights = labels.weights,
                    .classes = problem.class_count(),
                    .failed = traits.models_lives ? &exact : &failed,
                    .tools = &labels.tools,
                    .has_groups = tool_source(table, problem.roles) == ToolSource::columns,
                    .is_screened = pipeline.candidate.settings<FeatureSettings>().screening > 0};
  const std::vector<Moments> feature_moments = std::exchange(pipeline.features.training_moments, {});
  examples.feature_moments = feature_moments;
  if (candidate.family->uses_order) examples.order = order_of(comm, table, problem.roles);
  if (!problem.roles.entry_age.empty()) examples.entry_ages = table.column(problem.roles.entry_age).values;
  if (!problem.roles.failed_after.empty())
    examples.failed_after = table.column(problem.roles.failed_after).values;
  ComputedColumns computed;
  if (estimates_labels)
    examples.labels = {keep(estimate_censored_labels(comm, data, examples, pipeline, life_models), computed)};
  examples.weights = weigh_classes(
      comm, examples.label(), labels.weights, traits.early_stopping ? watched_or_trained : training,
      pipeline.candidate.settings<ClassSettings>(), problem.class_names(), computed);

  FitOptions own = options;
  // Standard errors and the out-of-bag error would take estimated labels for measured ones.
  own.summarize = options.summarize && !estimates_labels;
  own.held_out = traits.early_stopping || problem.task == Task::anomaly ? &held_out.rows : nullptr;
  own.warn = [&](const Warning& warning) { pipeline.warnings.push_back(warning); };
  const Warnings of_rows =
      options.summarize ? describe_training_rows(comm, data, labelled, pipeline) : Warnings();
  std::optional<ColumnFreeing> freeing;
  own.release = [&](std::size_t position) {
    if (freeable == nullptr) return;
    if (!freeing) {
      freeable->before_freeing(pipeline);
      freeing.emplace(*freeable, examples);
    }
    freeing->free_features_before(position);
  };
  pipeline.model = pipeline.problem.has_windows
                       ? fit_on_windows(comm, data, pipeline, *learner, examples, own)
                       : learner->fit(comm, examples, own);
  if (!pipeline.model) throw run_error("The learner of {} gave no model.", candidate.family->name);

  if (held_out.warning && problem.task != Task::forecast) own.warn(*held_out.warning);
  if (const auto constant = pipeline.constant_warning()) own.warn(*constant);
  std::ranges::for_each(of_rows, own.warn);
  // Only now, since the fit and its warnings take a bound for a cap on the labels.
  narrow_bounds(comm, data, labelled, pipeline);
  return pipeline;
}

Predictions predict(const Communicator& comm, const Pipeline& pipeline, const Dataset& data,
                    const RowMask& wanted) {
  if (!pipeline.problem.has_windows) return predict(pipeline, data.table, &wanted);
  const std::vector<std::size_t> rows = rows_in(wanted);
  Predictions predictions = predict_from_windows(comm, pipeline, data.problem, data.table, rows);
  const RowSubset subset(comm, data.table.share, rows);
  for (Buffer<double>& output : predictions) output = subset.put_back(output);
  return pipeline.bounds.clip(std::move(predictions));
}

Predictions predict(const Pipeline& pipeline, const Table& table, const RowMask* wanted) {
  return pipeline.bounds.clip(
      checked(pipeline, table, pipeline.model->predict(pipeline.features.apply(table), wanted)));
}

void predict_stages(const Pipeline& pipeline, const Table& table, const RowMask* wanted,
                    std::span<const std::size_t> limits, const std::function<void(Predictions)>& visit) {
  std::size_t visits = 0;
  pipeline.model->predict_stages(pipeline.features.apply(table), wanted, limits, [&](Predictions stage) {
    if (++visits <= limits.size()) visit(pipeline.bounds.clip(checked(pipeline, table, std::move(stage))));
  });
  if (visits != limits.size())
    throw run_error("The model {} must predict one stage for each limit on its rounds.",
                    pipeline.candidate.family->name);
}

std::function<Predictions(const Table&)> predictor(const Pipeline& pipeline) {
  return
      [&pipeline, prepared = pipeline.model->predictor({.features = pipeline.features.features()})](
          const Table& table) { return checked(pipeline, table, prepared(pipeline.features.apply(table))); };
}

std::vector<Column> prediction_columns(const Pipeline& pipeline, Predictions predictions) {
  if (pipeline.problem.task == Task::forecast)
    return forecast_columns(pipeline.problem, "prediction", std::move(predictions));
  if (pipeline.problem.task == Task::anomaly)
    return anomaly_columns(pipeline.features, std::move(predictions));
  for (Buffer<double>& output : predictions) {
    for (double& value : output) value = std::isfinite(value) ? value : kMissing;
  }
  std::vector<Column> columns;
  const std::span<const std::string> classes = pipeline.problem.class_names();
  if (classes.empty()) {
    columns.push_back({"prediction", std::move(predictions[0])});
    return columns;
  }
  columns.push_back(class_column(
      "prediction", choose_classes(predictions, pipeline.candidate.settings<ClassSettings>(), classes),
      pipeline.problem));
  if (classes.size() == 2) {
    predictions.push_back(predictions[0]);
    for (double& value : predictions[0]) value = is_missing(value) ? value : 1 - value;
  }
  for (std::size_t k = 0; k < classes.size(); ++k)
    columns.push_back({"probability_" + classes[k], std::move(predictions[k])});
  return columns;
}

std::optional<Warning> range_warning(const Communicator& comm, const Pipeline& pipeline, const Table& table,
                                     const RowMask& rows) {
  const std::string text = pipeline.model->range_warning(
      comm, [&] { return pipeline.features.apply(table); }, rows);
  return text.empty() ? std::nullopt : std::optional(Warning{WarningKind::outside_link_range, text});
}

Warnings input_warnings(const Communicator& comm, const Pipeline& pipeline, const Table& table,
                        const RowMask& rows, std::span<const InputRange> ranges) {
  Warnings warnings;
  for (const Unusable& found : count_unusable(comm, pipeline.features, table, rows)) {
    warnings.push_back(
        {WarningKind::unusable_values,
         fmt::format("\"{}\": {} with {}, scored as missing.", found.variable, counted(found.rows, "row"),
                     found.is_level ? "a category unseen or too rare in training" : "no finite value")});
  }
  std::set<std::string_view> complete;
  for (const InputRange& range : ranges) {
    if (range.gaps == 0) complete.insert(range.column);
  }
  std::vector<std::string> filled;
  for (const auto& [name, count] : count_filled(comm, pipeline.features, table, rows, complete))
    filled.push_back(fmt::format("{} ({})", name, counted(count, "row")));
  if (!filled.empty())
    warnings.push_back({WarningKind::filled_gaps, fmt::format("Filled the gaps in {}.", list_names(filled))});
  // There is none yet where the inputs are checked before their columns are freed.
  if (!pipeline.model) return warnings;
  if (const auto warning = range_warning(comm, pipeline, table, rows)) warnings.push_back(*warning);
  return warnings;
}

}  // namespace wearcast
