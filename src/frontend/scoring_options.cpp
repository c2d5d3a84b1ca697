#include "wearcast/frontend/scoring_options.hpp"

#include "wearcast/dataset/classes.hpp"
#include "wearcast/frontend/display_options.hpp"
#include "wearcast/frontend/input_options.hpp"

namespace wearcast::frontend {

OptionGroup role_options() {
  return {"Columns",
          {{"group", "A[,B]",
            "the columns that identify a tool, or none if all rows are one series [the model's]", true},
           {"order", "COLUMN", "a row's time [the model's]"},
           {"event", "COLUMN",
            "a column that is 1 at a failure and otherwise 0, or none if no tool in the data has been "
            "replaced [the model's]"},
           {"resample", "STEP",
            "compute history terms at regular steps of the order column or, with none, at every row whatever "
            "the sampling rate [the model's]"}}};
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
          "score the rows even if a column that the model uses is completely empty, or all its values are "
          "far outside the training range"};
}

Option measured_option() {
  return {"measured", "COLUMN",
          "a column with an operator's measurements of the label, empty in the other rows. Each one corrects "
          "that tool's later predictions"};
}

Option measure_every_option() {
  return {"measure-every", "N",
          "simulate a measurement in every Nth labelled row of a tool, which corrects its later predictions"};
}

std::optional<std::int64_t> measure_every_wanted(const Arguments& arguments) {
  if (!arguments.text("measure-every")) return std::nullopt;
  return std::get<std::int64_t>(arguments.value(declared_option("measure-every")));
}

OptionGroup extra_options() {
  return {
      "Further columns",
      {{"interval", "LEVEL",
        "stop unless the model has a prediction interval of this level. A model's interval is always "
        "written, as lower and upper"},
       {"quantiles", "P,Q", "for aft: the ages by which these shares of such tools will have failed", true},
       {"age", "COLUMN",
        "for an aft model of total life: predict the median and mean life that is left at the age in this "
        "column"},
       {"confidence", "LEVEL",
        "for aft: confidence intervals of the fitted median life and of any quantiles"},
       measured_option(),
       {"limit", "TEST",
        "for a forecast: the number of steps until a signal crosses a limit, as in 'temperature > 80'. In "
        "stream, this raises an alert",
        true},
       {"features", "", "the value of each feature after preprocessing, named feature_TERM"},
       {"history-terms", "",
        "the value of each history term, under the name that an ONNX export gives its input"}}};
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
  group.options.push_back({"monotone-filter", "WORD",
                           "with off, a tool's predictions may fall from one row to the next [the model's]"});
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
                         "for a detector: the column or comparison that marks faulty rows [a column named "
                         "anomaly, label or fault, or the one that the formula removes]"}});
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
             "for classes or a forecast: the column of predict to explain, such as probability_worn [the "
             "first, or with more than two classes each row's most likely one]"},
            option_of(declared_option("samples"))}}};
}

ExplainOptions explain_wanted(const Arguments& arguments, PredictOptions scoring) {
  return {std::move(scoring), arguments.word("output"),
          std::get<std::int64_t>(arguments.value(declared_option("samples")))};
}

}  // namespace wearcast::frontend
