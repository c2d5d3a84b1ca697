#include "wearcast/api/explore.hpp"

#include "console.hpp"
#include "output/next_steps.hpp"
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
  ExploreOptions options = explore_wanted(arguments);
  options.spell_advice = [&](std::span<const Advice> advice) {
    return next_steps_on_page(arguments, advice);
  };
  ExploreResult found = explore(data_source(arguments), problem_wanted(arguments), options, context);
  folder.end_phase("report");
  // Only rank 0 is sure to have the advice.
  folder.save({.results = to_text(found.results),
               .report = std::move(found.report),
               .suggestion = world.is_root() ? suggested_file(arguments, found.advice) : ""});
  print(world, world.is_root() ? advice_summary(found.findings, found.advice) + '\n' +
                                     next_steps_in_terminal(arguments, found.advice)
                               : "");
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
