#include "console.hpp"
#include "options/input.hpp"
#include "options/job.hpp"
#include "options/model.hpp"
#include "output/model_summary.hpp"
#include "output/recipe.hpp"
#include "output/run_folder.hpp"
#include "training.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/pipeline/model_file.hpp"
#include "wearcast/report/model_reports.hpp"
#include "wearcast/selection/final_fit.hpp"
#include "wearcast/selection/results.hpp"

namespace wearcast::cli {
namespace {

Pipeline fit_showing_progress(const Communicator& world, const Dataset& data, const Candidate& candidate,
                              Checkpoint& checkpoint) {
  Progress progress(world, "Training");
  const bool has_rounds = candidate.traits().rounds > 0;
  std::int64_t resumed = -1;
  const Observer show = [&](std::int64_t done, std::int64_t limit) {
    if (resumed < 0) resumed = done;
    // An optimiser usually stops long before its limit, so only trees tell the time left.
    if (has_rounds && done > resumed)
      progress.update(static_cast<double>(done - resumed) / static_cast<double>(limit - resumed));
    return true;
  };
  Pipeline pipeline;
  checkpoint.run(world, "all rows", show,
                 [&](const FitOptions& options) { pipeline = fit_final(world, data, candidate, options); });
  return pipeline;
}

void train(const Communicator& world, const Arguments& arguments) {
  const std::string name = arguments.required("model");
  if (arguments.list("model").size() > 1)
    throw input_error("train fits one model. Choose one with --model, or compare several with tune.");
  const Family* const family = &family_named(name);
  const FixedParameters fixed = fixed_parameters(world, arguments, {&family, 1});
  check_used({&family, 1}, fixed);
  const Candidate asked = make_candidate(*family, fixed);
  const TaskChoice choice = choose_task(arguments, {&family, 1}, fixed, {});
  const auto saving = checkpoint_options(world, arguments);
  RunFolder folder(world, arguments);

  const TrainingData training(world, arguments, choice, ExtraColumns::groups);
  const Dataset data = training.dataset();
  const Candidate candidate = settle_grid({asked}, data.problem, insisted_on(arguments, fixed, {})).front();
  folder.protect(data.table);
  training.announce(world, {&candidate, 1});
  if (!plan_run(world, arguments, {data, {&candidate, 1}})) return;
  // Other models have nothing to save, but must not take the folder of another run's work.
  const bool is_taken = world.sum(std::int64_t{saving && is_there(saving->folder) ? 1 : 0}) > 0;
  Checkpoint checkpoint = open_checkpoint(
      world, data.table, !family->rounds_parameter.empty() || is_taken ? saving : std::nullopt);
  folder.end_phase("read");
  const Pipeline pipeline = fit_showing_progress(world, data, candidate, checkpoint);
  tell_each(world, pipeline.warnings);
  tell_each(world, input_warnings(world, pipeline, data.table, data.labels.present));
  folder.end_phase("fit");
  const TrainingFit fit = assess_training(world, data, training.row_names(), pipeline);
  const Metrics& error = fit.metrics;
  folder.end_phase("score");

  const bool censored = data.labels.counts.censored > 0;
  Json results{{"format_version", kResultsFormatVersion}};
  results.update(describe(pipeline));
  results.update({{"rows", json_of(data.labels.counts)},
                  {"scored_rows", scored_rows(data.labels.counts)},
                  {"training", json_of(error, data.problem)},
                  {"warnings", training.warnings()}});
  Report report = draw_report(world, arguments, [&] {
    return training_report(
        pipeline, fit,
        {data.problem, data.labels.counts, training.warnings(), recipe_of(arguments, data.table)});
  });
  folder.end_phase("report");
  RunFiles files{.results = to_text(results), .report = std::move(report)};
  discard_if_refused(checkpoint, [&] {
    world.together([&] {
      if (world.is_root()) files.model = model_text(pipeline);
    });
  });
  folder.save(files);
  checkpoint.remove();
  print(world, model_summary(pipeline, results, 20) +
                   fmt::format("\n{} on {}{}. For the error on unseen tools, use tune or evaluate.\n",
                               error.by_class.empty()
                                   ? "RMSE " + figure(error["rmse"])
                                   : fmt::format("Accuracy {} and log loss {}", figure(error["accuracy"]),
                                                 figure(error["log_loss"])),
                               counted(error.rows, "training row"), censored ? ", failed tools only" : ""));
}

}  // namespace

Command train_command() {
  OptionGroup columns = problem_options();
  columns.options.push_back({"fold-column", "COLUMN", "the column of tune's folds, which is no feature"});
  return {
      .name = "train",
      .summary = "Fit one model on all rows",
      .usage = "DATA... --formula F --model M --out DIR [OPTIONS]",
      .takes_data = true,
      .groups = {columns,
                 input_options(),
                 {"Model", {{"model", "M", family_summaries(), true}}},
                 parameter_options(),
                 RunFolder::options(),
                 job_options()},
      .examples = {"wearcast train fleet --formula 'usurage ~ voltage + current' --model linear --out wear",
                   "wearcast train fleet --config jobs/fleet.ini --model gbt --num-trees 200 --out life",
                   "wearcast train cuts.csv --formula 'wear ~ force * speed' --model glm --family gamma "
                   "--link log --out glm",
                   "mpirun -n 4 wearcast train fleet --formula 'rul ~ voltage + time' --event failed --model "
                   "aft --out aft"},
      .run = train};
}

}  // namespace wearcast::cli
