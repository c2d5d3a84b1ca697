#include <algorithm>

#include "console.hpp"
#include "held_out_table.hpp"
#include "options/input.hpp"
#include "options/job.hpp"
#include "options/model.hpp"
#include "output/recipe.hpp"
#include "output/run_folder.hpp"
#include "output/score_summary.hpp"
#include "training.hpp"
#include "validation.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/report/model_reports.hpp"
#include "wearcast/selection/comparison.hpp"
#include "wearcast/selection/results.hpp"

namespace wearcast::cli {
namespace {

const Parameter& memory_budget() {
  static const Parameter parameter{.name = "memory-budget",
                                   .default_value = StudyOptions().bytes_per_rank / 1e6,
                                   .help =
                                       "megabytes a rank may use for its group's copy of the data. Smaller "
                                       "groups of ranks send fewer messages",
                                   .excludes_minimum = true};
  return parameter;
}

std::vector<const Family*> named_families(const Arguments& arguments) {
  std::vector<const Family*> chosen;
  for (const std::string& name : arguments.list("model")) {
    const Family* family = &family_named(name);
    if (std::ranges::find(chosen, family) == chosen.end()) chosen.push_back(family);
  }
  return chosen;
}

/// Those for the task, or for either if it is not yet known.
std::vector<const Family*> usual_families(std::optional<Task> task) {
  std::vector<const Family*> usual;
  for (const Family& family : families()) {
    if (family.is_default && (!task || family.only_task.value_or(*task) == *task)) usual.push_back(&family);
  }
  return usual;
}

/// Those that the command line does not override. Throws an input error if they leave a fixed value with no
/// use.
std::vector<std::string> grid_axes(const Communicator& world, const Arguments& arguments,
                                   std::span<const Family* const> chosen, const FixedParameters& fixed) {
  std::vector<std::string> kept;
  std::set<std::pair<const Family*, std::string>> searched;
  for (const std::string& text : arguments.all("grid")) {
    const GridAxis axis = parse_axis(text);
    const auto applies = [&](const Family* family) { return axis.applies_to(*family); };
    if (overrides(arguments, axis.name, "grid") ||
        (overrides(arguments, "model", "grid") && std::ranges::none_of(chosen, applies))) {
      tell(world, fmt::format("The command line overrides the configuration's grid {}.", text));
      continue;
    }
    kept.push_back(text);
    for (const Family* family : chosen) {
      if (applies(family)) searched.emplace(family, axis.name);
    }
  }
  for (const auto& entry : fixed) {
    const std::string& name = entry.first;
    const auto keeps_fixed = [&](const Family* family) {
      return family->parameter(name) != nullptr && !searched.contains({family, name});
    };
    if (name == seed_parameter().name || !is_used(chosen, name) || overrides(arguments, "grid", name) ||
        std::ranges::any_of(chosen, keeps_fixed))
      continue;
    throw input_error("--{} is fixed, and in the grid too. Give one of them.", name);
  }
  return kept;
}

/// The notes that every family's model has, which are about the data.
Warnings common_notes(const Study& study) {
  const std::vector<const FamilyResult*> families = ranked_families(study);
  Warnings notes = families.size() > 1 ? families.front()->warnings : Warnings();
  for (const FamilyResult* family : families)
    std::erase_if(notes,
                  [&](const Warning& note) { return std::ranges::count(family->warnings, note) == 0; });
  return notes;
}

/// Of a family's failures and its winner's notes, what the user should not have to look up.
void tell_troubles(const Communicator& world, const FamilyResult& family,
                   std::span<const Warning> told_once) {
  const auto say = [&](const std::string& message) { tell(world, family.family->name + ": " + message); };
  const auto has_failed = [](const CandidateResult& result) { return !result.failure.empty(); };
  if (const auto failed = std::ranges::find_if(family.candidates, has_failed);
      failed != family.candidates.end()) {
    say(fmt::format("{} of {} failed. {}", std::ranges::count_if(family.candidates, has_failed),
                    counted(std::ssize(family.candidates), "candidate"), failed->failure));
  }
  if (!family.winner) return;
  const CandidateResult& winner = family.candidates[*family.winner];
  for (const Warning& note : family.warnings) {
    if (std::ranges::count(told_once, note) == 0) say(note.text);
  }
  // Most notes recur in every fold with other counts, and have just been told for all rows.
  const auto is_news = [&](const Warning& note) {
    return std::ranges::count(family.warnings, note.kind, &Warning::kind) == 0;
  };
  if (const auto news = std::ranges::find_if(winner.warnings, is_news); news != winner.warnings.end())
    say(news->text);
  if (winner.unseen_categories > 0) {
    say(counted(winner.unseen_categories, "held-out cell") +
        " had a category unseen or too rare in training, scored as missing.");
  }
}

void tune(const Communicator& world, const Arguments& arguments) {
  const std::vector<const Family*> named = named_families(arguments);
  const std::vector<const Family*> possible = named.empty() ? usual_families(std::nullopt) : named;
  const FixedParameters fixed = fixed_parameters(world, arguments, possible);
  const std::vector<std::string> axes = grid_axes(world, arguments, possible, fixed);
  // The task may have to wait for the rows, but a mistake in the grid should not.
  expand_grid(possible, fixed, axes);
  const TaskChoice choice = choose_task(arguments, named, fixed, axes);
  const SplitOptions validation = split_options(arguments);
  StudyOptions options{.bytes_per_rank = 1e6 * std::get<double>(arguments.value(memory_budget()))};
  if (const auto metric = arguments.text("metric")) options.metric = &metric_named(*metric);
  for (const std::string& axis : axes) {
    const bool by_class = options.metric != nullptr && !options.metric->name.ends_with("auc") &&
                          !options.metric->name.ends_with("log_loss");
    if (parse_axis(axis).name.starts_with("threshold") && !by_class)
      throw input_error("--grid {} needs a --metric that depends on it: accuracy, precision, recall or f1.",
                        axis);
  }
  const auto saving = checkpoint_options(world, arguments);
  RunFolder folder(world, arguments);

  const TrainingData training(world, arguments, choice, ExtraColumns::validation);
  const Dataset data = training.dataset();
  const std::vector<const Family*> chosen = named.empty() ? usual_families(data.problem.task) : named;
  const std::vector<Candidate> candidates =
      settle_grid(expand_grid(chosen, fixed, axes), data.problem, insisted_on(arguments, fixed, axes));
  folder.protect(data.table);
  const Split split = make_split(world, data, validation);
  training.announce(world, candidates);
  announce_split(world, split, data.problem.roles);
  const auto limit =
      plan_run(world, arguments, {data, candidates, split.folds.size(), options.bytes_per_rank});
  if (!limit) return;
  Checkpoint checkpoint = open_checkpoint(world, data.table, saving);
  options.memory_limit = limit->bytes_per_rank;
  options.checkpoint = &checkpoint;
  options.report = training.row_names();
  tell(world, fmt::format("Trying {} on {}.", counted(std::ssize(candidates), "candidate"),
                          counted(world.size(), "rank")));
  folder.end_phase("read");

  Study study;
  discard_if_refused(checkpoint, [&] {
    Progress progress(world, "Tuning");
    options.progress = [&](double done) { progress.update(done); };
    study = run_study(world, data, split, candidates, options);
  });
  folder.end_phase("study");

  RunFiles files{.details = {{"rank_groups", study.rank_groups}}};
  if (arguments.is_on("save-predictions")) {
    files.predictions = held_out_table(world, data, split, study, checkpoint);
    folder.end_phase("predict");
  }
  std::string table;
  if (world.is_root()) {
    const Warnings common = common_notes(study);
    tell_each(world, common);
    for (const FamilyResult& family : study.families) {
      tell_troubles(world, family, common);
      if (family.winner) files.family_models[family.family->name] = family.model;
    }
    if (split.test.rows > 0 && !study.baseline_test)
      tell(world, "Every row of the test set is censored, so there are no test scores.");
    files.model = files.family_models.at(study.best.family->name);
    Json results = study_results(study, data, split);
    results["warnings"] = training.warnings();
    files.results = to_text(results);
    table = comparison(study, data.problem, data.labels.counts.censored > 0);
  }
  files.report = draw_report(world, arguments, [&] {
    return study_report(
        study, split,
        {data.problem, data.labels.counts, training.warnings(), recipe_of(arguments, data.table)});
  });
  folder.end_phase("report");
  folder.save(files);
  checkpoint.remove();
  print(world, table);
}

OptionGroup search_options() {
  std::string grids;
  for (const Family& family : families()) {
    for (const std::string& axis : family.default_grid)
      grids += (grids.empty() ? "" : " ") + family.name + '.' + axis;
  }
  std::vector<std::string> metrics;
  for (const Metric& metric : all_metrics()) metrics.push_back(metric.name);
  return {
      "Search",
      {{"model", "M", family_summaries() + ". Repeat it for several [all that suit the task, but glm]", true},
       {"metric", "WORD",
        "what to rank by: " + list_names(metrics, metrics.size()) +
            " [rmse, or for classes log_loss; with censored rows censored_mae or weighted_log_loss]"},
       {"grid", "[M.]NAME=V1,V2",
        "values to try for a parameter, of model M or of all that have it. Repeat it to cross several. A "
        "model that no --grid applies to has its own [" +
            grids + "]",
        true},
       option_of(memory_budget())}};
}

}  // namespace

Command tune_command() {
  OptionGroup output = RunFolder::options();
  output.options.push_back({"save-predictions", "",
                            "also write predictions.csv, with each row's fold, label and event, and the "
                            "out-of-fold prediction of each family's winner"});
  return {
      .name = "tune",
      .summary = "Compare models and their parameters on held-out tools, and refit the best on all rows",
      .usage = "DATA... --formula F --out DIR [OPTIONS]",
      .takes_data = true,
      .groups = {problem_options(), input_options(), search_options(), validation_options(),
                 parameter_options(), output, job_options()},
      .examples =
          {"mpirun -n 4 wearcast tune fleet --config jobs/fleet.ini --out study",
           "wearcast tune cuts.csv --formula 'pmax(flute_1, flute_2) ~ . - cut' --group cutter --out study",
           "wearcast tune cuts.csv --formula 'wear ~ .' --model gbt --grid max-depth=3,6 --grid "
           "num-trees=50,200 --out gbt",
           "wearcast tune cuts.csv --formula 'wear > 0.3 ~ .' --group cutter --metric pr_auc --out worn"},
      .run = tune};
}

}  // namespace wearcast::cli
