#include <algorithm>

#include "fitting.hpp"
#include "run_memory.hpp"
#include "wearcast/pipeline/model_file.hpp"
#include "wearcast/report/model_reports.hpp"
#include "wearcast/selection/comparison.hpp"
#include "wearcast/selection/results.hpp"

namespace wearcast {
namespace {

api::ModelChoice choice_of(const ProblemOptions& problem, const TuneOptions& options) {
  api::ModelChoice choice = api::choose_models(options.models, options.parameters, problem);
  for (const auto& [parameter, values] : options.grid) {
    std::string& axis = choice.axes.emplace_back(parameter + '=');
    for (const ParameterValue& value : values)
      axis += (&value == values.data() ? "" : ",") + to_string(value);
  }
  choice.metric = options.metric;
  return choice;
}

/// Throws an input error if the grid leaves a fixed value with no use.
void check_fixed_and_grid(std::span<const Family* const> chosen, const api::ModelChoice& choice,
                          const std::set<std::string>& may_be_searched) {
  std::vector<GridAxis> axes;
  std::ranges::transform(choice.axes, std::back_inserter(axes), parse_axis);
  for (const auto& entry : choice.fixed) {
    const std::string& name = entry.first;
    const auto keeps_fixed = [&](const Family* family) {
      return family->parameter(name) != nullptr && std::ranges::none_of(axes, [&](const GridAxis& axis) {
               return axis.name == name && axis.applies_to(*family);
             });
    };
    if (name == seed_parameter().name || !is_used(chosen, name) || may_be_searched.contains(name) ||
        std::ranges::any_of(chosen, keeps_fixed))
      continue;
    throw input_error("{} has a fixed value and is also in the grid. Give only one of them.",
                      spell_option(name));
  }
}

void check_threshold_grid(const api::ModelChoice& choice) {
  const std::string metric = choice.metric.empty() ? "log_loss" : metric_named(choice.metric).name;
  if (!metric.ends_with("auc") && !metric.ends_with("log_loss")) return;
  for (const std::string& axis : choice.axes) {
    if (parse_axis(axis).name.starts_with("threshold"))
      throw input_error(
          "[[grid {}]] needs a [[metric]] that depends on it: accuracy, precision, recall or f1.", axis);
  }
}

struct Search {
  std::vector<Candidate> candidates;
  Split split;
  SplitOptions split_options;
  bool prefers_blend = false;
};

/// Whether the search is the default one, on so few tools that it is to have the blend too.
bool calls_for_blend(const api::ModelChoice& choice, const TrainingData& data, const Split& split) {
  constexpr std::int64_t kMostTools = 15;
  const Problem& problem = data.problem;
  const std::int64_t tools = std::ssize(data.labels.tools.levels);
  const auto is_parameter = [](const auto& entry) {
    return family_named(kBlend).parameter(entry.first) != nullptr;
  };
  return choice.named.empty() && choice.axes.empty() && std::ranges::all_of(choice.fixed, is_parameter) &&
         problem.task == Task::regression && !problem.has_censored_rows && problem.terms.offsets.empty() &&
         problem.terms.intercept && split.validated_units() > 0 && tools > 1 && tools <= kMostTools;
}

/// Also tells the context about the data and the split.
Search settle_search(const TrainingData& data, const TuneOptions& options, const Context& context) {
  api::check_suits(data, check_options(data.options, options), context);
  const api::ModelChoice choice = choice_of(data.options, options);
  Search search{.split_options =
                    api::split_options(options.validation, data.options.fold_column, choice.seed())};
  std::vector<const Family*> families = choice.families(data.problem.task);
  const auto settle = [&] {
    return settle_grid(expand_grid(families, choice.fixed, choice.axes), data.problem,
                       choice.effective(options.may_be_unused));
  };
  if (choice.named.empty() && data.problem.roles.has_partly_seen_lives())
    std::erase_if(families, [](const Family* family) { return !family->takes_partly_seen_lives; });
  search.candidates = settle();
  search.split = make_split(context.comm, data.dataset(), search.split_options);
  search.prefers_blend =
      calls_for_blend(choice, data, search.split) && !data.problem.roles.has_partly_seen_lives();
  if (search.prefers_blend) {
    families.push_back(&family_named(kBlend));
    search.candidates = settle();
  }
  if (options.validation.measure_every) api::check_takes_measurements(data.problem, "measure-every");
  api::log_data(context, data, search.candidates);
  api::log_split(context, search.split, data.problem);
  return search;
}

/// What decides a study's results beside the data and the candidates.
Json study_settings(const TuneOptions& options, const Search& search) {
  Json settings{"tune", options.metric, options.report, search.split_options.seed, search.split.by};
  for (const Fold& fold : search.split.folds) settings.push_back({fold.rows, fold.members});
  settings.push_back({search.split.test.rows, search.split.test.members});
  if (const auto every = options.validation.measure_every) settings.push_back(*every);
  return settings;
}

/// The warnings that every family's model has, which are about the data.
Warnings common_warnings(const Study& study) {
  const std::vector<const FamilyResult*> families = ranked_families(study);
  Warnings common = families.size() > 1 ? families.front()->warnings : Warnings();
  for (const FamilyResult* family : families)
    std::erase_if(common,
                  [&](const Warning& warning) { return std::ranges::count(family->warnings, warning) == 0; });
  return common;
}

/// Passes on a family's first failure, and its winner's warnings that are not `common`.
void warn_of_family(const Context& context, const FamilyResult& family, const Warnings& common) {
  const auto say = [&](WarningKind kind, const std::string& text) {
    api::warn(context, kind, family.family->name + ": " + text);
  };
  const auto has_failed = [](const CandidateResult& result) { return !result.failure.empty(); };
  if (const auto failed = std::ranges::find_if(family.candidates, has_failed);
      failed != family.candidates.end()) {
    say(WarningKind::failed_candidate,
        fmt::format("{} of {} failed. {}", std::ranges::count_if(family.candidates, has_failed),
                    counted(std::ssize(family.candidates), "candidate"), failed->failure));
  }
  if (!family.winner) return;
  const CandidateResult& winner = family.best();
  for (const Warning& warning : family.warnings) {
    if (std::ranges::count(common, warning) == 0) say(warning.kind, warning.text);
  }
  // Most warnings recur in every fold with other counts, and have just been given for all rows.
  const auto news = std::ranges::find_if(winner.warnings, [&](const Warning& warning) {
    return std::ranges::none_of(family.warnings, [&](const Warning& given) {
      return warning.text.ends_with(given.text) ||
             (warning.kind == given.kind && warning.subject == given.subject);
    });
  });
  if (news != winner.warnings.end()) say(news->kind, news->text);
  if (winner.unseen_categories > 0) {
    say(WarningKind::unusable_values,
        counted(winner.unseen_categories, "held-out cell") +
            " had a category unseen or too rare in training, scored as missing.");
  }
}

void warn_of_unscored_steps(const Context& context, const ForecastErrors& errors) {
  if (errors.by_output.empty()) return;
  std::size_t scored = errors.horizon();
  while (scored > 0 && errors.of_step(scored - 1).weight == 0) --scored;
  if (scored == errors.horizon()) return;
  api::warn(
      context, WarningKind::validation,
      message("Warning: the folds are too short to score any step after step {}. Use fewer [[folds]], or "
              "lower [[horizon]].",
              scored));
}

}  // namespace

Pipeline TuneResult::model(const std::string& family) const {
  const Family* wanted =
      family.empty() ? study.best.family : &family_named(family, study.best.family->only_task);
  const auto found = std::ranges::find(study.families, wanted, &FamilyResult::family);
  std::string text = found != study.families.end() && found->winner ? found->model : "";
  comm.broadcast(text);
  if (text.empty()) throw input_error("The study has no {} model.", wanted->name);
  return parse_model(text, "The study's model");
}

DataNeeds check_options(const ProblemOptions& problem, const TuneOptions& options) {
  if (problem.known_task() == Task::anomaly)
    throw input_error(
        "Detectors cannot be ranked on healthy data alone. Fit each with train, and compare them with "
        "evaluate on data with faults.");
  const api::ModelChoice choice = choice_of(problem, options);
  const std::vector<const Family*> possible = choice.families(std::nullopt);
  check_fixed_and_grid(possible, choice, options.may_be_searched);
  DataNeeds needs =
      api::needs_of(problem, choice, expand_grid(possible, choice.fixed, choice.axes), options.report);
  api::split_options(options.validation, problem.fold_column, choice.seed());
  api::check_value("memory-budget", options.memory_budget);
  check_threshold_grid(choice);
  needs.folds = true;
  needs.order = needs.order || options.save_predictions || options.validation.split_by == SplitBy::time;
  needs.files_are_tools = options.validation.split_by.value_or(SplitBy::file) == SplitBy::file;
  return needs;
}

RunPlan plan_tune(const TrainingData& data, const TuneOptions& options, const Context& context) {
  const Search search = settle_search(data, options, context);
  const api::FitRows fit_rows(context.comm, data, search.candidates);
  return api::plan_run(context, {fit_rows, search.candidates, &search.split, 1e6 * options.memory_budget});
}

TuneResult tune(const TrainingData& data, const TuneOptions& options, const Context& context) {
  const Communicator& comm = context.comm;
  Search search = settle_search(data, options, context);
  const api::FitRows fit_rows(comm, data, search.candidates);
  const Dataset& rows = fit_rows.dataset();
  const Split& split = search.split = fit_rows.narrow(std::move(search.split));
  StudyOptions study_options{.bytes_per_rank = 1e6 * options.memory_budget,
                             .progress = [&](double done) { api::show_progress(context, done); },
                             .metric = options.metric.empty() ? nullptr : &metric_named(options.metric),
                             .report = options.report ? fit_rows.report_columns() : nullptr,
                             .prefers_blend = search.prefers_blend,
                             .measure_every = options.validation.measure_every.value_or(0),
                             .split = search.split_options,
                             .repeats = options.validation.repeats,
                             .nested = options.validation.nested,
                             .learning_curve = options.validation.learning_curve};
  study_options.memory_limit =
      api::require_memory(context, {fit_rows, search.candidates, &split, study_options.bytes_per_rank});
  TuneResult result{.comm = comm};
  result.checkpoint =
      api::open_checkpoint(context, fit_rows, search.candidates, study_settings(options, search));
  study_options.checkpoint = result.checkpoint.get();
  api::inform(context, fmt::format("Trying {} on {}.", counted(std::ssize(search.candidates), "candidate"),
                                   counted(comm.size(), "rank")));
  api::end_phase(context, "read");

  Study& study = result.study;
  discard_if_refused(*result.checkpoint,
                     [&] { study = run_study(comm, rows, split, search.candidates, study_options); });
  api::show_progress(context, 1);
  api::end_phase(context, "study");

  if (options.save_predictions) {
    result.predictions = api::held_out_table(comm, fit_rows, split, study, *result.checkpoint);
    api::end_phase(context, "predict");
  }
  std::vector<InputEffect> effects;
  if (options.report && study.best.has_windows() && data.problem.task != Task::forecast)
    effects = input_effects(comm, result.model(), rows.table, rows.labels.present);
  if (!comm.is_root()) return result;

  const Warnings common = common_warnings(study);
  api::warn(context, common);
  for (const FamilyResult& family : study.families) warn_of_family(context, family, common);
  if (!study.nested.failure.empty())
    api::warn(context, WarningKind::failed_candidate, "No nested score. " + study.nested.failure);
  warn_of_unscored_steps(context, study.baseline.cv.forecasts);
  if (split.test.rows > 0 && !study.baseline_test && data.problem.task != Task::forecast)
    api::warn(context, WarningKind::validation,
              "Every row of the test set is censored, so there are no test scores.");
  result.results = study_results(study, data.dataset(), split);
  result.results["warnings"] = data.feature_warnings;
  if (options.report) {
    const RunFacts facts{data.problem,
                         data.labels.counts,
                         data.feature_warnings,
                         api::provenance_of(context, data.table, std::to_string(search.split_options.seed)),
                         data.display_names,
                         std::move(effects)};
    result.report = api::draw_report(context, [&] { return study_report(study, split, facts); });
  }
  return result;
}

TuneResult tune(DataSource source, const ProblemOptions& problem, const TuneOptions& options,
                const Context& context) {
  return tune(load_dataset(std::move(source), problem, context, check_options(problem, options)), options,
              context);
}

}  // namespace wearcast
