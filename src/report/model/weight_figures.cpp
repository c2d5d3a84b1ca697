#include "wearcast/core/format.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/model_figures.hpp"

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

std::string largest_drawn_text(std::size_t features) {
  return features > kMostFeatures ? fmt::format(" The largest {} of {} are drawn.", kMostFeatures, features)
                                  : "";
}

void add_importances(const ReportedModel& reported, std::span<const double> shares, Page& page) {
  const std::vector<Feature> features = reported.pipeline.features.features();
  Plot plot{{"share of the model's improvement", Axis::Kind::share}};
  for (const std::size_t j : largest(shares))
    plot.bar(reported.quantities.listed(features[j].name), shares[j], series_colour(0),
             fixed_text(100 * shares[j], 1) + '%');
  if (plot.marks.empty()) return;
  page.figure({"importances-" + reported.name(), reported.title() + ": importance of features",
               "How much the trees' splits on each feature reduced the training error. Correlated features "
               "share their importance." +
                   largest_drawn_text(shares.size()),
               picture(plot, kHalf)});
}

/// Each feature's standard deviation in the sample, as the learner sees it.
std::vector<double> spreads_of(const ReportedModel& reported) {
  const Design design = reported.pipeline.features.apply(reported.sample.table);
  std::vector<BlockReader> readers(design.features.size());
  std::ranges::transform(design.features, readers.begin(), &Feature::reader);
  std::vector<double> spreads;
  for (const Moments& seen : moments(Communicator::self(), readers, reported.sample.sampled))
    spreads.push_back(
        std::sqrt(seen.squares / static_cast<double>(std::max<std::int64_t>(seen.count - 1, 1))));
  return spreads;
}

std::vector<double> effects_of(std::span<const double> coefficients, std::vector<double> spreads) {
  std::ranges::transform(coefficients, spreads, spreads.begin(), std::multiplies());
  return spreads;
}

void add_coefficients(const ReportedModel& reported, const ModelDetails& details, Page& page) {
  const std::vector<Feature> features = reported.pipeline.features.features();
  const std::vector<double> spreads = spreads_of(reported);
  const std::span<const double> errors = details.standard_errors;
  const std::string& family = reported.name();
  const std::string target =
      details.coefficient_target.empty() ? reported.label().axis() : details.coefficient_target;
  for (std::size_t k = 0; k < std::min(details.coefficients.size(), kMostClassFigures); ++k) {
    const std::vector<double> effects = effects_of(details.coefficients[k], spreads);
    Plot plot{{fmt::format("change in {}", target)}};
    for (const std::size_t j : largest(effects)) {
      const double y = plot.bar(reported.quantities.listed(features[j].name), effects[j],
                                series_colour(effects[j] < 0 ? 5 : 4), number_text(effects[j], 3));
      const double reach =
          errors.empty() ? kMissing : 2 * errors[j] * std::abs(spreads[j] / features[j].factor);
      if (!is_missing(reach))
        plot.segment({effects[j] - reach, y}, {effects[j] + reach, y}, {kInk, 1.3}, "± 2 standard errors");
    }
    if (plot.marks.empty()) continue;
    std::ranges::stable_sort(plot.marks, {},
                             [](const Mark& mark) { return mark.kind == Mark::Kind::segments; });
    const std::string suffix =
        details.coefficients.size() > 1 ? " of class " + reported.pipeline.problem.class_names()[k] : "";
    page.figure({fmt::format("coefficients-{}{}", family, suffix),
                 fmt::format("{}: coefficients{}", reported.title(), suffix),
                 "The change when one feature rises by one standard deviation and the others stay fixed. "
                 "Standard deviations are from a sample of the rows." +
                     largest_drawn_text(effects.size()),
                 picture(plot, kHalf)});
  }
}

}  // namespace

void add_weights(const ReportedModel& reported, Page& page) {
  const ModelDetails details = reported.pipeline.model->details();
  if (!details.coefficients.empty()) add_coefficients(reported, details, page);
  add_importances(reported, details.importances, page);
}

void add_coefficient_table(const ReportedModel& reported, Page& page) {
  const ModelDetails details = reported.pipeline.model->details();
  if (details.coefficients.size() != 1 || details.coefficients[0].empty()) return;
  const std::vector<Feature> features = reported.pipeline.features.features();
  const std::span<const double> errors = details.standard_errors;
  PageTable table{{"Feature", "Coefficient"}, "wrr"};
  if (!errors.empty())
    table.heading.emplace_back(details.errors_are_clustered ? "Standard error, clustered by tool"
                                                            : "Standard error");
  for (const std::size_t j : largest(effects_of(details.coefficients[0], spreads_of(reported)))) {
    table.rows.push_back({reported.quantities.feature(features[j].name).axis(),
                          number_text(details.coefficients[0][j] * features[j].factor),
                          errors.empty() ? "" : number_text(errors[j])});
  }
  page.paragraph(
      fmt::format("{}: each coefficient is the change in {} when its feature rises by 1 in its own unit.{}",
                  reported.title(),
                  details.coefficient_target.empty() ? reported.label().axis() : details.coefficient_target,
                  errors.empty() ? "" : " Its standard error says how uncertain it is."));
  page.table(table);
}

}  // namespace wearcast::report
