// What each input column adds to the predictions, from the contributions of a sample of rows.
#include <algorithm>
#include <numeric>

#include "model/model_figures.hpp"
#include "wearcast/chart/plot.hpp"
#include "wearcast/core/format.hpp"
#include "wearcast/pipeline/explanation.hpp"

namespace wearcast::report {
namespace {

using namespace chart;

constexpr std::size_t kMostBars = 15;
constexpr std::size_t kMostCurves = 6;

/// The feature of one input that its contributions follow most closely.
struct Effect {
  std::string feature;
  std::vector<Point> points;
  double correlation = 0;

  const char* direction() const {
    return correlation > 0.5 ? "raises" : correlation < -0.5 ? "lowers" : "has a mixed effect";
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

void add_effect(const std::string& input, const Effect& effect, Page& page) {
  Plot plot{{effect.feature}, {"contribution of " + input}};
  plot.dots(effect.points, {kGrey, 4, 0.6});
  plot.line(smoothed(effect.points), {series_colour(0), 2});
  plot.guides.push_back({Guide::Kind::horizontal, 0, ""});
  page.figure({"effect-" + input, "The effect of " + input,
               fmt::format("A higher {} {} the prediction.", effect.feature,
                           std::abs(effect.correlation) > 0.5 ? effect.direction()
                                                              : "sometimes raises and sometimes lowers"),
               draw(plot, kThird, 250)});
}

}  // namespace

void add_inputs(const Pipeline& pipeline, const ReportSample& sample, const RunFacts& run, Page& page) {
  const std::vector<InputEffect> all =
      pipeline.problem.has_windows
          ? run.effects_of_windows
          : input_effects(Communicator::self(), pipeline, sample.table, sample.sampled);
  std::vector<double> sizes(all.size());
  std::ranges::transform(all, sizes.begin(), [](const InputEffect& input) {
    const std::vector<double>& values = input.contributions;
    return lane_sum(values.size(), [&](std::size_t row) { return std::abs(values[row]); }) /
           static_cast<double>(values.size());
  });
  std::vector<std::size_t> inputs(sizes.size());
  std::iota(inputs.begin(), inputs.end(), std::size_t{0});
  std::erase_if(inputs, [&](std::size_t input) { return !std::isnormal(sizes[input]); });
  std::ranges::stable_sort(inputs, std::greater(), [&](std::size_t input) { return sizes[input]; });
  inputs.resize(std::min(inputs.size(), kMostBars));
  if (inputs.empty()) return;

  const OutputScale scale = Explainer(pipeline).scale();
  Plot bars{{"mean size of its contribution" + (scale.name.empty() ? "" : " to the " + scale.name)}};
  std::vector<std::optional<Effect>> effects;
  for (const std::size_t input : inputs) {
    const std::optional<Effect>& effect = effects.emplace_back(effect_of(all[input]));
    bars.bar(all[input].name, sizes[input], series_colour(0),
             number_text(sizes[input], 3) + (effect ? fmt::format(", {}", effect->direction()) : ""));
  }
  const std::span<const std::string> classes = pipeline.problem.class_names();
  page.section("What moves the predictions");
  page.paragraph(
      fmt::format("An input's contribution is how far it moves a row's prediction{} from the usual one, with "
                  "all its history terms together. These are of {} on {} of the training data. They show "
                  "what the model uses, and "
                  "not what causes wear.",
                  classes.empty() ? "" : " for class " + classes.back(), pipeline.candidate.family->name,
                  counted(std::ssize(all.front().contributions), "row")));
  page.figure({"inputs", "Importance by input",
               "Inputs that move together share their importance. The word says what a higher value does to "
               "the prediction.",
               draw(bars, kWhole)});
  for (std::size_t i = 0; i < std::min(inputs.size(), kMostCurves); ++i) {
    if (const std::optional<Effect>& effect = effects[i]) add_effect(all[inputs[i]].name, *effect, page);
  }
}

}  // namespace wearcast::report
