#include "options/scoring.hpp"

#include <algorithm>

#include "wearcast/core/error.hpp"

namespace wearcast::cli {

OptionGroup extra_options() {
  return {
      "Further columns",
      {{"interval", "LEVEL",
        "checks that the model has an interval of this level. Any that it has is written as lower and upper"},
       {"quantiles", "P,Q", "for AFT: the lives by which these shares of such tools have failed", true},
       {"age", "COLUMN",
        "for AFT of whole lives: predicts the median and mean life that is left at this age"},
       {"features", "", "each feature as the learner sees it, named feature_TERM"}}};
}

Extras extras_wanted(const Arguments& arguments, const Pipeline& pipeline) {
  Extras extras{.age = arguments.text("age").value_or(""), .features = arguments.is_on("features")};
  const Parameter probability{
      .name = "quantiles", .default_value = 0.0, .maximum = 0.999999, .excludes_minimum = true};
  for (const std::string& text : arguments.list("quantiles")) {
    const double value = std::get<double>(probability.parse(text));
    if (std::ranges::count(extras.quantiles, value) == 0) extras.quantiles.push_back(value);
  }
  if ((!extras.quantiles.empty() || !extras.age.empty()) && !pipeline.candidate.traits().models_lives) {
    throw input_error("--{} needs an aft model or boosting's aft loss, and this is {}.",
                      extras.age.empty() ? "quantiles" : "age", pipeline.candidate.family->name);
  }
  if (!extras.age.empty() && pipeline.problem.remaining() != nullptr && pipeline.problem.per_group != "first")
    throw input_error(
        "--age is for a model of whole lives, and this one predicts the remaining life already.");
  const double level = std::get<double>(arguments.value(parameters_of<LabelSettings>().front()));
  if (level > 0 && (!pipeline.interval || pipeline.interval->level != level)) {
    throw input_error(
        "The model has {}. An interval is calibrated on the training tools, so train or tune with --interval "
        "{}.",
        pipeline.interval ? fmt::format("an interval of level {}", pipeline.interval->level) : "no interval",
        level);
  }
  return extras;
}

Extras extras_wanted(const Arguments& arguments, const Pipeline& pipeline, const DataFiles& files) {
  Extras extras = extras_wanted(arguments, pipeline);
  if (!extras.age.empty()) extras.age = resolve_column(files.column_names(), extras.age, files.first_path());
  return extras;
}

void check_ages(const Communicator& world, const Table& table, const Extras& extras, const RowMask& rows) {
  if (extras.age.empty()) return;
  const Buffer<double>& ages = table.column(extras.age).values;
  world.together([&] {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (rows[row] == 0 || ages[row] >= 0) continue;
      throw input_error("{}, column \"{}\": the age is {}.", table.locate(row), extras.age,
                        ages[row] < 0 ? "negative" : "missing");
    }
  });
}

}  // namespace wearcast::cli
