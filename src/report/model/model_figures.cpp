#include "wearcast/core/format.hpp"

#include <algorithm>
#include <cmath>

#include "model/model_figures.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::report {

RowMask ReportedModel::rows() const {
  RowMask chosen = sample.sampled;
  for (std::size_t row = 0; row < chosen.size(); ++row) {
    if (!(sample.parts[row] >= 0) || !std::isfinite(diagnostics.predictions[row])) chosen[row] = 0;
  }
  return chosen;
}

std::string page_title(const Problem& problem) {
  const std::vector<std::string> signals = problem.signals();
  if (signals.empty()) return "Predicting " + problem.terms.label.title();
  return fmt::format("Forecasting {}, {} ahead",
                     signals.size() > 3 ? counted(std::ssize(signals), "signal") : list_names(signals),
                     counted(static_cast<std::int64_t>(problem.horizon), "step"));
}

Baseline baseline_to_beat(const Problem& problem, const Metric& metric, const Metrics& plain,
                          const Metrics& last_period) {
  if (problem.task != Task::forecast) return {plain, "without features"};
  if (last_period.loss(metric) < plain.loss(metric)) return {last_period, "repeating the last period"};
  return {plain, "repeating the last value"};
}

std::string metric_title(std::string_view name) {
  const auto metric = std::ranges::find(all_metrics(), name, &Metric::name);
  return metric == all_metrics().end() ? std::string(name) : metric->title;
}

std::string score_text(std::string_view name, double value) {
  return metric_named(name).higher_is_better && value > -1000 ? chart::fixed_text(value, 3)
                                                              : chart::number_text(value, 4, true);
}

std::vector<std::string> shown_metrics(const Problem& problem, const Metrics& metrics,
                                       const std::string& ranked_by) {
  std::vector<std::string> names{"rmse", "mae", "r2"};
  if (problem.task == Task::forecast) names = {"rmse", "mse", "mae"};
  if (problem.class_count() > 0) names = {"log_loss", "accuracy", "f1", "roc_auc", "pr_auc"};
  if (!is_missing(metrics["concordance"])) names.emplace_back("concordance");
  std::erase(names, ranked_by);
  names.insert(names.begin(), ranked_by);
  return names;
}

std::vector<Note> caveats(const RunFacts& run, std::span<const Warning> of_model) {
  constexpr std::size_t kMostEach = 6;
  std::vector<Note> notes;
  for (const std::string& warning : run.warnings.first(std::min(run.warnings.size(), kMostEach)))
    notes.push_back({"Warning", "", warning, true});
  if (run.warnings.size() > kMostEach)
    notes.push_back(
        {"Warning", "", fmt::format("results.json has all {} warnings.", run.warnings.size()), true});
  if (run.problem.signals().size() > 1) {
    notes.push_back(
        {"Note", "",
         "In scores of all signals together, each error is divided by its signal's standard deviation."});
  }
  if (run.counts.censored > 0) {
    notes.push_back(
        {"Note", "",
         fmt::format(
             "The {} have no known error. They count in the censored and weighted scores and in the "
             "concordance. All other errors are of failed tools only, which favours short predictions.",
             counted(run.counts.censored, "censored row"))});
  }
  for (const Warning& warning : of_model.first(std::min(of_model.size(), kMostEach)))
    notes.push_back({"Note", "", warning.text});
  return notes;
}

}  // namespace wearcast::report
