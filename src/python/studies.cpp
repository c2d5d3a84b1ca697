// The functions that learn from data, or describe it.
#include <numeric>

#include "functions.hpp"
#include "wearcast/api/predict.hpp"
#include "wearcast/core/json.hpp"
#include "wearcast/frontend/config.hpp"
#include "wearcast/frontend/explore_options.hpp"
#include "wearcast/frontend/extract_options.hpp"
#include "wearcast/frontend/fit_options.hpp"
#include "wearcast/frontend/problem_options.hpp"
#include "wearcast/frontend/score_summary.hpp"
#include "wearcast/frontend/suggestion.hpp"
#include "wearcast/selection/comparison.hpp"

namespace wearcast::python {

using namespace frontend;

NamedTexts settings_in(const std::string& config, const std::string& path) {
  NamedTexts settings;
  for (const Setting& setting : parse_config(config, path))
    settings.emplace_back(setting.name, setting.value.value_or("true"));
  return settings;
}

std::string from_root(const Communicator& comm, std::string text) {
  comm.broadcast(text);
  return text;
}

NamedTexts from_root(const Communicator& comm, NamedTexts texts) {
  texts.resize(comm.all_gather(texts.size()).front());
  for (auto& [name, text] : texts) {
    comm.broadcast(name);
    comm.broadcast(text);
  }
  return texts;
}

ReportTexts from_root(const Communicator& comm, Report report) {
  return {from_root(comm, std::move(report.page)), from_root(comm, std::move(report.figures))};
}

namespace {

ProblemOptions problem_to_fit(const Arguments& arguments) {
  ProblemOptions problem = problem_wanted(arguments);
  if (problem.formula.empty()) throw input_error("Give a [[formula]], such as \"wear ~ .\".");
  problem.label_bounds = bounds_wanted(arguments);
  return problem;
}

std::pair<Pipeline, ReportTexts> train_model(const py::object& request, bool with_report) {
  const Call call(request);
  const ProblemOptions problem = problem_to_fit(call.arguments);
  if (!call.arguments.text("model") && problem.known_task() != Task::anomaly)
    throw input_error("Give a model, such as [[model gbt]], or let tune choose one.");
  std::pair<Pipeline, ReportTexts> fitted;
  call.run([&](const Context& context, DataSource source) {
    TrainOptions options = train_wanted(context, call.arguments);
    options.report = with_report;
    TrainResult result = train(std::move(source), problem, options, context);
    ReportTexts report = from_root(context.comm, std::move(result.report));
    if (call.is_callers(context)) fitted = {std::move(result.model), std::move(report)};
  });
  return fitted;
}

struct Texts {
  std::string results;
  std::string summary;
  ReportTexts report;
  /// A study's model files, or the settings that an exploration advises.
  NamedTexts by_name;
};

/// Marks the table as having the input's rows.
void number_rows(Table& predictions) {
  Buffer<double> positions(predictions.share.rows);
  std::iota(positions.begin(), positions.end(), static_cast<double>(predictions.share.first_row));
  predictions.columns.insert(std::ranges::find(predictions.columns, "fold", &Column::name),
                             {kInputRow, std::move(positions)});
}

py::tuple tune_models(const py::object& request, bool with_report) {
  const Call call(request);
  const ProblemOptions problem = problem_to_fit(call.arguments);
  if (problem.known_task() == Task::anomaly)
    throw input_error("Detectors cannot be ranked on healthy data alone. Use train.");
  Texts texts;
  const py::list predictions = call.run_for_table([&](const Context& context, DataSource source) {
    const Communicator& comm = context.comm;
    TuneOptions options = tune_wanted(context, call.arguments);
    options.report = with_report;
    // A table of all forecasts can be many times the size of the data.
    if (!call.arguments.text("save-predictions"))
      options.save_predictions = problem.known_task() != Task::forecast;
    const TrainingData data =
        load_dataset(std::move(source), problem, context, check_options(problem, options));
    TuneResult result = tune(data, options, context);
    const std::string summary =
        comm.is_root() ? comparison(result.study, data.problem, data.labels.counts.censored > 0) : "";
    NamedTexts models;
    if (comm.is_root()) {
      for (const FamilyResult* family : ranked_families(result.study))
        models.emplace_back(family->name(), family->model);
    }
    Texts own{from_root(comm, result.results.dump()), from_root(comm, summary),
              from_root(comm, std::move(result.report)), from_root(comm, std::move(models))};
    if (call.is_callers(context)) texts = std::move(own);
    if (result.predictions && call.arguments.data.empty() && data.problem.reading.pivot.empty())
      number_rows(*result.predictions);
    return std::move(result.predictions);
  });
  return py::make_tuple(texts.results, texts.summary, texts.report, texts.by_name, predictions);
}

py::tuple explore_data(const py::object& request) {
  const Call call(request);
  Texts texts;
  call.run([&](const Context& context, DataSource source) {
    const Communicator& comm = context.comm;
    ExploreResult found =
        explore(std::move(source), problem_wanted(call.arguments), explore_wanted(call.arguments), context);
    NamedTexts settings = settings_in(suggested_config(call.arguments, found.advice, false), "");
    Texts own{from_root(comm, found.results.dump()),
              from_root(comm, advice_summary(found.findings, found.advice)),
              from_root(comm, std::move(found.report)), from_root(comm, std::move(settings))};
    if (call.is_callers(context)) texts = std::move(own);
  });
  return py::make_tuple(texts.results, texts.summary, texts.report, texts.by_name);
}

py::tuple extract_features(const py::object& request) {
  const Call call(request);
  std::string record;
  const py::list columns = call.run_for_table([&](const Context& context, const DataSource& source) {
    ExtractedTable extracted = extract(source, extract_wanted(call.arguments), context);
    if (call.is_callers(context)) record = extracted.notes.extraction;
    return std::move(extracted.table);
  });
  return py::make_tuple(columns, record);
}

}  // namespace

void add_studies(py::module_& module) {
  module.def("train", train_model)
      .def("tune", tune_models)
      .def("explore", explore_data)
      .def("extract", extract_features);
}

}  // namespace wearcast::python
