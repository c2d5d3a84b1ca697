// What each input column adds to the predictions, from the contributions of a sample of rows.
#include <algorithm>

#include "model/model_figures.hpp"
#include "wearcast/core/format.hpp"
#include "wearcast/pipeline/explanation.hpp"

namespace wearcast::report {
namespace {

using namespace chart;

constexpr std::size_t kMostBars = 15;
constexpr std::size_t kMostCurves = 6;

/// The means of runs of neighbouring points.
std::vector<Point> smoothed(std::vector<Point> points) {
  constexpr std::size_t kRuns = 10;
  std::ranges::stable_sort(points, {}, &Point::x);
  const std::size_t length = points.size() / kRuns + 1;
  std::vector<Point> means;
  for (std::size_t first = 0; first < points.size(); first += length) {
    const auto run = std::span(points).subspan(first, std::min(length, points.size() - first));
    Point& mean = means.emplace_back(Point{0, 0});
    for (const Point& point : run)
      mean = {mean.x + point.x / static_cast<double>(run.size()),
              mean.y + point.y / static_cast<double>(run.size())};
  }
  return means;
}

/// The feature of one input that its contributions follow most closely.
struct Effect {
  std::string feature;
  std::vector<Point> points;
  double correlation = 0;

  /// Whether the curve nowhere turns back by more than a fifth of its height.
  bool keeps_direction() const {
    if (points.empty() || !(std::abs(correlation) > 0.5)) return false;
    const std::vector<Point> curve = smoothed(points);
    const auto [low, high] = std::ranges::minmax(curve, {}, &Point::y);
    const double sign = correlation > 0 ? 1 : -1;
    double furthest = sign * curve[0].y;
    for (const Point& point : curve) {
      furthest = std::max(furthest, sign * point.y);
      if (furthest - sign * point.y > (high.y - low.y) / 5) return false;
    }
    return true;
  }
  const char* direction() const {
    return !keeps_direction() ? "mixed" : correlation > 0 ? "raises" : "lowers";
  }
};

std::optional<Effect> effect_of(const InputEffect& input) {
  std::optional<Effect> closest;
  for (const Column& feature : input.features) {
    Effect effect{feature.name};
    for (std::size_t row = 0; row < feature.values.size(); ++row) {
      if (std::isfinite(feature.values[row] + input.contributions[row]))
        effect.points.push_back({feature.values[row], input.contributions[row]});
    }
    effect.correlation = rank_correlation(feature.values, input.contributions);
    if (std::abs(effect.correlation) > (closest ? std::abs(closest->correlation) : -1))
      closest = std::move(effect);
  }
  return closest;
}

void add_effect(const std::string& input, const Effect& effect, const Quantity& contribution,
                const Quantities& quantities, Page& page) {
  const Quantity feature = quantities.feature(effect.feature);
  Plot plot{{feature.axis()}, {contribution.axis()}};
  plot.dots(effect.points, {kGrey, 4, 0.6});
  plot.line(smoothed(effect.points), {series_colour(0), 2});
  plot.guides.push_back({Guide::Kind::horizontal, 0, ""});
  page.figure(
      {"effect-" + input, "The effect of " + quantities.listed(input),
       fmt::format("A higher value of “{}” {} the prediction.", feature.name,
                   effect.keeps_direction() ? effect.direction() : "sometimes raises and sometimes lowers"),
       picture(plot, kThird, 250)});
}

struct RankedInput {
  const InputEffect* input;
  /// The mean absolute deviation of its contributions.
  double size;
};

/// The inputs that move the predictions most.
std::vector<RankedInput> rank_inputs(std::span<const InputEffect> effects, std::size_t most) {
  std::vector<RankedInput> ranked;
  for (const InputEffect& input : effects) {
    const std::vector<double>& values = input.contributions;
    const auto rows = static_cast<double>(values.size());
    // What an input adds to all rows alike tells nothing about any.
    const double mean = lane_sum(values.size(), [&](std::size_t row) { return values[row]; }) / rows;
    const double size =
        lane_sum(values.size(), [&](std::size_t row) { return std::abs(values[row] - mean); }) / rows;
    if (std::isnormal(size)) ranked.push_back({&input, size});
  }
  std::ranges::stable_sort(ranked, std::greater(), &RankedInput::size);
  ranked.resize(std::min(ranked.size(), most));
  return ranked;
}

}  // namespace

std::vector<InputEffect> effects_of_inputs(const Pipeline& pipeline, const ReportSample& sample,
                                           const RunFacts& run) {
  if (pipeline.problem.has_windows) return run.effects_of_windows;
  return input_effects(Communicator::self(), pipeline, sample.table, sample.sampled);
}

Answer inputs_answer(std::span<const InputEffect> effects, const Quantities& quantities) {
  std::vector<std::string> names;
  for (const RankedInput& own : rank_inputs(effects, 3)) names.push_back(quantities.listed(own.input->name));
  if (names.empty()) return {};
  return {"Which inputs matter most?", fmt::format("The predictions depend most on {}.", in_prose(names))};
}

void add_inputs(const Pipeline& pipeline, std::span<const InputEffect> effects, const Quantities& quantities,
                Page& page) {
  const std::vector<RankedInput> ranked = rank_inputs(effects, kMostBars);
  if (ranked.empty()) return;
  const std::span<const std::string> classes = pipeline.problem.class_names();
  const std::string scale = Explainer(pipeline).scale().name;
  const Quantity contribution{"contribution", !scale.empty()    ? scale
                                              : classes.empty() ? quantities.label().unit
                                                                : "probability"};
  Plot bars{{contribution.axis("mean size of the ")}};
  std::vector<std::optional<Effect>> curves;
  for (const auto& [input, size] : ranked) {
    const std::optional<Effect>& effect = curves.emplace_back(effect_of(*input));
    bars.bar(quantities.listed(input->name), size, series_colour(0),
             number_text(size, 3) + (effect ? fmt::format(", {}", effect->direction()) : ""));
  }
  const auto rows = std::ssize(effects.front().contributions);
  page.section("What moves the predictions");
  page.paragraph(
      fmt::format("An input's contribution is how far it moves a row's prediction{} away from the usual "
                  "prediction. It includes all features that are computed from that input. "
                  "These figures are from {}{}. They show what the model relies on, which need not "
                  "be what causes wear or failure.",
                  classes.empty() ? "" : " for class " + classes.back(),
                  rows < pipeline.training_rows ? "a sample of " : "all ", counted(rows, "training row")));
  if (scale == "log odds")
    page.define("Log odds",
                "the logarithm of p / (1 − p), for a probability p. Adding 0.7 doubles the odds.");
  page.figure({"inputs", "Importance of each input",
               "The word at the right says whether a higher value raises or lowers the prediction. Inputs "
               "that are correlated share their importance.",
               picture(bars, kWhole)});
  for (std::size_t i = 0; i < std::min(ranked.size(), kMostCurves); ++i) {
    if (const std::optional<Effect>& effect = curves[i])
      add_effect(ranked[i].input->name, *effect, contribution, quantities, page);
  }
}

}  // namespace wearcast::report
