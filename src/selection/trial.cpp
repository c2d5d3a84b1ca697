#include "trial.hpp"

#include <algorithm>

#include "fold_diagnostics.hpp"
#include "wearcast/core/bytes.hpp"
#include "wearcast/pipeline/model_file.hpp"
#include "wearcast/selection/final_fit.hpp"

namespace wearcast {
namespace {

constexpr std::int64_t kVersion = 2;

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
  return {.converged = pipeline.converged(), .notes = pipeline.notes};
}

std::string outline_of(Pipeline pipeline) {
  if (pipeline.candidate.trees() < 2) return "";
  auto& ensemble = std::get<Ensemble>(pipeline.learned);
  ensemble.trees.resize(ensemble.trees_per_round());
  if (!ensemble.scales.empty()) ensemble.scales = {ensemble.scales.back()};
  ensemble.held_out_errors.clear();
  pipeline.candidate.parameters.set("num-trees", std::int64_t{1});
  return model_text(pipeline);
}

}  // namespace

std::string Trial::to_bytes() const {
  std::string bytes;
  put<char>(bytes, failure);
  put<std::int64_t>(bytes, std::vector<std::int64_t>{converged ? 1 : 0, unseen_categories, std::ssize(errors),
                                                     errors.empty() ? 0 : std::ssize(errors[0].curves),
                                                     std::ssize(glimpses), kVersion});
  for (const Errors& stage : errors) {
    put<Errors::Sums>(bytes, {&stage.sums, 1});
    put<Errors::SeenErrors>(bytes, {&stage.seen, 1});
    put<double>(bytes, stage.confusion);
    put<LifePoint>(bytes, stage.lives);
    for (const auto& curve : stage.curves) put<CurvePoint>(bytes, curve);
  }
  put<char>(bytes, model);
  put<char>(bytes, outline);
  for (const SamplePredictions& glimpse : glimpses) glimpse.append_to(bytes);
  for (const std::string& note : notes) put<char>(bytes, note);
  return bytes;
}

Trial Trial::from_bytes(std::string_view bytes) {
  Trial trial{.failure = take<std::string>(bytes)};
  const auto numbers = take<std::vector<std::int64_t>>(bytes);
  trial.is_of_version_1 = numbers.size() < 6;
  trial.converged = numbers.at(0) != 0;
  trial.unseen_categories = numbers.at(1);
  trial.errors.resize(static_cast<std::size_t>(numbers.at(2)));
  for (Errors& stage : trial.errors) {
    stage.sums = take<std::vector<Errors::Sums>>(bytes).at(0);
    if (!trial.is_of_version_1) stage.seen = take<std::vector<Errors::SeenErrors>>(bytes).at(0);
    stage.confusion = take<std::vector<double>>(bytes);
    stage.lives = take<std::vector<LifePoint>>(bytes);
    stage.curves.resize(static_cast<std::size_t>(numbers.at(3)));
    for (auto& curve : stage.curves) curve = take<std::vector<CurvePoint>>(bytes);
  }
  trial.model = take<std::string>(bytes);
  if (numbers.size() > 4) {
    trial.outline = take<std::string>(bytes);
    while (std::ssize(trial.glimpses) < numbers[4])
      trial.glimpses.push_back(SamplePredictions::take_from(bytes));
  }
  while (!bytes.empty()) trial.notes.push_back(take<std::string>(bytes));
  return trial;
}

Trial validate(const FitContext& bench, std::span<const Candidate> series, double part,
               const OldFitOptions& options) {
  return attempt([&] {
    const Table& table = bench.data.table;
    const Pipeline pipeline = fit_pipeline(
        bench.comm, bench.data, training_rows(bench.parts, part, bench.forward), series.back(), options);
    const RowMask held_out = held_out_rows(bench.parts, part);
    Trial trial = trial_of(pipeline);
    for (const Unusable& found : count_unusable(bench.comm, pipeline.features, table, held_out))
      trial.unseen_categories += found.rows;

    const std::string out_of_range = range_note(bench.comm, pipeline, table, held_out);
    if (!out_of_range.empty()) trial.notes.push_back(out_of_range);

    std::vector<std::size_t> tree_counts(series.size());
    std::ranges::transform(series, tree_counts.begin(), &Candidate::trees);
    const FoldDiagnostics diagnostics(bench, pipeline, part, tree_counts);
    const RowMask wanted = diagnostics.wanted_rows(held_out);
    const auto score = [&](const Predictions& predictions) {
      trial.errors.push_back(measure_errors(bench.comm, bench.data, predictions,
                                            pipeline.candidate.parameters, held_out, bench.scoring));
      if (!trial.errors.back().finite())
        throw input_error("Its predictions for held-out rows overflow, or have no value.{}{}",
                          out_of_range.empty() ? "" : " ", out_of_range);
      diagnostics.see(held_out, predictions, trial.errors.back(), trial.glimpses);
    };
    if (series.size() == 1) {
      score(predict(pipeline, table, &wanted));
    } else {
      predict_stages(pipeline, table, &wanted, tree_counts, score);
    }
    return trial;
  });
}

Trial refit(const FitContext& bench, const Candidate& candidate, const OldFitOptions& options) {
  return attempt([&] {
    Pipeline pipeline = fit_final(bench.comm, bench.data, candidate, options);
    Trial trial = trial_of(pipeline);
    if (!bench.comm.is_root()) return trial;
    trial.model = model_text(pipeline);
    if (bench.probe != nullptr) trial.outline = outline_of(std::move(pipeline));
    return trial;
  });
}

double cost_of(const Candidate& candidate) {
  constexpr double kPreparation = 30;
  if (candidate.trees() == 0)
    return candidate.parameters.is("loss", "squared") ? kPreparation : 3 * kPreparation;
  // Levels below the sixth cost about twice as much.
  const auto depth = static_cast<double>(candidate.parameters.integer("max-depth"));
  return kPreparation + static_cast<double>(candidate.trees()) * (2 + depth + std::max(0.0, depth - 6));
}

}  // namespace wearcast
