#include "wearcast/api/tune.hpp"
#include "commands/fit_run.hpp"
#include "console.hpp"
#include "job_options.hpp"
#include "wearcast/frontend/fit_options.hpp"
#include "wearcast/frontend/problem_options.hpp"
#include "wearcast/frontend/score_summary.hpp"

namespace wearcast::cli {
namespace {

void run_tune(const Communicator& world, const Arguments& arguments) {
  if (is_one_detector(arguments)) return train_command().run(world, arguments);
  const TuneOptions options = tune_wanted(console_context(world), arguments);
  FitRun run(world, arguments, check_options(problem_wanted(arguments), options), "Tuning");
  const TrainingData& data = run.data();
  if (arguments.is_on("dry-run")) return run.print_plan(plan_tune(data, options, run.context()));

  TuneResult result = tune(data, options, run.context());
  const Study& study = result.study;
  RunFiles files{.predictions = std::move(result.predictions),
                 .details = {{"rank_groups", study.rank_groups}}};
  std::string table;
  if (world.is_root()) {
    for (const FamilyResult& family : study.families) {
      if (family.winner) files.family_models[family.family->name] = family.model;
    }
    files.model = files.family_models.at(study.best.family->name);
    table = comparison(study, data.problem, data.labels.counts.censored > 0);
  }
  run.save(result, std::move(files));
  print(world, table);
  if (!arguments.is_on("no-report"))
    tell(world, fmt::format("For the figures, open {}.",
                            (std::filesystem::path(arguments.required("out")) / "report.html").string()));
}

}  // namespace

Command tune_command() {
  OptionGroup output = RunFolder::options();
  output.options.push_back(save_predictions_option());
  return {
      .name = "tune",
      .summary = "Compare models and their parameters on held-out tools, and refit the best on all rows",
      .usage = "DATA... --formula F --out DIR [OPTIONS]",
      .takes_data = true,
      .groups = joined(tune_options(), {output, job_options()}),
      .examples =
          {"mpirun -n 4 wearcast tune fleet --config jobs/fleet.ini --out study",
           "wearcast tune cuts.csv --formula 'pmax(flute_1, flute_2) ~ . - cut' --group cutter --out study",
           "wearcast tune cuts.csv --formula 'wear ~ .' --model gbt --grid max-depth=3,6 --grid "
           "num-trees=50,200 --out gbt",
           "wearcast tune cuts.csv --formula 'wear > 0.3 ~ .' --group cutter --metric pr_auc --out worn"},
      .run = run_tune};
}

}  // namespace wearcast::cli
