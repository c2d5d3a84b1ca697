// The top of `explore`'s page: which signals follow the label.
#include <algorithm>
#include <cmath>
#include <set>

#include "explore/data_figures.hpp"
#include "wearcast/core/format.hpp"

namespace wearcast::report {
namespace {

using namespace chart;

constexpr std::size_t kMostLeadingSignals = 10;
constexpr double kWeakCorrelation = 0.3;

struct Follower {
  std::size_t column = 0;
  double correlation = kMissing;
  /// With over two classes, the one that it tells best from the others.
  std::string of_class;
};

/// Pearson's correlation of the values with being of one class.
double correlation_with_class(std::span<const double> values, std::span<const double> classes, double code) {
  double rows = 0;
  double mean = 0;
  double squares = 0;
  double members = 0;
  double mean_of_members = 0;
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (is_missing(values[row]) || is_missing(classes[row])) continue;
    const double away = values[row] - mean;
    mean += away / ++rows;
    squares += away * (values[row] - mean);
    if (classes[row] == code) mean_of_members += (values[row] - mean_of_members) / ++members;
  }
  if (members == 0 || members == rows || !(squares > 0)) return kMissing;
  return (mean_of_members - mean) * std::sqrt(members * rows / (rows - members) / squares);
}

Follower follower_of(const Exploration& found, std::size_t column) {
  Follower best{column, found.with_label[column]};
  const Column& classes = found.sample.classes;
  for (std::size_t k = 0; k < classes.levels.size(); ++k) {
    const double r = correlation_with_class(found.sampled(column), classes.values, static_cast<double>(k));
    if (std::abs(r) > (is_missing(best.correlation) ? -1 : std::abs(best.correlation)))
      best = {column, r, classes.levels[k]};
  }
  return best;
}

std::string strongest_text(const Exploration& found, const Quantities& quantities,
                           std::span<const Follower> signals) {
  const auto listed = [&](const Follower& signal) {
    return fmt::format("{} (r = {}{})", quantities.listed(found.columns[signal.column].name),
                       fixed_text(signal.correlation, 2),
                       signal.of_class.empty() ? "" : " with class " + signal.of_class);
  };
  const std::string& label = quantities.label().name;
  if (std::abs(signals[0].correlation) < kWeakCorrelation) {
    return fmt::format(
        "No single signal follows {} closely. The nearest is {}. A model may still find a curved relation, "
        "or one in several signals together.",
        label, listed(signals[0]));
  }
  std::vector<std::string> names;
  for (const Follower& signal : signals.first(std::min<std::size_t>(signals.size(), 3))) {
    if (std::abs(signal.correlation) >= kWeakCorrelation) names.push_back(listed(signal));
  }
  return fmt::format("The {} {} most closely {} {}.",
                     names.size() > 1 ? "signals that follow" : "signal that follows", label,
                     names.size() > 1 ? "are" : "is", in_prose(names));
}

Figure correlation_bars(const Exploration& found, const Quantities& quantities,
                        std::span<const Follower> signals) {
  const bool by_class = !signals[0].of_class.empty();
  Plot plot{{.title = "correlation with " + (by_class ? "the class in brackets" : quantities.label().name),
             .includes = {-1, 1}}};
  for (const auto& [column, r, of_class] : signals.first(std::min(signals.size(), kMostLeadingSignals))) {
    plot.bar(Quantity{quantities.listed(found.columns[column].name), of_class}.axis(), r,
             series_colour(r < 0 ? 0 : 1), fixed_text(r, 2));
  }
  const auto rows = std::ssize(found.sample.groups);
  std::string caption = by_class && rows < found.rows
                            ? fmt::format("From a sample of {}.", counted(rows, "row"))
                            : "From all rows.";
  if (by_class) caption += " Each signal is shown with the class that it tells best from the others.";
  if (signals.size() > kMostLeadingSignals)
    caption += fmt::format(" The strongest {} of {} signals are drawn.", kMostLeadingSignals, signals.size());
  return {"label-correlations", "Correlation with the label", caption, picture(plot, kHalf)};
}

Figure strongest_signal_figure(const Exploration& found, const Quantities& quantities, std::size_t signal,
                               std::size_t label) {
  Plot plot{{quantities.label().axis()}, {quantity_of(found, quantities, signal).axis()}};
  add_scatter(found, found.sampled(label), found.sampled(signal), 4, plot);
  return {"strongest-signal", "The closest signal against the label", sample_text(found),
          picture(plot, kHalf, 260)};
}

}  // namespace

void add_leading_signals(const Exploration& found, const Quantities& quantities,
                         std::span<const Finding> findings, Page& page) {
  if (!found.label || found.signals.empty()) return;
  page.section("Which signals follow the label");
  std::set<std::string> suspect;
  for (const Finding& finding : findings) {
    if (finding.is_serious) suspect.insert(finding.leave_out.begin(), finding.leave_out.end());
  }
  std::vector<Follower> signals;
  std::vector<std::string> left_out;
  for (const std::size_t j : found.signals) {
    if (suspect.contains(found.columns[j].name)) {
      left_out.push_back(quantities.listed(found.columns[j].name));
    } else if (const Follower signal = follower_of(found, j); !is_missing(signal.correlation)) {
      signals.push_back(signal);
    }
  }
  std::ranges::stable_sort(signals, std::greater(),
                           [](const Follower& signal) { return std::abs(signal.correlation); });
  if (!signals.empty()) {
    page.paragraph(strongest_text(found, quantities, signals), true);
    page.define("r",
                "Pearson's correlation: 1 if a signal rises in a straight line with the label, −1 if it "
                "falls so, and 0 if there is no such trend.");
  }
  if (!left_out.empty())
    page.paragraph(
        fmt::format("Left out here, because of a warning under Findings: {}.", list_names(left_out, 6)));
  if (signals.empty()) return;
  page.figure(correlation_bars(found, quantities, signals));
  if (found.class_rows.empty() && !is_missing(found.correlation(signals[0].column, *found.label)))
    page.figure(strongest_signal_figure(found, quantities, signals[0].column, *found.label));
}

}  // namespace wearcast::report
