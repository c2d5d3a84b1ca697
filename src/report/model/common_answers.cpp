// What the tops of the pages of `train`, `tune` and `evaluate` have in common.
#include <algorithm>

#include "model/model_figures.hpp"
#include "wearcast/core/message.hpp"

namespace wearcast::report {
namespace {

constexpr std::size_t kMostWarnings = 6;

std::string signals_text(const Problem& problem, const Quantities& quantities, std::size_t most) {
  std::vector<std::string> names = problem.signals();
  for (std::string& name : names) name = quantities.column(name).name;
  return names.size() > most ? counted(std::ssize(names), "signal") : in_prose(names);
}

/// The note's tag already says that it is a warning.
std::string without_tag(std::string_view text) {
  constexpr std::string_view kTag = "Warning: ";
  return text.starts_with(kTag) ? capitalized(std::string(text.substr(kTag.size()))) : std::string(text);
}

}  // namespace

std::string page_title(const Problem& problem, const Quantities& quantities) {
  if (problem.task != Task::forecast)
    return (problem.terms.label.is_logical() ? "Detecting " : "Predicting ") + quantities.label().name;
  return fmt::format("Forecasting {}, {} ahead", signals_text(problem, quantities, 3),
                     counted(static_cast<std::int64_t>(problem.horizon), "step"));
}

Answer label_answer(const Problem& problem, const Quantities& quantities) {
  const Quantity& label = quantities.label();
  Answer answer{"What is predicted?"};
  if (problem.task == Task::forecast) {
    answer.text = fmt::format("The next {} of {}. A step is one row of the data.",
                              counted(static_cast<std::int64_t>(problem.horizon), "step"),
                              signals_text(problem, quantities, 10));
    if (problem.signals().size() > 1)
      answer.text +=
          " To score all signals together, each error is divided by its signal's standard deviation (SD).";
  } else if (problem.class_count() > 0) {
    answer.text = fmt::format(
        "The label is {}, with the classes {}.", label.name,
        problem.class_count() > 6 ? list_names(problem.class_names(), 6) : in_prose(problem.class_names()));
  } else {
    answer.text =
        fmt::format("The label is {}{}.", label.name, label.unit.empty() ? "" : ", in " + label.unit);
    if (const std::optional<double> cap = cap_of(problem.terms.label))
      answer.text += fmt::format(" It is capped: any value above {0} counts as {0}.",
                                 label.amount(chart::number_text(*cap, 6)));
    if (label.unit.empty())
      answer.text += message(" To show its unit on this page, add [[unit label=UNIT]].");
  }
  return answer;
}

std::string usual_metric_of(const Problem& problem, const Metrics& metrics) {
  if (problem.class_count() > 0) return "log_loss";
  return is_missing(metrics["pinball"]) ? "rmse" : "pinball";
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

std::string confidence_text(const Metrics& metrics, const Quantities& quantities) {
  const std::optional<Confidence>& range = metrics.confidence;
  if (!range) return "";
  if (range->tools == 2) return " Two tools are too few to tell how certain that is.";
  return fmt::format(" Estimated from {}, the {} confidence interval of the {} is {} to {}.",
                     counted(range->tools, "tool"), chart::percent_text(Confidence::kLevel),
                     range->metric == "accuracy" ? "accuracy" : metric_title(range->metric),
                     score_text(range->metric, range->lower),
                     score_text(range->metric, range->upper, quantities));
}

std::string members_text(const Candidate& candidate) {
  if (!candidate.parameters.has("members")) return "";
  std::string members = to_string(candidate.parameters.at("members"));
  std::ranges::replace(members, '+', ',');
  std::vector<std::string> titles = split_list(members);
  for (std::string& title : titles) title = model_title(title);
  return fmt::format(" It averages the predictions of these models: {}.", in_prose(titles));
}

std::vector<Note> warning_notes(const RunFacts& run) {
  std::vector<Note> notes;
  for (const std::string& warning : run.warnings.first(std::min(run.warnings.size(), kMostWarnings)))
    notes.push_back({"Warning", "", without_tag(warning), true});
  if (run.warnings.size() > kMostWarnings)
    notes.push_back(
        {"Warning", "", fmt::format("All {} warnings are in results.json.", run.warnings.size()), true});
  return notes;
}

std::vector<Note> caveats(const RunFacts& run, std::span<const Warning> of_model) {
  std::vector<Note> notes;
  if (run.counts.censored > 0) {
    notes.push_back({"Note", "",
                     fmt::format("The data has {}: the tool was taken off before it failed, so its life is "
                                 "only known to be at least that long. "
                                 "These rows count in the concordance, and in scores whose names start with "
                                 "censored or weighted. The other scores and the figures of errors "
                                 "leave them out, which favours a model that predicts short lives.",
                                 counted(run.counts.censored, "censored row"))});
  }
  for (const Warning& warning : of_model.first(std::min(of_model.size(), kMostWarnings)))
    notes.push_back({"Note", "", without_tag(warning.text)});
  return notes;
}

Baseline baseline_to_beat(const Problem& problem, const Metric& metric, const Metrics& plain,
                          const Metrics& last_period) {
  if (problem.task != Task::forecast) return {plain, "always predicts the same"};
  if (last_period.loss(metric) < plain.loss(metric)) return {last_period, "repeats the last period"};
  return {plain, "repeats the last value"};
}

Answer baseline_answer(const Baseline& baseline, const Metric& metric, const Metrics& metrics,
                       const Quantities& quantities, bool may_be_chance) {
  const double score = baseline.metrics[metric.name];
  const bool is_better = metrics.loss(metric) < baseline.metrics.loss(metric);
  std::string text = fmt::format("{}. For a baseline that {}, the {} is {}",
                                 !is_better      ? "No"
                                 : may_be_chance ? "Not clearly"
                                                 : "Yes",
                                 baseline.does, metric.title, score_text(metric.name, score, quantities));
  if (!is_better) {
    text += ", and the model is no better than that";
  } else if (!metric.higher_is_better) {
    text += fmt::format(". The model's {} is {} lower", metric.title,
                        chart::percent_text(1 - metrics[metric.name] / score));
  }
  if (is_better && may_be_chance) text += ". So small a difference could be chance";
  return {"Does it beat a simple guess?", text + '.'};
}

void add_score_table(const Pipeline& pipeline, const Metrics& metrics, const Baseline* baseline,
                     const Quantities& quantities, Page& page) {
  const std::vector<std::string> names =
      shown_metrics(pipeline.problem, metrics, usual_metric_of(pipeline.problem, metrics));
  PageTable table{{"Model"}, "w", {{capitalized(model_title_and_name(pipeline.candidate.family->name))}}, 0};
  if (baseline != nullptr) table.rows.push_back({"Baseline"});
  for (const std::string& name : names) {
    table.heading.push_back(metric_quantity(name, quantities).axis());
    table.alignment += 'r';
    table.rows[0].push_back(score_text(name, metrics[name]));
    if (baseline != nullptr) table.rows[1].push_back(score_text(name, baseline->metrics[name]));
  }
  page.table(table);
  define_metrics(names, page);
}

}  // namespace wearcast::report
