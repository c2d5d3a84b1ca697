#include "wearcast/frontend/score_summary.hpp"

#include "wearcast/core/format.hpp"

#include <algorithm>
#include <set>

#include "wearcast/core/names.hpp"
#include "wearcast/frontend/text_table.hpp"
#include "wearcast/selection/comparison.hpp"

namespace wearcast::frontend {
namespace {

using Rows = std::vector<std::vector<std::string>>;

std::string score_text(const std::string& name, double value) {
  if (is_missing(value)) return "-";
  const auto metric = std::ranges::find(all_metrics(), name, &Metric::name);
  const bool is_share =
      metric == all_metrics().end() ? name.starts_with("coverage") : metric->higher_is_better;
  if (name == "interval") return fmt::format("{}", value);
  return is_share && value > -1000 ? fmt::format("{:.3f}", value) : figure(value);
}

std::string weight_text(double weight) {
  return weight == std::floor(weight) ? fmt::format("{:.0f}", weight) : figure(weight);
}

/// The confusion matrix, and beside it each class's figures.
std::string class_table(const Metrics& metrics, const Problem& problem) {
  const std::span<const std::string> classes = problem.class_names();
  const std::vector<std::string> figures{"precision", "recall", "f1"};
  Rows rows{{"true \\ predicted"}};
  rows[0].insert(rows[0].end(), classes.begin(), classes.end());
  rows[0].insert(rows[0].end(), figures.begin(), figures.end());
  for (std::size_t k = 0; k < classes.size(); ++k) {
    std::vector<std::string>& row = rows.emplace_back(1, classes[k]);
    std::ranges::transform(metrics.confusion[k], std::back_inserter(row), weight_text);
    for (const std::string& name : figures) row.push_back(score_text(name, metrics.by_class[k][name]));
  }
  return text_table(rows, 'l' + std::string(rows[0].size() - 1, 'r'));
}

/// Each signal's errors in its own unit: over all steps, and at a few.
std::string signal_table(const ForecastErrors& errors, const Problem& problem) {
  const std::size_t horizon = problem.horizon;
  const std::set<std::size_t> steps =
      horizon == 1 ? std::set<std::size_t>()
                   : std::set<std::size_t>{1, (horizon + 3) / 4, (horizon + 1) / 2, horizon};
  Rows rows{{"signal", "mae", "rmse"}};
  for (const std::size_t step : steps) rows[0].push_back(fmt::format("at step {}", step));
  for (const std::string& name : problem.signals()) {
    const std::size_t signal = rows.size() - 1;
    const ForecastErrors::Sums sums = errors.of_signal(signal);
    std::vector<std::string>& row = rows.emplace_back(
        std::vector{name, score_text("mae", sums.absolute / sums.weight), score_text("rmse", sums.rmse())});
    for (const std::size_t step : steps)
      row.push_back(score_text("rmse", errors.by_output[signal * horizon + step - 1].rmse()));
  }
  return text_table(rows, 'l' + std::string(rows[0].size() - 1, 'r'));
}

/// The winner's values of the parameters that were searched.
std::string chosen_parameters(const FamilyResult& family, const Candidate& winner) {
  std::string text;
  for (const auto& entry : winner.parameters.values()) {
    const auto differs = [&](const CandidateResult& other) {
      const Parameters::Values& others = other.candidate.parameters.values();
      const auto found = others.find(entry.first);
      if (found == others.end()) return other.failure.empty();
      // A failed candidate may not have had its "auto" values settled.
      return found->second != entry.second && (other.failure.empty() || to_string(found->second) != "auto");
    };
    if (std::ranges::any_of(family.candidates, differs))
      text += spell_name(entry.first) + '=' + to_string(entry.second) + ' ';
  }
  return text;
}

/// The figures that the comparison has room for.
struct ComparisonColumns {
  std::vector<std::string> cv;
  std::vector<std::string> test;

  ComparisonColumns(const Study& study, const Problem& problem) {
    const bool has_classes = problem.task == Task::classification;
    cv = has_classes ? std::vector<std::string>{"log_loss", "accuracy", "f1", "roc_auc", "pr_auc"}
                     : std::vector<std::string>{"rmse", "mae", "r2"};
    if (problem.task == Task::forecast) cv = {"rmse", "mse", "mae"};
    const std::string& ranked_by = study.ranked_by->name;
    if (!is_missing(study.baseline.cv["weighted_log_loss"])) cv.front() = "weighted_log_loss";
    // The errors of failed tools alone would make the model with the shortest predictions look best.
    if (!is_missing(study.baseline.cv["censored_mae"])) cv = {"censored_mae", "weighted_rmse"};
    if (!is_missing(study.baseline.cv["concordance"])) cv.emplace_back("concordance");
    if (std::ranges::count(cv, ranked_by) == 0) cv.push_back(ranked_by);
    if (!study.baseline_test) return;
    test = {ranked_by};
    if (std::ranges::count(cv, "r2") > 0 && ranked_by != "r2") test.emplace_back("r2");
  }

  std::vector<std::string> heading() const {
    std::vector<std::string> cells{"model"};
    for (const std::string& name : cv) cells.push_back(name == "concordance" ? name : "cv " + name);
    for (const std::string& name : test) cells.push_back("test " + name);
    cells.emplace_back("chosen");
    return cells;
  }

  std::vector<std::string> row(const std::string& model, const Metrics& validated,
                               const std::optional<Metrics>& tested, const std::string& remark) const {
    std::vector<std::string> cells{model};
    for (const std::string& name : cv) cells.push_back(score_text(name, validated[name]));
    for (const std::string& name : test)
      cells.push_back(score_text(name, tested ? (*tested)[name] : kMissing));
    cells.push_back(remark);
    return cells;
  }
};

/// A sentence, or nothing.
std::string confidence_text(const Metrics& metrics, const char* kind) {
  if (!metrics.confidence) return "";
  const auto& [name, lower, upper, tools] = *metrics.confidence;
  if (tools == 2) return "Two tools are too few to tell how certain the scores are.\n";
  return fmt::format("Estimated from {}, the {:g}% confidence interval of {}{} is {} to {}.\n",
                     counted(tools, "tool"), 100 * Confidence::kLevel, kind, name, score_text(name, lower),
                     score_text(name, upper));
}

std::string further_validation(const Study& study) {
  const std::string& metric = study.ranked_by->name;
  std::string text = confidence_text(ranked_families(study).front()->best().cv, "its cv ");
  if (study.nested.cv.rows > 0)
    text += fmt::format(
        "Nested cross-validation, which repeats the whole search without each fold, gives {} {}.\n", metric,
        score_text(metric, study.nested.cv[metric]));
  if (!study.learning_curve.empty()) {
    Rows rows{{"training tools", "cv " + metric}};
    for (const auto& [tools, result] : study.learning_curve)
      rows.push_back({std::to_string(tools), score_text(metric, result.cv[metric])});
    text += '\n' + text_table(rows, "rr");
  }
  return study.replacement ? text + '\n' + replacement_summary(*study.replacement) : text;
}

}  // namespace

std::string replacement_summary(const ReplacementPlan& plan) {
  return text_table(plan.table(), "lrrr") + '\n' + plan.advice() + '\n';
}

std::string errors_subject(const Problem& problem) {
  const auto signals = std::ssize(problem.signals());
  const std::string& unit = problem.display_names.units.of_label;
  if (signals < 2) return problem.terms.label.title() + (unit.empty() ? "" : " (" + unit + ')');
  return fmt::format("{} signals, in standard deviations of each", signals);
}

std::string metrics_summary(const Metrics& metrics, const Problem& problem) {
  Rows rows;
  for (const auto& [name, value] : metrics.scores.values) rows.push_back({name, score_text(name, value)});
  if (metrics.forecasts.rows > 0)
    return text_table(rows, "lr") + '\n' + signal_table(metrics.forecasts, problem);
  return text_table(rows, "lr") + (metrics.confidence ? '\n' + confidence_text(metrics, "") : "") +
         (metrics.by_class.empty() ? "" : '\n' + class_table(metrics, problem));
}

std::string censoring_remark(const Metrics& metrics) {
  std::vector<std::string> names;
  for (const Metric& metric : all_metrics()) {
    if (counts_censored_rows(metric) && !is_missing(metrics[metric.name])) names.push_back(metric.name);
  }
  if (!is_missing(metrics["coverage"])) names.emplace_back("coverage");
  if (names.empty()) return "The scores are of failed tools only.\n";
  return fmt::format(
      "Tools that had not yet failed (censored rows) are included in {}. The other scores are of failed "
      "tools only.\n",
      list_names(names));
}

std::string tools_summary(std::vector<ToolErrors> tools) {
  constexpr std::size_t kMostTools = 20;
  std::string text = "By tool:\n\n";
  if (tools.size() > kMostTools) {
    std::ranges::stable_sort(tools, {}, [](const ToolErrors& tool) {
      return is_missing(tool.scores["rmse"]) ? tool.scores["accuracy"] : -tool.scores["rmse"];
    });
    const auto flawless = std::find_if(tools.begin() + 1, tools.begin() + kMostTools,
                                       [](const ToolErrors& tool) { return tool.scores["accuracy"] == 1; });
    text = fmt::format("The worst {} of {} tools:\n\n", flawless - tools.begin(), tools.size());
    tools.erase(flawless, tools.end());
  }
  Rows rows{{"tool", "rows"}};
  for (const auto& entry : tools.front().scores.values) rows[0].push_back(entry.first);
  for (const ToolErrors& tool : tools) {
    std::vector<std::string>& row = rows.emplace_back(std::vector{tool.tool, std::to_string(tool.rows)});
    for (const auto& [name, value] : tool.scores.values) row.push_back(score_text(name, value));
  }
  return text + text_table(rows, 'l' + std::string(rows[0].size() - 1, 'r'));
}

std::string comparison(const Study& study, const Problem& problem, bool censored) {
  const std::vector<const FamilyResult*> families = ranked_families(study);
  const ComparisonColumns columns(study, problem);
  Rows rows{columns.heading()};
  for (const FamilyResult* family : families) {
    const CandidateResult* winner = &family->best();
    rows.push_back(columns.row(family->family->name, winner->cv, family->test,
                               chosen_parameters(*family, winner->candidate) +
                                   (winner->converged && family->converged ? "" : "(not converged)")));
  }
  const Metrics& best = families.front()->best().cv;
  const bool has_classes = problem.task == Task::classification;
  const bool is_forecast = problem.task == Task::forecast;
  if (is_forecast)
    rows.push_back(
        columns.row("baseline", study.last_period.cv, study.last_period_test, "repeats the last period"));
  rows.push_back(columns.row("baseline", study.baseline.cv, study.baseline_test,
                             is_forecast                          ? "repeats the last value"
                             : study.measure_every > 0            ? "repeats the last measurement"
                             : has_classes                        ? "predicts the classes' shares"
                             : study.ranked_by->name != "pinball" ? "predicts the mean"
                                                                  : "predicts the quantile"));
  for (const FamilyResult& family : study.families) {
    if (!family.winner) rows.push_back({family.family->name, "failed"});
  }

  const Metric& metric = *study.ranked_by;
  std::string text = fmt::format("Errors in {}:\n\n", errors_subject(problem));
  text += text_table(rows, 'l' + std::string(rows[0].size() - 2, 'r') + 'l');
  if (censored) text += '\n' + censoring_remark(best);
  text += study.is_blend_preferred
              ? "\nBest: blend. With so few tools it is preferred, since no other model is better by more "
                "than chance could explain."
              : fmt::format("\nBest: {}, by cv {}.", study.best.family->name, metric.name);
  if (censored && !counts_censored_rows(metric))
    text +=
        " Warning: that score leaves out tools that had not yet failed, so it favours models that predict "
        "short lives.";
  if (best.loss(metric) >= std::min(study.baseline.cv.loss(metric), study.last_period.cv.loss(metric))) {
    text += " It is no better than the baseline.";
  } else if (!clearly_beats_baseline(study)) {
    text += " It is only a little better than the baseline, which could be chance.";
  }
  text += is_forecast   ? " Its errors in each signal's own unit:\n\n" + signal_table(best.forecasts, problem)
          : has_classes ? " Its out-of-fold predictions:\n\n" + class_table(best, problem) + '\n'
                        : "\n";
  return text + further_validation(study);
}

}  // namespace wearcast::frontend
