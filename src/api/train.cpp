#include "fitting.hpp"
#include "run_memory.hpp"
#include "wearcast/report/model_reports.hpp"
#include "wearcast/selection/final_fit.hpp"
#include "wearcast/selection/results.hpp"

namespace wearcast {
namespace {

api::ModelChoice choice_of(const ProblemOptions& problem, const TrainOptions& options) {
  const bool takes_default = options.model.empty() && problem.known_task() == Task::anomaly;
  const std::string model = takes_default ? kDefaultDetector : options.model;
  return api::choose_models({&model, 1}, options.parameters, problem);
}

/// Also tells the context about the data.
Candidate settle_candidate(const TrainingData& data, const TrainOptions& options, const Context& context) {
  api::check_suits(data, check_options(data.options, options), context);
  const api::ModelChoice choice = choice_of(data.options, options);
  const std::vector<Candidate> settled = settle_grid({make_candidate(*choice.named[0], choice.fixed)},
                                                     data.problem, choice.effective(options.may_be_unused));
  api::log_data(context, data, settled);
  return settled.front();
}

/// A model without rounds has nothing to save, but must not take the folder of another run's work.
bool needs_checkpoint(const Candidate& candidate, const Context& context) {
  std::error_code ignored;
  const bool is_taken = context.checkpoint && exists(symlink_status(context.checkpoint->folder, ignored));
  return context.comm.sum(std::int64_t{is_taken ? 1 : 0}) > 0 || candidate.family->saves_progress;
}

Pipeline fit_with_progress(const Context& context, const Dataset& data, const Candidate& candidate,
                           Checkpoint& checkpoint, const FreeableRows* freeable) {
  const bool has_rounds = candidate.traits().rounds > 0;
  std::int64_t resumed = -1;
  const Observer show = [&](std::int64_t done, std::int64_t limit) {
    if (resumed < 0) resumed = done;
    // An optimiser usually stops long before its limit, so only rounds tell the time left.
    if (has_rounds && done > resumed)
      api::show_progress(context, static_cast<double>(done - resumed) / static_cast<double>(limit - resumed));
    return true;
  };
  Pipeline pipeline;
  checkpoint.run(context.comm, "all rows", show, [&](const FitOptions& options) {
    pipeline = fit_final(context.comm, data, candidate, options, freeable);
  });
  api::show_progress(context, 1);
  return pipeline;
}

/// If it is given, `own` is `data`, whose columns the fit may then free.
TrainResult train_on(const TrainingData& data, TrainingData* own, const TrainOptions& options,
                     const Context& context) {
  const Communicator& comm = context.comm;
  const Candidate candidate = settle_candidate(data, options, context);
  const api::FitRows fit_rows(comm, data, {&candidate, 1});
  const Dataset& rows = fit_rows.dataset();
  api::require_memory(context, {fit_rows, {&candidate, 1}});
  TrainResult result;
  result.checkpoint = needs_checkpoint(candidate, context)
                          ? api::open_checkpoint(context, fit_rows, {&candidate, 1}, "train")
                          : std::make_shared<Checkpoint>();
  api::end_phase(context, "read");

  std::optional<AssessedRows> assessed;
  Warnings of_inputs;
  const auto check_inputs = [&](const Pipeline& pipeline) {
    return input_warnings(comm, pipeline, rows.table, rows.labels.present,
                          pipeline.input_ranges.value_or(std::vector<InputRange>()));
  };
  const ReportColumns* report_columns = options.report ? fit_rows.report_columns() : nullptr;
  const auto before_freeing = [&](const Pipeline& pipeline) {
    of_inputs = check_inputs(pipeline);
    assessed.emplace(comm, rows, report_columns);
  };
  std::optional<FreeableRows> freeable;
  if (own != nullptr && !fit_rows.is_copy())
    freeable.emplace(FreeableRows{own->table, own->labels.tools, before_freeing});
  const Pipeline& model = result.model =
      fit_with_progress(context, rows, candidate, *result.checkpoint, freeable ? &*freeable : nullptr);
  // So that it reads new data as it would after being saved and loaded.
  list_model_inputs(result.model);
  api::warn(context, model.warnings);
  api::warn(context, assessed ? of_inputs : check_inputs(model));
  api::end_phase(context, "fit");

  if (!assessed) assessed.emplace(comm, rows, report_columns);
  const TrainingFit fit = assess_training(comm, rows, std::move(*assessed), model);
  result.metrics = fit.metrics;
  std::vector<InputEffect> effects;
  if (options.report && model.problem.has_windows)
    effects = input_effects(comm, model, rows.table, rows.labels.present);
  api::end_phase(context, "score");
  if (!comm.is_root()) return result;

  const RowCounts& counts = data.labels.counts;
  result.results = {{"format_version", kResultsFormatVersion}};
  result.results.update(describe(model));
  result.results.update({{"rows", json_of(counts)},
                         {"scored_rows", scored_rows(counts)},
                         {"training", json_of(fit.metrics, data.problem)},
                         {"warnings", data.feature_warnings}});
  if (options.report) {
    const Provenance provenance =
        api::provenance_of(context, data.table, std::to_string(choice_of(data.options, options).seed()));
    result.report = api::draw_report(context, [&] {
      const RunFacts run{data.problem,       counts, data.feature_warnings, provenance,
                         data.display_names, effects};
      return data.problem.task == Task::anomaly ? anomaly_report(model, fit.metrics, run, true)
                                                : training_report(model, fit, run);
    });
  }
  return result;
}

}  // namespace

DataNeeds check_options(const ProblemOptions& problem, const TrainOptions& options) {
  const api::ModelChoice choice = choice_of(problem, options);
  check_used(choice.named, choice.fixed);
  const Candidate candidate = make_candidate(*choice.named[0], choice.fixed);
  return api::needs_of(problem, choice, {&candidate, 1}, options.report);
}

RunPlan plan_train(const TrainingData& data, const TrainOptions& options, const Context& context) {
  const Candidate candidate = settle_candidate(data, options, context);
  return api::plan_run(context, {api::FitRows(context.comm, data, {&candidate, 1}), {&candidate, 1}});
}

TrainResult train(const TrainingData& data, const TrainOptions& options, const Context& context) {
  return train_on(data, nullptr, options, context);
}

TrainResult train(TrainingData&& data, const TrainOptions& options, const Context& context) {
  TrainingData own = std::move(data);
  return train_on(own, &own, options, context);
}

TrainResult train(DataSource source, const ProblemOptions& problem, const TrainOptions& options,
                  const Context& context) {
  return train(load_dataset(std::move(source), problem, context, check_options(problem, options)), options,
               context);
}

}  // namespace wearcast
