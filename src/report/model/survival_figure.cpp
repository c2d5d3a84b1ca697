#include "wearcast/core/format.hpp"

#include <algorithm>
#include <array>

#include "model/kaplan_meier.hpp"
#include "model/model_figures.hpp"
#include "wearcast/pipeline/life_curves.hpp"

namespace wearcast::report {
namespace {

using namespace chart;

/// The mean of the model's survival curves for these rows, or for a sample of many.
std::vector<Point> model_curve(const LifeCurves& curves, std::span<const LifePoint> lives, double longest) {
  constexpr int kSteps = 60;
  const double middle = quantile_of(curves.distribution, 0.5);
  const std::size_t stride = lives.size() / 150 + 1;
  std::vector<Point> curve{{0, 1}};
  for (int step = 1; step <= kSteps; ++step) {
    const double time = longest * step / kSteps;
    double failed = 0;
    double weight = 0;
    for (std::size_t i = stride / 2; i < lives.size(); i += stride) {
      const double z = portable_log(time / lives[i].prediction) / curves.scale + middle;
      failed += lives[i].weight * probability_below(curves.distribution, z);
      weight += lives[i].weight;
    }
    curve.push_back({time, 1 - failed / weight});
  }
  return curve;
}

}  // namespace

std::vector<Point> kaplan_meier(std::vector<LifePoint> lives) {
  std::ranges::stable_sort(lives, {}, &LifePoint::label);
  double at_risk = 0;
  for (const LifePoint& life : lives) at_risk += life.weight;
  std::vector<Point> corners{{0, 1}};
  for (std::size_t i = 0; i < lives.size();) {
    const double time = lives[i].label;
    double failing = 0;
    double leaving = 0;
    for (; i < lives.size() && lives[i].label == time; ++i) {
      failing += lives[i].failed * lives[i].weight;
      leaving += lives[i].weight;
    }
    const double lasting = corners.back().y;
    if (failing > 0 || i == lives.size()) corners.push_back({time, lasting});
    if (failing > 0) corners.push_back({time, lasting * std::max(0.0, 1 - failing / at_risk)});
    at_risk -= leaving;
  }
  return corners;
}

void add_survival(const ReportedModel& reported, Page& page) {
  if (!reported.pipeline.candidate.traits().models_lives) return;
  const Labels& labels = reported.sample.labels;
  const RowMask rows = reported.rows();
  std::vector<LifePoint> lives;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    // A clipped prediction does not place its curve, and a capped label is no failure.
    const double cap = reported.pipeline.bounds.most;
    if (rows[row] == 0 || reported.diagnostics.predictions[row] >= cap) continue;
    lives.push_back({labels.values[row], labels.failed[row] != 0 && labels.values[row] < cap ? 1.0 : 0.0,
                     reported.diagnostics.predictions[row], labels.weight(row)});
  }
  if (lives.empty()) return;
  std::ranges::stable_sort(lives, {}, &LifePoint::prediction);
  const double longest = std::ranges::max(lives, {}, &LifePoint::label).label;
  const std::size_t groups = lives.size() >= 60 && lives.front().prediction < lives.back().prediction ? 3 : 1;
  Plot plot{{.title = reported.label().axis(), .includes = {0}},
            {"share that lasts longer", Axis::Kind::share, {0, 1}}};
  for (std::size_t group = 0; group < groups; ++group) {
    const std::vector<LifePoint> own(lives.data() + lives.size() * group / groups,
                                     lives.data() + lives.size() * (group + 1) / groups);
    const Colour colour = series_colour(groups == 1 ? 0 : std::array{1U, 2U, 0U}[group]);
    plot.line(
        kaplan_meier(own), {colour, 1.6},
        groups == 1 ? "observed" : std::array{"shortest third", "middle third", "longest third"}[group]);
    plot.line(model_curve(LifeCurves::of(reported.pipeline), own, longest), {colour, 2, 1, true});
  }
  plot.line({}, {kGrey, 2, 1, true}, "model");
  page.figure(
      {"survival-" + reported.name(), reported.title() + ": survival curves",
       fmt::format("Solid steps are the observed share (the Kaplan-Meier estimate) in {}{} {}, including "
                   "censored ones. Dashed lines are the model's, and should lie close to them.{}",
                   reported.sample.is_complete ? "" : "a sample of ", count_text(std::ssize(lives)),
                   reported.kind_of_rows(),
                   groups > 1 ? " The rows are divided into thirds by their predicted life." : ""),
       picture(plot, kHalf, 340)});
}

}  // namespace wearcast::report
