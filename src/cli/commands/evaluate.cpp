#include "wearcast/api/evaluate.hpp"

#include "console.hpp"
#include "options/input.hpp"
#include "options/scoring.hpp"
#include "output/score_summary.hpp"
#include "wearcast/core/format.hpp"
#include "wearcast/dataset/forecast.hpp"
#include "wearcast/io/files.hpp"

namespace wearcast::cli {
namespace {

std::string alarms_text(const Metrics& metrics, const Problem& problem) {
  constexpr std::size_t kMostListed = 20;
  const Alarms& alarms = metrics.alarms;
  std::string text =
      fmt::format("Alarms on {}, in {}:\n\n{}", counted(metrics.rows, "row"),
                  counted(std::ssize(alarms.episodes), "episode"), metrics_summary(metrics, problem));
  const std::vector<Episode>& listed = alarms.has_labels ? alarms.faults : alarms.episodes;
  if (listed.empty()) return text;
  TextRows rows{
      {"tool", "from", "to", "rows", "highest score", "its signal", alarms.has_labels ? "first alarm" : ""}};
  for (const Episode& own : std::span(listed).first(std::min(kMostListed, listed.size()))) {
    rows.push_back({own.tool, own.start, own.end, std::to_string(own.rows), figure(own.score), own.cause,
                    !alarms.has_labels ? ""
                    : own.is_matched   ? "after " + counted(own.delay_rows, "row")
                                       : "missed"});
  }
  if (alarms.has_labels)
    text += fmt::format("\nFound {} of {}.", std::ranges::count(listed, true, &Episode::is_matched),
                        counted(std::ssize(listed), "labelled fault"));
  if (listed.size() > kMostListed) text += fmt::format("\nThe first {} follow; --json has all.", kMostListed);
  return text + "\n\n" + text_table(rows, "lllrrll");
}

std::string evaluation_text(const Evaluation& found) {
  if (found.problem.task == Task::anomaly) return alarms_text(found.metrics, found.problem);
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
    text += section("Training errors", training.metrics,
                    is_for_later_rows(found.problem) ? ", some or all of which the model was trained on"
                                                     : " of tools that the model was trained on");
  if (found.counts.censored > 0) text += '\n' + censoring_remark(found.metrics);
  return text + (found.by_tool.empty() ? "" : '\n' + tools_summary(found.by_tool));
}

void run_evaluate(const Communicator& world, const Arguments& arguments) {
  const Pipeline model = load_for_scoring(world, arguments);
  const bool as_json = arguments.is_on("json");
  const EvaluateOptions options{.roles = roles_wanted(arguments),
                                .allow_unusual_inputs = arguments.is_on("allow-unusual-inputs"),
                                .phm08 = as_json,
                                .label = arguments.word("label"),
                                .report = arguments.text("report").has_value(),
                                .measured = arguments.word("measured"),
                                .measure_every = measure_every_wanted(arguments)};
  const std::filesystem::path page = arguments.word("report");
  if (options.report && page.extension() != ".html")
    throw input_error("--report needs a name that ends in .html.");
  const Evaluation found = evaluate(model, data_source(arguments), options, console_context(world));
  world.together([&] {
    if (!options.report || !world.is_root()) return;
    PendingFile file(page);
    file.append(found.report.page);
    file.commit();
  });
  print(world, as_json ? to_text(json_of(found)) : evaluation_text(found));
}

}  // namespace

Command evaluate_command() {
  OptionGroup roles = role_options();
  roles.options.insert(roles.options.end(),
                       {remaining_option(),
                        unusual_inputs_option(),
                        measured_option(),
                        measure_every_option(),
                        {"label", "COLUMN",
                         "for a detector: the column or comparison that marks faulty rows [one named "
                         "anomaly, label or fault, or the one that the formula takes away]"}});
  return {.name = "evaluate",
          .summary = "Measure a model's errors on labelled rows",
          .usage = "MODEL DATA... [--json]",
          .takes_model = true,
          .takes_data = true,
          .groups = {roles,
                     input_options(),
                     threshold_options(),
                     {"Output",
                      {{"json", "", "print JSON"},
                       {"report", "FILE", "for a detector: draw its alarms in this HTML page"}}}},
          .examples = {"wearcast evaluate study/model.json new_tools.csv",
                       "wearcast evaluate study other_fleet --json",
                       "wearcast evaluate study running.csv --remaining lives.txt --per-group last"},
          .run = run_evaluate};
}

}  // namespace wearcast::cli
