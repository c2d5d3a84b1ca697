#include "wearcast/api/evaluate.hpp"

#include "console.hpp"
#include "options/input.hpp"
#include "options/scoring.hpp"
#include "output/score_summary.hpp"
#include "wearcast/dataset/forecast.hpp"

namespace wearcast::cli {
namespace {

std::string evaluation_text(const Evaluation& found) {
  const auto section = [&](const char* kind, const Metrics& metrics, const std::string& remark) {
    return fmt::format("{} in {} on {}{}:\n\n{}", kind, errors_subject(found.problem),
                       counted(metrics.rows, "row"), remark, metrics_summary(metrics, found.problem));
  };
  const Evaluation::Subset& training = found.training;
  const Evaluation::Subset& unseen = found.unseen;
  std::string text;
  if (training.tools.empty()) text = section("Errors", found.metrics, "");
  if (!unseen.tools.empty())
    text = section("Errors", unseen.metrics, " of " + counted(std::ssize(unseen.tools), "other tool")) + '\n';
  if (!training.tools.empty())
    text +=
        section("Training errors", training.metrics,
                is_forecast_of_one_series(found.problem) ? ", some or all of which the model was trained on"
                                                         : " of tools that the model was trained on");
  if (found.counts.censored > 0) text += '\n' + censoring_remark(found.metrics);
  return text + (found.by_tool.empty() ? "" : '\n' + tools_summary(found.by_tool));
}

void run_evaluate(const Communicator& world, const Arguments& arguments) {
  const Pipeline model = load_for_scoring(world, arguments);
  const bool as_json = arguments.is_on("json");
  const EvaluateOptions options{.roles = roles_wanted(arguments),
                                .allow_unusual_inputs = arguments.is_on("allow-unusual-inputs"),
                                .phm08 = as_json};
  const Evaluation found = evaluate(model, data_source(arguments), options, console_context(world));
  print(world, as_json ? to_text(json_of(found)) : evaluation_text(found));
}

}  // namespace

Command evaluate_command() {
  OptionGroup roles = role_options();
  roles.options.insert(roles.options.end(), {remaining_option(), unusual_inputs_option()});
  return {.name = "evaluate",
          .summary = "Measure a model's errors on labelled rows",
          .usage = "MODEL DATA... [--json]",
          .takes_model = true,
          .takes_data = true,
          .groups = {roles, input_options(), threshold_options(), {"Output", {{"json", "", "print JSON"}}}},
          .examples = {"wearcast evaluate study/model.json new_tools.csv",
                       "wearcast evaluate study other_fleet --json",
                       "wearcast evaluate study running.csv --remaining lives.txt --per-group last"},
          .run = run_evaluate};
}

}  // namespace wearcast::cli
