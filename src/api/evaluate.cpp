#include "wearcast/api/evaluate.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "calls.hpp"
#include "wearcast/dataset/forecast.hpp"
#include "wearcast/dataset/lives.hpp"
#include "wearcast/dataset/tools.hpp"
#include "wearcast/report/model_reports.hpp"
#include "wearcast/selection/results.hpp"

namespace wearcast {
namespace {

void check_squarable(const Communicator& comm, const Dataset& data, std::span<const double> predictions) {
  comm.together([&] {
    for (std::size_t row = 0; row < predictions.size(); ++row) {
      if (data.labels.present[row] == 0 || std::abs(predictions[row]) < 1e140) continue;
      throw input_error(
          "{}: the row is so far from the training data that its prediction overflows, or has no value.",
          data.table.locate(row));
    }
  });
}

void check_ends_known(const Problem& problem, const DataFiles& files, const LifeLeft& left) {
  const Expression* call = problem.remaining();
  if (call == nullptr || call->argument("until") != nullptr || left.given() ||
      problem.roles.has_failure_times)
    return;
  if (!problem.roles.event.empty() && find_name(files.column_names(), problem.roles.event)) return;
  throw input_error(
      "{} would count tools that are still running as failed at their last row. Give the life left after "
      "each tool's last row with [[remaining FILE]] or COLUMN, mark the failed tools with [[event]] or "
      "[[failures]], or write [[remaining 0]] if all failed.",
      call->to_string());
}

std::vector<ToolErrors> tool_errors(const Communicator& comm, const Dataset& data,
                                    const Predictions& predictions, const ClassSettings& settings) {
  const auto& [problem, table, labels] = data;
  const ToolSource source = tool_source(table, problem.roles);
  const bool by_file = source == ToolSource::files && problem.roles.group.empty() && table.files.size() > 1;
  if (source != ToolSource::columns && !by_file) return {};
  const bool has_classes = problem.class_count() > 0;
  return errors_by_tool(
      comm, table.share, labels.tools, labels,
      has_classes ? choose_classes(predictions, settings, problem.class_names()) : predictions[0],
      has_classes);
}

/// Fills in `found.training` and `found.unseen`.
void divide_by_training(const Communicator& comm, const RowHashes& trained_rows, const Dataset& data,
                        const std::function<Metrics(const RowMask&)>& measure, Evaluation& found) {
  const RowMask& present = data.labels.present;
  const Column tools = tools_of(comm, data.table, data.problem.roles);
  const auto seen_in = [&](const RowMask& rows) {
    return find_training_tools(comm, trained_rows, data.problem, data.table, tools, rows);
  };
  std::vector<std::uint8_t> seen = seen_in(present);
  // Rows that a filter leaves out tell just as well whether their tool was trained on. But a forecast is
  // meant for the rows that follow its training rows.
  const bool asks_all =
      data.problem.task != Task::forecast && count_rows(comm, present) < data.table.share.total_rows;
  const std::vector<std::uint8_t> seen_in_all = asks_all ? seen_in(RowMask(present.size(), 1)) : seen;
  const std::vector<std::int64_t> scored = count_codes(comm, tools.values, present, seen.size());
  for (std::size_t tool = 0; tool < seen.size(); ++tool) {
    seen[tool] |= seen_in_all[tool];
    if (scored[tool] > 0)
      (seen[tool] != 0 ? found.training : found.unseen).tools.push_back(tools.levels[tool]);
  }
  if (found.training.tools.empty()) {
    found.unseen.tools.clear();
  } else if (found.unseen.tools.empty()) {
    found.training.metrics = found.metrics;
  } else {
    for (const bool trained : {true, false}) {
      RowMask rows = present;
      for (std::size_t row = 0; row < rows.size(); ++row)
        rows[row] = (seen[static_cast<std::size_t>(tools.values[row])] != 0) == trained ? rows[row] : 0;
      (trained ? found.training : found.unseen).metrics = measure(rows);
    }
  }
}

/// To the scores of the tools that the model was not trained on.
void add_confidence(Evaluation& found) {
  const std::set<std::string> trained(found.training.tools.begin(), found.training.tools.end());
  std::vector<ToolSums> unseen;
  for (const ToolErrors& tool : found.by_tool) {
    if (!trained.contains(tool.tool)) unseen.push_back(tool.sums);
  }
  (trained.empty() ? found.metrics : found.unseen.metrics).confidence =
      confidence_from_tools(unseen, found.problem.class_count() > 0);
}

/// Returns what a report draws, if one is wanted.
std::optional<ScoredSample> score_labels(const Context& context, const Pipeline& model, const Dataset& data,
                                         const EvaluateOptions& options, Evaluation& found) {
  const Communicator& comm = context.comm;
  const Problem& problem = data.problem;
  const Table& table = data.table;
  const Labels& labels = data.labels;
  const std::int64_t measure_every = options.measure_every.value_or(options.measured.empty() ? 0 : 1);
  if (!options.measured.empty())
    check_measurements(comm, model.plausible_measurements, problem, table, options.measured);
  const ToolFollower follower(comm, model.course(measure_every), problem, table, labels.present);
  Predictions predictions = predict(comm, model, data, follower.rows());
  check_squarable(comm, data, predictions[0]);
  const Buffer<double> measured = !options.measured.empty() ? table.column(options.measured).values
                                  : measure_every > 0       ? labels_as_measurements(labels)
                                                            : Buffer<double>();
  const Buffer<double> distances = follower.apply(predictions[0], measured, [&](const Warning& warning) {
    api::warn(context, {&warning, 1});
  });

  const auto settings = model.candidate.settings<ClassSettings>();
  const bool of_lives =
      problem.has_events() || problem.remaining() != nullptr || model.candidate.traits().models_lives;
  const Scoring scoring{.censoring = censoring_of(comm, data, labels.present),
                        .quantile = model.candidate.traits().quantile,
                        .phm08 = of_lives || options.phm08,
                        .concordance_rows = of_lives ? 1 << 17 : 0,
                        .exact_points = 1 << 21};
  const auto measure = [&](const RowMask& rows) {
    Metrics metrics = measure_errors(comm, data, predictions, settings, rows, scoring).metrics(scoring);
    if (model.interval && metrics.rows > 0) {
      std::ranges::move(interval_scores(comm, *model.interval, data, rows, predictions[0],
                                        {ages_of(problem, table), distances}, scoring.censoring)
                            .values,
                        std::back_inserter(metrics.scores.values));
    }
    return metrics;
  };
  found.metrics = measure(labels.present);
  if (model.row_hashes) divide_by_training(comm, *model.row_hashes, data, measure, found);
  found.by_tool = tool_errors(comm, data, predictions, settings);
  if (labels.counts.censored == 0) add_confidence(found);
  found.flags =
      table_flags::count(comm, table_flags::finish(comm, model, table, predictions[0]), labels.present);
  if (!options.report) return std::nullopt;
  return sample_scored_rows(comm, data, predictions, settings,
                            measure_errors(comm, data, predictions, settings, labels.present, scoring));
}

void score_forecasts(const Communicator& comm, const Pipeline& model, const Dataset& data,
                     Evaluation& found) {
  const RowMask& present = data.labels.present;
  const auto measure = [&](const RowMask& rows) {
    return metrics_of(
        measure_forecasts(comm, data, model, rows, model.signal_scales, data.table.share.total_rows));
  };
  found.metrics = measure(present);
  if (found.metrics.rows == 0)
    throw input_error(
        "No row is followed by a later one, so the forecasts cannot be compared with true values.");
  if (model.row_hashes) divide_by_training(comm, *model.row_hashes, data, measure, found);
  const Buffer<double> no_predictions(present.size(), 0.0);
  found.flags =
      table_flags::count(comm, table_flags::finish(comm, model, data.table, no_predictions), present);
}

/// Nothing if the data has no labels of faults.
std::optional<Expression> fault_label(const DataFiles& files, const Problem& problem,
                                      const std::string& given) {
  if (problem.task != Task::anomaly) {
    if (!given.empty())
      throw input_error("[[label]] is for a detector. This model's formula names its label.");
    return std::nullopt;
  }
  const std::vector<std::string>& columns = files.column_names();
  const std::vector<std::string> watched = columns_in(problem.terms.features);
  if (given.empty()) {
    const auto named = std::ranges::find_if(columns, [&](const std::string& name) {
      return api::marks_faulty_rows(name) && !find_name(watched, name);
    });
    if (named != columns.end()) return Expression{.name = *named};
    // As in "~ . - state".
    const Expression terms = parse_formula(problem.formula, Task::anomaly).terms;
    std::vector<std::string> removed;
    for (const std::string& name : columns_in({&terms, 1})) {
      if (const auto position = find_name(columns, name); position && !find_name(watched, name))
        removed.push_back(columns[*position]);
    }
    return removed.size() == 1 ? std::optional(Expression{.name = removed[0]}) : std::nullopt;
  }
  Expression label =
      find_name(columns, given) ? Expression{.name = given} : parse_expression(given, message("[[label]]"));
  resolve_columns(label, columns, files.first_path());
  if (label.contains(&Expression::is_history)) throw input_error("[[label]] takes no history term.");
  for (const std::string& name : columns_in({&label, 1})) {
    if (find_name(watched, name))
      throw input_error(
          "[[label]]: \"{0}\" is one of the detector's inputs, so it would reveal the faults. Train the "
          "detector again with '~ . - {0}'.",
          name);
  }
  return label;
}

void score_alarms(const Context& context, const Pipeline& model, const Dataset& data,
                  std::optional<Expression> label, const EvaluateOptions& options, Evaluation& found) {
  const Communicator& comm = context.comm;
  const auto is_switch = [&](const Column& column) {
    const auto is_other = [](double value) { return !is_missing(value) && value != 0 && value != 1; };
    return !column.is_text && comm.sum(std::ranges::count_if(column.values, is_other)) == 0;
  };
  if (label && options.label.empty() && !is_switch(data.table.column(label->name))) label.reset();
  if (label && label->is_column() && data.table.column(label->name).is_text) {
    throw input_error(
        "[[label]]: \"{}\" holds text. Give a comparison that holds in faulty rows, such as '{} != \"ok\"'.",
        label->name, label->to_string());
  }
  api::inform(context, label ? fmt::format("The faulty rows are those in which {} holds.", label->to_string())
                             : message("No column of 0 and 1 marks faulty rows. For precision and recall, "
                                       "name one with [[label]]."));
  ComputedColumns computed;
  found.metrics = metrics_of(measure_alarms(
      comm, data, model, label ? OptionalColumn(evaluate(*label, data.table, computed)) : std::nullopt));
  if (found.metrics.rows == 0) throw input_error("No row has a label.");
}

/// Warns of the filters and weights that training had and this data lacks.
void warn_of_differences(const Context& context, const Problem& trained, const Dataset& data) {
  const auto say = [&](const std::string& text) { api::warn(context, WarningKind::data_preparation, text); };
  const Problem& problem = data.problem;
  if (trained.where && !problem.where && trained.task != Task::anomaly)
    say(message("The model was trained where {}. Without [[where]], these scores are of all rows.",
                trained.where->to_string()));
  if (!trained.per_group.empty() && problem.per_group.empty())
    say(message("The model was trained with [[per-group {}]]. Without it, these scores are of all rows.",
                trained.per_group));
  if (!problem.roles.weight.empty() && !data.labels.weights)
    say(message("There is no column \"{}\", so all rows weigh the same.", problem.roles.weight));
}

std::string training_warning(const Evaluation& found) {
  if (is_for_later_rows(found.problem))
    return message(
        "Warning: the model was trained on rows of this data, so these scores are too good. Select later "
        "rows with [[where]].");
  const std::vector<std::string>& trained = found.training.tools;
  const std::string tools = found.by_tool.empty() && found.unseen.tools.empty()
                                ? "this data"
                                : counted(std::ssize(trained), "tool") + " here: " + list_names(trained);
  return "Warning: the model was trained on the rows of " + tools +
         ". Its errors on new tools are usually larger.";
}

}  // namespace

Evaluation evaluate(const Pipeline& model, DataSource source, EvaluateOptions options,
                    const Context& context) {
  const Communicator& comm = context.comm;
  const DataFiles files = open_data(source, context, &api::trained_problem(model));
  const bool is_measured = options.measure_every || !options.measured.empty();
  api::check_value("measure-every", options.measure_every);
  if (is_measured)
    api::check_takes_measurements(model.problem, options.measure_every ? "measure-every" : "measured");
  Evaluation found{api::problem_for_scoring(model, options.roles, files, is_measured)};
  Problem& problem = found.problem;
  const bool event_given = !options.roles.event.empty();
  const LifeLeft left = api::life_left(files, source, problem, event_given);
  check_ends_known(problem, files, left);
  std::vector<ColumnRequest> columns = scoring_columns(problem, true);
  api::request_flag_columns(columns, model, problem);
  if (!options.measured.empty()) {
    options.measured = resolve_column(files.column_names(), options.measured, files.first_path());
    request_column(columns, {options.measured, ColumnKind::number});
  }
  const std::optional<Expression> faulty = fault_label(files, problem, options.label);
  if (faulty) request_filter_inputs(columns, *faulty);
  const DisplayNames display_names = api::with_units_of_files(
      files, api::match_display_names(files, options.display_names, model.problem.display_names));
  Table table = api::read_labelled_rows(files, source, columns, event_given, problem);
  api::check_is_one_series(comm, model, options.roles, problem, table);
  const Warnings notes = prepare_rows(comm, problem, true, left, table);
  if (!options.allow_unusual_inputs) check_inputs(comm, model, problem, table);
  table_flags::prepare(comm, model, problem, {}, table);
  const Labels labels = read_labels(comm, table, problem);
  if (labels.counts.failed == 0)
    throw input_error("Every row is censored (its tool had not yet failed), so no error can be measured.");
  const Dataset data{problem, table, labels};
  found.counts = labels.counts;
  std::optional<ScoredSample> scored;
  std::optional<ForecastBaselines> baselines;
  if (problem.task == Task::anomaly) {
    score_alarms(context, model, data, faulty, options, found);
  } else if (problem.task == Task::forecast) {
    score_forecasts(comm, model, data, found);
    if (options.report)
      baselines = measure_baselines(comm, data, labels.present, labels.present, model.signal_scales,
                                    table.share.total_rows);
  } else {
    scored = score_labels(context, model, data, options, found);
  }

  api::warn(context, notes);
  warn_of_differences(context, model.problem, data);
  if (const auto constant = model.constant_warning()) api::warn(context, {&*constant, 1});
  api::log_label_counts(context, problem, labels.counts);
  api::warn(context, input_warnings(comm, model, table, labels.failed));
  api::warn(context, WarningKind::flagged_rows, found.flags.warning(problem.task));
  if (!found.training.tools.empty()) api::warn(context, WarningKind::training_tools, training_warning(found));
  if (!options.report || !comm.is_root()) return found;

  std::vector<std::string> warnings{found.training.tools.empty() ? "" : training_warning(found),
                                    found.flags.warning(problem.task)};
  std::erase(warnings, "");
  const RunFacts run{problem, found.counts, warnings, api::provenance_of(context, table, ""), display_names};
  found.report = api::draw_report(context, [&] {
    if (scored) return evaluation_report(model, found.metrics, found.unseen.metrics, *scored, run);
    return baselines ? evaluation_report(model, found.metrics, *baselines, run)
                     : anomaly_report(model, found.metrics, run, false);
  });
  return found;
}

Json json_of(const Evaluation& evaluation) {
  const auto& [problem, counts, metrics, training, unseen, by_tool, flags, report] = evaluation;
  Json json = json_of(metrics, problem);
  json.update({{"scored_rows", scored_rows(counts)},
               {"filtered", counts.filtered},
               {"unlabelled", counts.unlabelled},
               {"censored", counts.censored},
               {"flagged", flags.rows},
               {"flags", Json::object()},
               {"training_tools", training.tools}});
  for (const auto& [flag, rows] : flags.by_flag) json["flags"][flag] = rows;
  if (!training.tools.empty()) {
    json["on_training_tools"] = json_of(training.metrics, problem);
    json["on_unseen_tools"] = unseen.tools.empty() ? Json() : json_of(unseen.metrics, problem);
  }
  for (const ToolErrors& tool : by_tool) {
    Json& own = json["by_tool"].emplace_back(Json{{"tool", tool.tool}, {"rows", tool.rows}});
    for (const auto& [name, value] : tool.scores.values) own[name] = value;
  }
  return json;
}

}  // namespace wearcast
