#include "commands/fit_run.hpp"
#include "job_options.hpp"
#include "wearcast/dataset/forecast.hpp"
#include "wearcast/frontend/fit_options.hpp"
#include "wearcast/frontend/model_summary.hpp"
#include "wearcast/frontend/problem_options.hpp"
#include "wearcast/pipeline/model_file.hpp"

namespace wearcast::cli {
namespace {

std::string training_summary(const TrainResult& result, bool censored) {
  const Metrics& error = result.metrics;
  if (result.model.problem.task == Task::anomaly) {
    return model_summary(result.model, result.results, 20) +
           fmt::format("\n{} in {}.\n", counted(std::ssize(error.alarms.episodes), "episode") + " of alarms",
                       counted(error.rows, "healthy row"));
  }
  return model_summary(result.model, result.results, 20) +
         fmt::format("\n{} on {}{}. For the error on {}, use tune or evaluate.\n",
                     error.by_class.empty()
                         ? "RMSE " + figure(error["rmse"]) +
                               (result.model.problem.signals().size() > 1 ? " standard deviations" : "")
                         : fmt::format("Accuracy {} and log loss {}", figure(error["accuracy"]),
                                       figure(error["log_loss"])),
                     counted(error.rows, "training row"), censored ? ", failed tools only" : "",
                     name_of_new_data(result.model.problem));
}

void run_train(const Communicator& world, const Arguments& arguments) {
  const TrainOptions options = train_wanted(console_context(world), arguments);
  FitRun run(world, arguments, check_options(problem_wanted(arguments), options), "Training");
  if (arguments.is_on("dry-run")) return run.print_plan(plan_train(run.data(), options, run.context()));

  const bool has_censored_rows = run.data().labels.counts.censored > 0;
  TrainResult result = train(run.take_data(), options, run.context());
  RunFiles files;
  discard_if_refused(*result.checkpoint, [&] {
    world.together([&] {
      if (world.is_root()) files.model = model_text(result.model);
    });
  });
  run.save(result, std::move(files));
  print(world, world.is_root() ? training_summary(result, has_censored_rows) : "");
}

}  // namespace

Command train_command() {
  return {
      .name = "train",
      .summary = "Fit one model on all rows",
      .usage = "DATA... --formula F --model M --out DIR [OPTIONS]",
      .takes_data = true,
      .groups = joined(train_options(), {RunFolder::options(), job_options()}),
      .examples = {"wearcast train fleet --formula 'usurage ~ voltage + current' --model linear --out wear",
                   "wearcast train fleet --config jobs/fleet.ini --model gbt --num-trees 200 --out life",
                   "wearcast train cuts.csv --formula 'wear ~ force * speed' --model glm --family gamma "
                   "--link log --out glm",
                   "mpirun -n 4 wearcast train fleet --formula 'rul ~ voltage + time' --event failed --model "
                   "aft --out aft"},
      .run = run_train};
}

}  // namespace wearcast::cli
