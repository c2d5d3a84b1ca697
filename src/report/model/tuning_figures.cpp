#include "wearcast/core/message.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "model/model_figures.hpp"

namespace wearcast::report {
namespace {

using namespace chart;

void add_curve(const std::vector<Point>& points, std::size_t colour, const char* name, bool is_joined,
               Plot& plot) {
  if (std::ranges::all_of(points, [](Point point) { return is_missing(point.y); })) return;
  if (is_joined) plot.line(points, {series_colour(colour), 2}, name);
  if (points.size() <= 40 || !is_joined)
    plot.dots(points, {series_colour(colour), is_joined ? 6.0 : 9.0}, is_joined ? "" : name);
}

/// Up to about 500 points.
std::vector<Point> by_round(std::span<const double> values) {
  std::vector<Point> points;
  for (std::size_t round = 0; round < values.size(); round += values.size() / 500 + 1)
    points.push_back({static_cast<double>(round + 1), values[round]});
  return points;
}

/// For each value of a parameter, the best of the candidates that are otherwise most like the winner.
std::map<ParameterValue, const CandidateResult*> slice_of(const FamilyResult& family, const std::string& name,
                                                          const Metric& metric) {
  const auto distance = [&](const CandidateResult* result) {
    const Parameters& own = result->candidate.parameters;
    const auto differing =
        std::ranges::count_if(family.best().candidate.parameters.values(), [&](const auto& entry) {
          return entry.first != name && own.has(entry.first) && own.at(entry.first) != entry.second;
        });
    return std::pair(differing, result->cv.loss(metric));
  };
  std::map<ParameterValue, const CandidateResult*> slice;
  for (const CandidateResult& result : family.candidates) {
    if (!result.failure.empty() || !result.candidate.parameters.has(name)) continue;
    const CandidateResult*& chosen = slice[result.candidate.parameters.at(name)];
    if (chosen == nullptr || distance(&result) < distance(chosen)) chosen = &result;
  }
  return slice;
}

}  // namespace

std::vector<std::string> searched_parameters(const FamilyResult& family) {
  std::map<std::string, std::set<ParameterValue>> seen;
  for (const CandidateResult& result : family.candidates) {
    if (!result.failure.empty()) continue;
    for (const auto& [name, value] : result.candidate.parameters.values()) seen[name].insert(value);
  }
  std::vector<std::string> names;
  for (const auto& [name, values] : seen) {
    if (values.size() > 1) names.push_back(name);
  }
  return names;
}

void add_parameter_curves(const FamilyResult& family, const Metric& metric, const Quantities& quantities,
                          Page& page) {
  for (const std::string& name : searched_parameters(family)) {
    Plot plot{{name}, {metric_quantity(metric.name, quantities).axis()}};
    std::vector<Point> training;
    std::vector<Point> validation;
    bool is_ordered = true;
    for (const auto& [value, result] : slice_of(family, name, metric)) {
      const auto x = static_cast<double>(training.size());
      is_ordered = is_ordered && !std::holds_alternative<std::string>(value);
      plot.x.categories.push_back(to_string(value));
      training.push_back({x, result->training_score});
      validation.push_back({x, result->cv[metric.name]});
      if (result == &family.best()) plot.guides.push_back({Guide::Kind::vertical, x, "chosen"});
    }
    const Parameter* parameter = family.family->parameter(name);
    add_curve(training, 4, "training (sample)", is_ordered, plot);
    add_curve(validation, 0, "validation", is_ordered, plot);
    page.figure({fmt::format("tuning-{}-{}", family.name(), name),
                 fmt::format("{}: {}", capitalized(model_title(family.name())), name),
                 parameter != nullptr ? capitalized(spell_options(parameter->help)) + '.' : "",
                 picture(plot, kThird, 250)});
  }
}

void add_learning_curve(const Study& study, const Quantities& quantities, Page& page) {
  if (study.learning_curve.empty()) return;
  const Metric& metric = *study.ranked_by;
  Plot plot{{"training tools", Axis::Kind::log2}, {metric_quantity(metric.name, quantities).axis()}};
  std::vector<Point> points;
  points.reserve(study.learning_curve.size());
  for (const auto& [tools, result] : study.learning_curve)
    points.push_back({static_cast<double>(tools), result.cv[metric.name]});
  add_curve(points, 0, "", true, plot);
  page.figure({"learning-curve", "Learning curve: would more tools help?",
               "The best model, trained on fewer tools and scored on the same validation tools. If the curve "
               "has not levelled off at the right, more tools would help.",
               picture(plot, kHalf, 250)});
}

void add_epochs(const Pipeline& pipeline, Page& page) {
  const ModelDetails details = pipeline.model->details();
  if (details.epoch_losses.size() < 2) return;
  Plot plot{{"epoch", Axis::Kind::count}, {"loss (lower is better)"}};
  add_curve(by_round(details.epoch_losses), 4, "training", true, plot);
  add_curve(by_round(details.held_out_errors), 0, "rows kept aside", true, plot);
  if (!details.held_out_errors.empty())
    plot.guides.push_back({Guide::Kind::vertical, static_cast<double>(details.best_round), "saved epoch"});
  const std::string& name = pipeline.candidate.family->name;
  page.figure({"epochs-" + name, capitalized(model_title(name)) + ": training progress",
               "An epoch is one pass over the training rows. The loss is the error that training reduces, on "
               "scaled values, so it cannot be compared with the tables. If the model averages several "
               "networks, this is the first.",
               picture(plot, kHalf, 250)});
}

void add_rounds(const ReportedModel& reported, const Candidate& whole, const Metrics& metrics, Page& page) {
  add_epochs(reported.pipeline, page);
  if (reported.diagnostics.rounds.size() < 2) return;
  const bool has_classes = reported.pipeline.problem.class_count() > 0;
  const Axis rounds{"boosting round", Axis::Kind::count};
  const char* const metric = has_classes ? "log_loss" : "rmse";
  Plot plot{rounds, {metric_quantity(metric, reported.quantities).axis()}};
  const auto curve = [&](RoundLoss::Sum RoundLoss::*side) {
    std::vector<Point> points;
    for (const RoundLoss& round : reported.diagnostics.rounds) {
      const double mean = (round.*side).loss / (round.*side).weight;
      points.push_back({static_cast<double>(round.rounds), has_classes ? mean : std::sqrt(mean)});
    }
    return points;
  };
  add_curve(curve(&RoundLoss::training), 4, "training", true, plot);
  if (reported.is_validated()) add_curve(curve(&RoundLoss::held_out), 0, "validation", true, plot);
  const auto chosen = static_cast<double>(whole.traits().rounds);
  plot.dots({{chosen, metrics[metric]}}, {kInk, 8}, "the table's score");
  page.figure({"boosting-rounds", reported.title() + ": round by round",
               reported.sample.is_complete ? "Each round adds a tree."
                                           : "Each round adds a tree. The lines are from a sample of the "
                                             "rows, so they may miss the table's score a little.",
               picture(plot, reported.is_validated() ? kThird : kHalf, 250)});

  const ModelDetails details = reported.pipeline.model->details();
  const std::vector<double>& errors = details.held_out_errors;
  if (errors.empty()) return;
  Plot stopping{rounds, {metric_quantity(details.held_out_metric, reported.quantities).axis()}};
  add_curve(by_round(errors), 0, "validation", true, stopping);
  stopping.guides.push_back({Guide::Kind::vertical, static_cast<double>(details.best_round), "best round"});
  page.figure({"early-stopping", "Early stopping",
               "The error on rows that were kept aside from training. The model keeps the rounds up to the "
               "lowest point.",
               picture(stopping, kHalf, 250)});
}

}  // namespace wearcast::report
