#include "wearcast/frontend/scoring_options.hpp"

#include "wearcast/dataset/classes.hpp"
#include "wearcast/frontend/display_options.hpp"
#include "wearcast/frontend/input_options.hpp"

namespace wearcast::frontend {

OptionGroup role_options() {
  return {"Columns",
          {{"group", "A[,B]",
            "the columns that identify one tool's run, or none for one series [the model's]", true},
           {"order", "COLUMN", "a row's time [the model's]"},
           {"event", "COLUMN",
            "1 where a failure was seen, and else 0, or none if no tool in the data has been replaced [the "
            "model's]"},
           {"resample", "STEP",
            "history terms see a row at each such step of the order or, with none, every row whatever its "
            "rate [the model's]"}}};
}

ScoringRoles roles_wanted(const Arguments& arguments) {
  ScoringRoles roles{arguments.list("group"), arguments.word("order"), arguments.word("event")};
  if (!arguments.text("resample")) return roles;
  Parameter step = declared_option("resample");
  step.choices = {"none"};
  const ParameterValue value = arguments.value(step);
  roles.resample = std::holds_alternative<double>(value) ? std::get<double>(value) : 0;
  return roles;
}

Option unusual_inputs_option() {
  return {"allow-unusual-inputs", "",
          "score the rows even if a column that the model uses is wholly empty, or wholly far from its "
          "training range"};
}

Option measured_option() {
  return {"measured", "COLUMN",
          "has the label where an operator measured it, and gaps elsewhere. Each value corrects that tool's "
          "later predictions"};
}

Option measure_every_option() {
  return {"measure-every", "N",
          "score as if every Nth labelled row of a tool were measured, to correct its later predictions"};
}

std::optional<std::int64_t> measure_every_wanted(const Arguments& arguments) {
  if (!arguments.text("measure-every")) return std::nullopt;
  return std::get<std::int64_t>(arguments.value(declared_option("measure-every")));
}

OptionGroup extra_options() {
  return {
      "Further columns",
      {{"interval", "LEVEL",
        "checks that the model has an interval of this level. Any that it has is written as lower and upper"},
       {"quantiles", "P,Q", "for AFT: the lives by which these shares of such tools have failed", true},
       {"age", "COLUMN",
        "for AFT of whole lives: predicts the median and mean life that is left at this age"},
       {"confidence", "LEVEL",
        "for AFT: confidence intervals of the fitted median life and of any quantiles"},
       measured_option(),
       {"limit", "TEST",
        "for a forecast: the steps until a signal crosses a limit, as in 'temperature > 80'. In stream, that "
        "raises an alert",
        true},
       {"features", "", "each feature as the learner sees it, named feature_TERM"},
       {"history-terms", "", "each history term under its own name, as a model in ONNX takes them"}}};
}

PredictOptions prediction_wanted(const Arguments& arguments) {
  PredictOptions options{.roles = roles_wanted(arguments),
                         .extras = {.age = arguments.word("age"),
                                    .features = arguments.is_on("features"),
                                    .limits = arguments.all("limit"),
                                    .measured = arguments.word("measured"),
                                    .confidence = arguments.number(declared_option("confidence")).value_or(0),
                                    .history_terms = arguments.is_on("history-terms")},
                         .interval = arguments.number(parameters_of<LabelSettings>().front()).value_or(0),
                         .allow_unusual_inputs = arguments.is_on("allow-unusual-inputs")};
  for (const std::string& text : arguments.list("quantiles"))
    options.extras.quantiles.push_back(std::get<double>(declared_option("quantiles").parse(text)));
  return options;
}

OptionGroup threshold_options() {
  OptionGroup group{"Changes to the model"};
  for (const Parameter& parameter : parameters_of<ClassSettings>()) {
    if (parameter.name.starts_with("threshold"))
      group.options.emplace_back(option_of(parameter, "the model's")).decides = "the predicted class";
  }
  group.options.push_back({"monotone-filter", "WORD", "off lets a tool's predictions fall [the model's]"});
  return group;
}

Pipeline changed_as_wanted(Pipeline model, const Arguments& arguments) {
  for (const char* name : {"threshold", "thresholds"}) {
    if (const auto text = arguments.text(name)) set_threshold(model, name, *text);
  }
  if (const auto text = arguments.text("monotone-filter")) set_monotone_filter(model, *text);
  return model;
}

std::vector<OptionGroup> predict_options() {
  OptionGroup roles = role_options();
  roles.options.push_back(unusual_inputs_option());
  return {roles, input_options(), threshold_options(), extra_options()};
}

std::vector<OptionGroup> evaluate_options() {
  OptionGroup roles = role_options();
  roles.options.insert(roles.options.end(),
                       {remaining_option(),
                        unusual_inputs_option(),
                        measured_option(),
                        measure_every_option(),
                        {"label", "COLUMN",
                         "for a detector: the column or comparison that marks faulty rows [one named "
                         "anomaly, label or fault, or the one that the formula takes away]"}});
  return {roles, input_options(), threshold_options(), display_options()};
}

EvaluateOptions evaluate_wanted(const Arguments& arguments) {
  return {.roles = roles_wanted(arguments),
          .allow_unusual_inputs = arguments.is_on("allow-unusual-inputs"),
          .phm08 = arguments.is_on("json"),
          .label = arguments.word("label"),
          .report = arguments.text("report").has_value(),
          .measured = arguments.word("measured"),
          .measure_every = measure_every_wanted(arguments),
          .display_names = display_names_wanted(arguments)};
}

std::vector<OptionGroup> explain_options() {
  OptionGroup roles = role_options();
  roles.options.push_back(unusual_inputs_option());
  return {roles,
          input_options(),
          {"Explanation",
           {{"output", "COLUMN",
             "for classes or a forecast: the column of predict to explain, such as "
             "probability_worn [the first, or each row's likeliest of several classes]"},
            option_of(declared_option("samples"))}}};
}

ExplainOptions explain_wanted(const Arguments& arguments, PredictOptions scoring) {
  return {std::move(scoring), arguments.word("output"),
          std::get<std::int64_t>(arguments.value(declared_option("samples")))};
}

}  // namespace wearcast::frontend
