#include "trial.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "fold_diagnostics.hpp"
#include "wearcast/core/bytes.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/adjusted_history.hpp"
#include "wearcast/pipeline/model_file.hpp"
#include "wearcast/selection/final_fit.hpp"

namespace wearcast {
namespace {

constexpr std::int64_t kVersion = 2;
/// That of a forecast, whose errors hold more.
constexpr std::int64_t kForecastVersion = 3;
/// That of a trial which also has rows of its worst tools.
constexpr std::int64_t kTracedVersion = 4;
/// The numbers that a saved trial starts with. The kinds of its warnings may follow.
constexpr std::size_t kCounts = 6;

/// Bad input ends the candidate rather than the study. Learners throw it on all ranks of the group together.
template <class Work>
Trial attempt(Work work) {
  try {
    return work();
  } catch (const Error& error) {
    if (error.status() != ExitStatus::bad_input) throw;
    return {.failure = error.what()};
  }
}

Trial trial_of(const Pipeline& pipeline) {
  return {.converged = pipeline.model->converged(), .warnings = pipeline.warnings};
}

std::string first_round_text(Pipeline pipeline) {
  pipeline.model = pipeline.model->first_round();
  if (!pipeline.model) return "";
  pipeline.candidate.parameters.set(pipeline.candidate.family->rounds_parameter, std::int64_t{1});
  return model_text(pipeline);
}

/// Collective. The report's sample with the history terms of `table`.
ReportSample with_history_of(const Communicator& comm, const Table& table, ReportSample sample) {
  const std::vector<std::size_t> rows = sample.rows_in(table.share);
  for (Column& column : sample.table.columns) {
    if (!column.name.starts_with('\n')) continue;
    std::ranges::copy(gather_rows(comm, table.column(column.name).values, rows), column.values.begin());
  }
  return sample;
}

/// Collective.
std::optional<Warning> unseen_conditions_warning(const FitContext& context, const RowMask& held_out) {
  const ConditionAdjustment& adjustment = context.data.problem.adjustment;
  if (!adjustment.is_fitted()) return std::nullopt;
  const RowMask scored = both(held_out, context.data.labels.present);
  const std::int64_t unseen =
      count_rows(context.comm, both(adjustment.unseen_rows(context.data.table), scored));
  if (unseen == 0) return std::nullopt;
  return Warning{WarningKind::flagged_rows,
                 fmt::format("The conditions are missing, or unlike any in training, in {} of {}. The "
                             "history terms treat the signals of those rows as missing.",
                             unseen, counted(count_rows(context.comm, scored), "held-out row"))};
}

Trial fit_and_score(const FitContext& context, std::span<const Candidate> series, double part,
                    const FitOptions& options) {
  const Table& table = context.data.table;
  const Pipeline pipeline =
      fit_pipeline(context.comm, context.data, training_rows(context.parts, part, context.forward),
                   series.back(), options, context.life_models);
  const RowMask held_out = held_out_rows(context.parts, part);
  Trial trial = trial_of(pipeline);
  for (const Unusable& found : count_unusable(context.comm, pipeline.features, table, held_out))
    trial.unseen_categories += found.rows;
  if (const auto unseen = unseen_conditions_warning(context, held_out)) trial.warnings.push_back(*unseen);

  const std::optional<Warning> out_of_range = range_warning(context.comm, pipeline, table, held_out);
  if (out_of_range) trial.warnings.push_back(*out_of_range);
  if (pipeline.problem.task == Task::forecast) {
    trial.errors.push_back(
        {.forecasts = measure_forecasts(context.comm, context.data, pipeline, held_out,
                                        context.scoring.signal_scales, kMostScoredForecasts)});
    if (!trial.errors.back().finite())
      throw input_error("Its forecasts for held-out rows overflow, or have no value.");
    return trial;
  }
  std::vector<std::size_t> limits;
  for (const Candidate& candidate : series) limits.push_back(candidate.traits().rounds);
  const FoldDiagnostics diagnostics(context, pipeline, part, limits);
  const std::int64_t measure_every = context.scoring.measure_every;
  const ToolFollower follower(context.comm, pipeline.course(measure_every), context.data.problem, table,
                              diagnostics.wanted_rows(held_out));
  const RowMask& wanted = follower.rows();
  const Buffer<double> measured =
      measure_every > 0 ? labels_as_measurements(context.data.labels) : Buffer<double>();
  const auto score = [&](Predictions predictions) {
    follower.apply(predictions[0], measured);
    trial.errors.push_back(measure_errors(context.comm, context.data, predictions,
                                          pipeline.candidate.settings<ClassSettings>(), held_out,
                                          context.scoring));
    if (!trial.errors.back().finite())
      throw input_error("Its predictions for held-out rows overflow, or have no value.{}",
                        out_of_range ? ' ' + out_of_range->text : "");
    diagnostics.record(held_out, predictions, trial.errors.back(), trial.on_sample);
  };
  if (series.size() == 1) {
    score(predict(context.comm, pipeline, context.data, wanted));
  } else {
    predict_stages(pipeline, table, &wanted, limits, score);
  }
  return trial;
}

}  // namespace

std::string Trial::to_bytes() const {
  std::string bytes;
  put<char>(bytes, failure);
  const bool has_forecasts = !errors.empty() && !errors[0].forecasts.by_output.empty();
  const bool is_traced = std::ranges::any_of(
      on_sample, [](const SamplePredictions& fit) { return !fit.worst_tool_rows.empty(); });
  const std::int64_t version = has_forecasts ? kForecastVersion : is_traced ? kTracedVersion : kVersion;
  std::vector<std::int64_t> numbers{converged ? 1 : 0,     unseen_categories,
                                    std::ssize(errors),    errors.empty() ? 0 : std::ssize(errors[0].curves),
                                    std::ssize(on_sample), version};
  for (const Warning& warning : warnings) numbers.push_back(static_cast<std::int64_t>(warning.kind));
  put<std::int64_t>(bytes, numbers);
  for (const Errors& stage : errors) {
    put<Errors::Sums>(bytes, {&stage.sums, 1});
    put<Errors::SeenErrors>(bytes, {&stage.seen, 1});
    if (has_forecasts) stage.forecasts.append_to(bytes);
    put<double>(bytes, stage.confusion);
    put<LifePoint>(bytes, stage.lives);
    for (const auto& curve : stage.curves) put<CurvePoint>(bytes, curve);
  }
  put<char>(bytes, model);
  put<char>(bytes, first_round);
  for (const SamplePredictions& fit : on_sample) {
    fit.append_to(bytes);
    if (is_traced) put<TracedRow>(bytes, fit.worst_tool_rows);
  }
  for (const Warning& warning : warnings) {
    put<char>(bytes, warning.text);
    put<char>(bytes, warning.subject);
  }
  return bytes;
}

Trial Trial::from_bytes(std::string_view bytes) {
  Trial trial{.failure = take<std::string>(bytes)};
  const auto numbers = take<std::vector<std::int64_t>>(bytes);
  trial.is_of_version_1 = numbers.size() < kCounts;
  trial.converged = numbers.at(0) != 0;
  trial.unseen_categories = numbers.at(1);
  trial.errors.resize(static_cast<std::size_t>(numbers.at(2)));
  for (Errors& stage : trial.errors) {
    stage.sums = take<std::vector<Errors::Sums>>(bytes).at(0);
    if (!trial.is_of_version_1) {
      stage.seen = take<std::vector<Errors::SeenErrors>>(bytes).at(0);
      if (numbers.at(5) == kForecastVersion) stage.forecasts = ForecastErrors::take_from(bytes);
    }
    stage.confusion = take<std::vector<double>>(bytes);
    stage.lives = take<std::vector<LifePoint>>(bytes);
    stage.curves.resize(static_cast<std::size_t>(numbers.at(3)));
    for (auto& curve : stage.curves) curve = take<std::vector<CurvePoint>>(bytes);
  }
  trial.model = take<std::string>(bytes);
  trial.first_round = take<std::string>(bytes);
  while (std::ssize(trial.on_sample) < numbers.at(4)) {
    SamplePredictions& fit = trial.on_sample.emplace_back(SamplePredictions::take_from(bytes));
    if (!trial.is_of_version_1 && numbers.at(5) == kTracedVersion)
      fit.worst_tool_rows = take<std::vector<TracedRow>>(bytes);
  }
  for (std::size_t i = kCounts; !bytes.empty(); ++i) {
    Warning& warning = trial.warnings.emplace_back(Warning{.text = take<std::string>(bytes)});
    if (trial.is_of_version_1) continue;
    warning.kind = static_cast<WarningKind>(numbers.at(i));
    warning.subject = take<std::string>(bytes);
  }
  return trial;
}

Trial validate(const FitContext& context, std::span<const Candidate> series, double part,
               const FitOptions& options) {
  return attempt([&] {
    if (context.adjustments.empty()) return fit_and_score(context, series, part, options);
    const AdjustedDataset fold(context.comm, context.data, context.adjustments.at(part));
    std::optional<ReportSample> sample;
    if (context.sample != nullptr)
      sample = with_history_of(context.comm, fold.dataset().table, *context.sample);
    return fit_and_score({context.comm, fold.dataset(), context.parts, context.scoring, context.forward,
                          sample ? &*sample : nullptr, context.metric, context.life_models},
                         series, part, options);
  });
}

Trial refit(const FitContext& context, const Candidate& candidate, const FitOptions& options) {
  return attempt([&] {
    Pipeline pipeline = fit_final(context.comm, context.data, candidate, options);
    Trial trial = trial_of(pipeline);
    if (!context.comm.is_root()) return trial;
    trial.model = model_text(pipeline);
    if (context.sample != nullptr) trial.first_round = first_round_text(std::move(pipeline));
    return trial;
  });
}

double cost_of(const Candidate& candidate) {
  constexpr double kPreparation = 30;
  return kPreparation + candidate.learner()->cost();
}

}  // namespace wearcast
