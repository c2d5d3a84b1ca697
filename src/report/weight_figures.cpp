#include "wearcast/core/format.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model_figures.hpp"
#include "wearcast/chart/plot.hpp"

namespace wearcast::report {
namespace {

using namespace chart;

constexpr std::size_t kMostFeatures = 15;
constexpr std::size_t kMostClassFigures = 4;

std::vector<std::size_t> largest(std::span<const double> values) {
  std::vector<std::size_t> order(values.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::erase_if(order, [&](std::size_t j) { return !std::isfinite(values[j]); });
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t j) { return std::abs(values[j]); });
  order.resize(std::min(order.size(), kMostFeatures));
  return order;
}

std::string cut_words(std::size_t features) {
  return features > kMostFeatures ? fmt::format(" The largest {} of {} are drawn.", kMostFeatures, features)
                                  : "";
}

void add_importances(const Subject& subject, const Ensemble& ensemble, Page& page) {
  const std::vector<Feature> features = subject.pipeline.features.features();
  const std::vector<double> shares = ensemble.importances();
  Plot plot{{"share of the loss that splits removed", Axis::Kind::share}};
  for (const std::size_t j : largest(shares))
    plot.bar(features[j].name, shares[j], series_colour(0), fixed_text(100 * shares[j], 1) + '%');
  if (plot.marks.empty()) return;
  page.figure({"importances-" + subject.name(), subject.name() + ": importances",
               "Correlated features share their importance." + cut_words(shares.size()), draw(plot, kHalf)});
}

/// Each feature's standard deviation in the probe, as the learner sees it.
std::vector<double> spreads_of(const Subject& subject) {
  const Design design = subject.pipeline.features.apply(subject.probe.table);
  std::vector<BlockReader> readers(design.features.size());
  std::ranges::transform(design.features, readers.begin(), &Feature::reader);
  std::vector<double> spreads;
  for (const Moments& seen : moments(Communicator::self(), readers, subject.probe.sampled))
    spreads.push_back(
        std::sqrt(seen.squares / static_cast<double>(std::max<std::int64_t>(seen.count - 1, 1))));
  return spreads;
}

/// In the data's own units, after the intercept's. They allow for tools if those are known.
std::span<const double> errors_of(const LinearFit& fit) {
  if (!fit.inference || fit.predictors.size() > 1) return {};
  return std::span(fit.inference->clustered_errors.empty() ? fit.inference->errors
                                                           : fit.inference->clustered_errors)
      .subspan(1);
}

std::vector<double> effects_of(const LinearPredictor& predictor, std::vector<double> spreads) {
  std::ranges::transform(predictor.coefficients, spreads, spreads.begin(), std::multiplies());
  return spreads;
}

void add_coefficients(const Subject& subject, const LinearFit& fit, Page& page) {
  const std::vector<Feature> features = subject.pipeline.features.features();
  const std::vector<double> spreads = spreads_of(subject);
  const std::span<const double> errors = errors_of(fit);
  const std::string& family = subject.name();
  const std::string target = family == "linear"     ? subject.label()
                             : family == "aft"      ? "log life"
                             : family == "logistic" ? "log odds"
                                                    : "linear predictor";
  for (std::size_t k = 0; k < std::min(fit.predictors.size(), kMostClassFigures); ++k) {
    const std::vector<double> effects = effects_of(fit.predictors[k], spreads);
    Plot plot{{fmt::format("change in {} per SD", target)}};
    for (const std::size_t j : largest(effects)) {
      const double y = plot.bar(features[j].name, effects[j], series_colour(effects[j] < 0 ? 5 : 4),
                                number_text(effects[j], 3));
      const double reach =
          errors.empty() ? kMissing : 2 * errors[j] * std::abs(spreads[j] / features[j].factor);
      if (!is_missing(reach))
        plot.segment({effects[j] - reach, y}, {effects[j] + reach, y}, {kInk, 1.3}, "± 2 standard errors");
    }
    if (plot.marks.empty()) continue;
    std::ranges::stable_sort(plot.marks, {},
                             [](const Mark& mark) { return mark.kind == Mark::Kind::segments; });
    const std::string suffix =
        fit.predictors.size() > 1 ? " of class " + subject.pipeline.problem.class_names()[k] : "";
    page.figure(
        {fmt::format("coefficients-{}{}", family, suffix), fmt::format("{}: coefficients{}", family, suffix),
         "Each times its feature's standard deviation (SD) in a sample, so that they can be compared." +
             cut_words(effects.size()),
         draw(plot, kHalf)});
  }
}

}  // namespace

void add_weights(const Subject& subject, Page& page) {
  if (const auto* fit = std::get_if<LinearFit>(&subject.pipeline.learned))
    return add_coefficients(subject, *fit, page);
  add_importances(subject, std::get<Ensemble>(subject.pipeline.learned), page);
}

void add_coefficient_table(const Subject& subject, Page& page) {
  const auto* fit = std::get_if<LinearFit>(&subject.pipeline.learned);
  if (fit == nullptr || fit->predictors.size() > 1 || fit->predictors[0].coefficients.empty()) return;
  const std::vector<Feature> features = subject.pipeline.features.features();
  const std::span<const double> errors = errors_of(*fit);
  Grid grid{{"Term of " + subject.name(), "Coefficient, in the data's own units"}, "wrr"};
  if (!errors.empty())
    grid.heading.emplace_back(fit->inference->clustered_errors.empty() ? "Standard error"
                                                                       : "Standard error, clustered by tool");
  for (const std::size_t j : largest(effects_of(fit->predictors[0], spreads_of(subject)))) {
    grid.rows.push_back({features[j].name,
                         number_text(fit->predictors[0].coefficients[j] * features[j].factor),
                         errors.empty() ? "" : number_text(errors[j])});
  }
  page.table(grid);
}

}  // namespace wearcast::report
