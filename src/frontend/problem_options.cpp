#include "wearcast/frontend/problem_options.hpp"

#include "wearcast/frontend/display_options.hpp"
#include "wearcast/frontend/input_options.hpp"

namespace wearcast::frontend {

OptionGroup problem_options() {
  return {
      "Columns",
      {{"formula", "F",
        "what to predict and from which columns: LABEL ~ FEATURES, as in R. A dot stands for all columns "
        "except the label and those named in the options below"},
       {"group", "A[,B]",
        "the columns that identify a tool, or none if all rows are one series [machine,tool, where present]",
        true},
       {"order", "COLUMN",
        "the column with each row's time or cut number. To use it as a feature too, write + COLUMN in the "
        "formula"},
       {"event", "COLUMN",
        "a column that is 1 if the tool failed, and 0 if it was removed while still working (censored)"},
       {"entry-age", "COLUMN", "for aft: the tool's age when its observation began, if it was not new then"},
       {"failed-after", "COLUMN",
        "for aft: the tool's age at the last inspection that it passed. The label is its age at the "
        "inspection that found it failed"},
       remaining_option(),
       {"resample", "STEP",
        "compute history terms at regular steps of --order, each with the latest values, instead of at every "
        "row"},
       {"conditions", "A[,B]",
        "the columns that set the operating point, such as speed or material. Signals are adjusted for them "
        "before history terms are computed",
        true},
       {"weight", "COLUMN", "a column with each row's weight, in training and in scores"},
       {"label-bounds", "LOW,HIGH",
        "the range that predictions are clipped to, or none. One side may be left empty [0 as the lower "
        "bound if no label is negative, and the label's cap as the upper]"},
       {"task", "WORD",
        "regression, classification, forecast or anomaly [classification if the label is text, a category, a "
        "comparison or only 0 and 1, or if a model or parameter calls for it]"},
       {"horizon", "STEPS",
        "how many rows ahead to forecast the signals on the formula's left side, as in a + b ~ . [1]"},
       {"positive", "CLASS",
        "which of two classes is to be detected [the larger number, yes, or the rarer class]"}}};
}

ProblemOptions problem_wanted(const Arguments& arguments) {
  // The first word is "auto".
  const int task = arguments.choice<int>(declared_option("task")).value_or(0);
  return {.formula = arguments.word("formula"),
          .group = arguments.list("group"),
          .order = arguments.word("order"),
          .event = arguments.word("event"),
          .weight = arguments.word("weight"),
          .fold_column = arguments.word("fold-column"),
          .resample = arguments.number(declared_option("resample")),
          .task = task > 0 ? std::optional(static_cast<Task>(task - 1)) : std::nullopt,
          .positive = arguments.word("positive"),
          .conditions = arguments.list("conditions"),
          .horizon = arguments.text("horizon")
                         ? std::optional(std::get<std::int64_t>(arguments.value(declared_option("horizon"))))
                         : std::nullopt,
          .entry_age = arguments.word("entry-age"),
          .failed_after = arguments.word("failed-after"),
          .display_names = display_names_wanted(arguments)};
}

std::optional<LabelBounds> bounds_wanted(const Arguments& arguments) {
  const std::string text = lower_case(arguments.text("label-bounds").value_or("auto"));
  if (text == "auto") return std::nullopt;
  LabelBounds bounds;
  if (text == "none") return bounds;
  const Parameter number{.name = "label-bounds", .default_value = 0.0, .minimum = bounds.least};
  const std::size_t comma = text.find(',');
  if (comma != std::string::npos) {
    if (comma > 0) bounds.least = std::get<double>(number.parse(text.substr(0, comma)));
    if (comma + 1 < text.size()) bounds.most = std::get<double>(number.parse(text.substr(comma + 1)));
  }
  if (comma == std::string::npos || bounds.least >= bounds.most)
    throw input_error(
        "[[label-bounds]] takes auto, none, or the lower and the upper bound as in 0,125, not \"{}\".", text);
  return bounds;
}

}  // namespace wearcast::frontend
