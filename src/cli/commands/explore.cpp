#include "wearcast/api/explore.hpp"

#include "console.hpp"
#include "output/provenance.hpp"
#include "output/run_folder.hpp"
#include "wearcast/frontend/explore_options.hpp"
#include "wearcast/frontend/input_options.hpp"
#include "wearcast/frontend/problem_options.hpp"
#include "wearcast/frontend/suggestion.hpp"

namespace wearcast::cli {
namespace {

void run_explore(const Communicator& world, const Arguments& arguments) {
  RunFolder folder(world, arguments, RunFolder::Kind::exploration);
  Context context = console_context(world);
  context.end_phase = [&](const std::string& phase) { folder.end_phase(phase); };
  context.provenance = provenance_of(arguments);
  ExploreResult found =
      explore(data_source(arguments), problem_wanted(arguments), explore_wanted(arguments), context);
  folder.end_phase("report");
  const char* command = command_to_follow(found.exploration);
  const std::string heading = fmt::format(
      "# What wearcast explore advises. From the folder that it ran in:\n#\n#   wearcast {} --config "
      "PATH/suggested.ini\n\n",
      command);
  folder.save({.results = to_text(found.results),
               .report = std::move(found.report),
               .suggestion = heading + suggested_config(arguments, found.advice, true)});
  const std::string summary = advice_summary(found.findings, found.advice);
  const std::filesystem::path out = arguments.required("out");
  print(world, fmt::format("{}\nThe figures are in {}. To follow the advice:\n\n  wearcast {} --config {}\n",
                           summary, (out / "report.html").string(), command,
                           shell_word((out / "suggested.ini").string())));
}

}  // namespace

Command explore_command() {
  return {
      .name = "explore",
      .summary = "Describe the data in a report, and advise how to study it",
      .usage = "DATA... [--formula F] --out DIR [OPTIONS]",
      .takes_data = true,
      .groups =
          joined(explore_options(),
                 {{"Output",
                   {{"out", "DIR", "the folder for report.html, its figures, results.json and suggested.ini"},
                    {"force", "", "replace an earlier exploration"}}}}),
      .examples = {"wearcast explore fleet --out look",
                   "mpirun -n 4 wearcast explore cuts.csv --formula 'wear ~ .' --group cutter --order cut "
                   "--out look",
                   "wearcast explore series.csv --task forecast --horizon 24 --latency-budget 5 --out look"},
      .run = run_explore};
}

}  // namespace wearcast::cli
