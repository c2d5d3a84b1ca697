#include "wearcast/frontend/fit_options.hpp"

#include <algorithm>

#include "wearcast/frontend/display_options.hpp"
#include "wearcast/frontend/input_options.hpp"
#include "wearcast/frontend/model_options.hpp"
#include "wearcast/frontend/problem_options.hpp"
#include "wearcast/frontend/scoring_options.hpp"
#include "wearcast/selection/grid.hpp"

namespace wearcast::frontend {

namespace {

/// Without the configuration's axes that the command line overrides.
std::vector<GridValues> grid_wanted(const Context& context, const Arguments& arguments) {
  const std::vector<const Family*> named = named_families(arguments);
  std::vector<GridValues> grid;
  for (const std::string& text : arguments.all("grid")) {
    const GridAxis axis = parse_axis(text);
    const auto applies = [&](const Family* family) { return axis.applies_to(*family); };
    if (overrides(arguments, axis.name, "grid") ||
        (overrides(arguments, "model", "grid") && std::ranges::none_of(named, applies))) {
      tell(context, fmt::format("The command line overrides the configuration's grid {}.", text));
    } else {
      const std::size_t equals = text.find('=');
      grid.push_back({text.substr(0, equals), {text.substr(equals + 1)}});
    }
  }
  return grid;
}

ValidationOptions validation_wanted(const Arguments& arguments) {
  ValidationOptions options{.split_by = arguments.choice<SplitBy>(declared_option("split-by")),
                            .train_ratio = arguments.number(declared_option("train-ratio")),
                            .test_fraction = arguments.number(declared_option("test-fraction")),
                            .test_groups = arguments.list("test-groups"),
                            .repeats = std::get<std::int64_t>(arguments.value(declared_option("repeats"))),
                            .nested = arguments.is_on("nested"),
                            .learning_curve = arguments.is_on("learning-curve"),
                            .measure_every = measure_every_wanted(arguments)};
  const ParameterValue folds = arguments.value(declared_option("folds"));
  options.leave_one_out = std::holds_alternative<std::string>(folds);
  if (!options.leave_one_out && arguments.text("folds")) options.folds = std::get<std::int64_t>(folds);
  return options;
}

OptionGroup validation_options() {
  const std::string folds = "the folds";
  const std::string test = "the test set";
  return {"Validation",
          {{"folds", "K",
            "the number of cross-validation folds, or \"groups\" to hold out one tool at a time [5, or the "
            "number of tools if fewer]",
            false, folds},
           {"train-ratio", "R", "use a single split instead of folds, with this share for training", false,
            folds},
           {"fold-column", "COLUMN", "take each row's fold from this column instead", false, folds},
           {"test-fraction", "F",
            "the share of tools kept as a test set, which is not used to choose the model [0.2 with ten or "
            "more tools, otherwise 0]",
            false, test},
           {"test-groups", "A,B",
            "use these tools or files as the test set instead. Write tool 2 of machine 1 as 1/2", true, test},
           {"split-by", "WORD",
            "what is kept together in one fold: group (a tool), file, blocks (of neighbouring rows) or rows "
            "(nothing). With time, models are trained on earlier rows only [the first of these that the data "
            "allows]"},
           option_of(declared_option("repeats")),
           {"nested", "",
            "also run nested cross-validation, which estimates the error of the whole search without the "
            "bias of choosing its winner"},
           {"learning-curve", "",
            "also score the best model when it is trained on fewer tools, to show whether more would help"},
           measure_every_option()}};
}

OptionGroup search_options() {
  std::string grids;
  for (const Family& family : families()) {
    if (has_no_label(family.only_task)) continue;
    for (const std::string& axis : family.default_grid)
      grids += (grids.empty() ? "" : " ") + family.name + '.' + axis;
  }
  std::vector<std::string> metrics;
  for (const Metric& metric : all_metrics()) metrics.push_back(metric.name);
  return {"Search",
          {{"model", "M",
            family_summaries() +
                ". Repeat it for several [all that suit the task, but glm, kernel, extra-trees and the "
                "networks, and blend only with up to 15 tools; for forecasts linear, gbt and mlp]",
            true},
           {"metric", "WORD",
            "what to rank by: " + list_names(metrics, metrics.size()) +
                " [rmse, or for classes log_loss; with censored rows censored_mae or weighted_log_loss]"},
           {"grid", "[M.]NAME=V1,V2",
            "the values to try for a parameter, either of model M or of all models that have it. Repeat the "
            "option to try all combinations. Other models use their default grid [" +
                grids + "]",
            true},
           option_of(declared_option("memory-budget"))}};
}

}  // namespace

std::vector<OptionGroup> train_options() {
  OptionGroup columns = problem_options();
  columns.options.push_back(
      {"fold-column", "COLUMN", "a column of folds for tune, which is left out of the features"});
  return {columns,
          input_options(),
          display_options(),
          {"Model", {{"model", "M", family_summaries(), true}}},
          parameter_options()};
}

TrainOptions train_wanted(const Context& context, const Arguments& arguments) {
  const bool needs_model = problem_wanted(arguments).known_task() != Task::anomaly;
  TrainOptions options{.model = needs_model ? arguments.required("model") : arguments.word("model"),
                       .report = !arguments.is_on("no-report")};
  if (arguments.list("model").size() > 1)
    throw input_error("train fits one model. Choose one with [[model]], or compare several with tune.");
  options.parameters = parameters_wanted(context, arguments);
  options.may_be_unused = may_be_unused(arguments, options.parameters);
  return options;
}

std::vector<OptionGroup> tune_options() {
  return {problem_options(), input_options(),      display_options(),
          search_options(),  validation_options(), parameter_options()};
}

Option save_predictions_option() {
  return {"save-predictions", "",
          "also give a table with each row's fold, label and event, and the out-of-fold prediction of the "
          "best model of each kind"};
}

TuneOptions tune_wanted(const Context& context, const Arguments& arguments) {
  TuneOptions options{.models = arguments.list("model"),
                      .parameters = parameters_wanted(context, arguments),
                      .grid = grid_wanted(context, arguments),
                      .metric = arguments.word("metric"),
                      .validation = validation_wanted(arguments),
                      .memory_budget = std::get<double>(arguments.value(declared_option("memory-budget"))),
                      .save_predictions = arguments.is_on("save-predictions"),
                      .report = !arguments.is_on("no-report")};
  options.may_be_unused = may_be_unused(arguments, options.parameters);
  if (arguments.text("grid") && !arguments.configured.contains("grid"))
    options.may_be_searched = arguments.configured;
  return options;
}

bool is_one_detector(const Arguments& arguments) {
  constexpr std::array kOfSearch{"grid",          "metric",      "folds",    "train-ratio",
                                 "test-fraction", "test-groups", "split-by", "save-predictions"};
  return problem_wanted(arguments).known_task() == Task::anomaly && arguments.list("model").size() < 2 &&
         std::ranges::none_of(kOfSearch, [&](const char* name) { return arguments.text(name).has_value(); });
}

}  // namespace wearcast::frontend
