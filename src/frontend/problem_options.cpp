#include "wearcast/frontend/problem_options.hpp"

#include "wearcast/frontend/display_options.hpp"
#include "wearcast/frontend/input_options.hpp"

namespace wearcast::frontend {

OptionGroup problem_options() {
  return {
      "Columns",
      {{"formula", "F",
        "LABEL ~ FEATURES, as in R. A dot stands for all columns but the label's and those named below"},
       {"group", "A[,B]",
        "the columns that identify one tool's run, or none for one series [machine,tool, where present]",
        true},
       {"order", "COLUMN", "a row's time. Write + COLUMN in the formula to learn from it too"},
       {"event", "COLUMN", "1 where the failure was seen, 0 where the tool came off still working"},
       {"entry-age", "COLUMN", "for aft: the age at which a tool was first watched, if not from new"},
       {"failed-after", "COLUMN",
        "for aft: the last inspection at which a tool still worked. The label is the one at which it was "
        "found failed"},
       remaining_option(),
       {"resample", "STEP",
        "history terms see a row at each such step of --order, which holds the latest values"},
       {"conditions", "A[,B]",
        "the columns that set the operating point, such as speed or material. History terms see each "
        "signal adjusted for them",
        true},
       {"weight", "COLUMN", "how much each row counts, in training and in scores"},
       {"label-bounds", "LOW,HIGH",
        "what the label can be, or none. Predictions are kept inside, and one side may be left empty [0 "
        "if no label is negative, and any cap]"},
       {"task", "WORD",
        "regression, classification, forecast or anomaly [classification if the label is text, a category, a "
        "comparison or only 0 and 1, or if a model or parameter calls for it]"},
       {"horizon", "STEPS",
        "how far to forecast the signals on the formula's left side, as in a + b ~ . [1]"},
       {"positive", "CLASS",
        "which of two classes is to be detected [the larger number, yes, or the rarer text]"}}};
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
