#include "wearcast/core/format.hpp"

#include <algorithm>

#include "explore/data_figures.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::report {
namespace {

using namespace chart;

constexpr const char* kBand = "#cbd4dd";

Axis time_axis(const Exploration& found, const Quantities& quantities) {
  const Timing& timing = found.timing;
  const auto order = std::ranges::find(found.columns, found.problem.roles.order, &ColumnSummary::name);
  const bool has_order = order != found.columns.end() && !order->is_text && order->missing == 0;
  if (!has_order)
    return {timing.traced_tools.size() > 1 ? fmt::format("row of the {}", found.tool_noun()) : "row",
            Axis::Kind::count};
  const Quantity time = quantities.column(order->name);
  if (!timing.from_start) return {.title = order->time ? time.name : time.axis(), .clock = order->time.clock};
  const std::string since = fmt::format(" since the {}'s first row", found.tool_noun());
  return {
      (order->time ? Quantity{"time" + since, "seconds"} : Quantity{time.name + since, time.unit}).axis()};
}

Picture trace_picture(const Exploration& found, const Quantities& quantities, const Quantity& signal,
                      const Trace& trace) {
  const Timing& timing = found.timing;
  Plot plot{time_axis(found, quantities), {signal.axis()}};
  std::vector<Point> lower;
  std::vector<Point> upper;
  for (std::size_t bin = 0; bin <= timing.times.size(); ++bin) {
    if (bin < timing.times.size() && !is_missing(trace.least[bin])) {
      lower.push_back({timing.times[bin], trace.least[bin]});
      upper.push_back({timing.times[bin], trace.most[bin]});
    } else if (!lower.empty()) {
      // A band of one bin has no area.
      if (lower.size() == 1) plot.segment(lower[0], upper[0], {kBand, 2});
      plot.band(lower, upper, {kBand}, "range of all rows");
      lower.clear();
      upper.clear();
    }
  }
  for (std::size_t tool = 0; tool < trace.averages.size(); ++tool) {
    std::vector<Point> points;
    for (std::size_t bin = 0; bin < timing.times.size(); ++bin) {
      if (!is_missing(timing.traced_times[tool][bin]))
        points.push_back({timing.traced_times[tool][bin], trace.averages[tool][bin]});
    }
    if (points.size() <= 25) plot.dots(points, {series_colour(tool), 5});
    plot.line(points, {series_colour(tool), 1.6},
              trace.averages.size() > 1 ? fmt::format("{} {}", found.tool_noun(), timing.traced_tools[tool])
                                        : "moving average");
  }
  return picture(plot, kHalf, 250);
}

void add_memory_figures(const Exploration& found, const Quantities& quantities, Page& page) {
  const Timing& timing = found.timing;
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < found.signals.size() && timing.lags.size() > 2; ++i) {
    if (std::ranges::count(found.drawn, found.signals[i]) > 0 &&
        !is_missing(timing.memories[i].autocorrelation[0]))
      order.push_back(i);
  }
  if (order.empty()) return;
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return timing.memories[i].rows; });
  const std::size_t count = std::min<std::size_t>(order.size(), 6);
  Plot curves{{"lag (rows)", Axis::Kind::log10}, {.title = "autocorrelation", .includes = {1}}};
  curves.guides.push_back({Guide::Kind::horizontal, 0});
  for (std::size_t k = 0; k < count; ++k) {
    const std::size_t i = order[k * (order.size() - 1) / std::max<std::size_t>(count - 1, 1)];
    std::vector<Point> points;
    // Beyond 0, lags so far apart would draw a cycle as a zigzag.
    for (std::size_t lag = 0; lag < timing.lags.size() && (lag < 2 || points.back().y > 0); ++lag)
      points.push_back({static_cast<double>(timing.lags[lag]), timing.memories[i].autocorrelation[lag]});
    curves.line(points, {series_colour(k), 1.8}, listed_name(found, quantities, found.signals[i]));
  }
  Plot bars{{"memory (rows)", Axis::Kind::count}};
  for (const std::size_t i : order)
    bars.bar(listed_name(found, quantities, found.signals[i]), timing.memories[i].rows, series_colour(0),
             fixed_text(timing.memories[i].rows, 0));
  page.figure(
      {"autocorrelation", "Autocorrelation",
       fmt::format(
           "The correlation of a signal with its own value so many rows earlier, within each {}{}. Each line "
           "stops where it reaches 0{}.",
           found.tool_noun(), found.condition_effect ? " and adjusted for the conditions" : "",
           count < order.size() ? ". The signals drawn range from the longest memory to the shortest" : ""),
       picture(curves, kHalf, 340)});
  page.figure(
      {"memory", "Each signal's memory",
       "The lag at which the autocorrelation has fallen to 37% (1/e) of its value at lag 1. Averaging over "
       "fewer rows than this removes noise and keeps the trend. Pure noise has no memory.",
       picture(bars, kHalf)});
}

}  // namespace

void add_time_figures(const Exploration& found, const Quantities& quantities, Page& page) {
  const Timing& timing = found.timing;
  if (found.drawn.empty() || timing.times.size() < 2) return;
  page.paragraph(fmt::format(
      "Each line is a moving average over {}, centred on its row{}. The grey band reaches from the lowest to "
      "the highest "
      "value of all rows, so no spike is lost.",
      counted(timing.window, "row"),
      timing.traced_tools.size() > 1 ? ", for " + counted(std::ssize(timing.traced_tools), found.tool_noun())
                                     : ""));
  for (std::size_t i = 0; i < found.drawn.size(); ++i) {
    const std::string& name = found.columns[found.drawn[i]].name;
    const Quantity signal = quantity_of(found, quantities, found.drawn[i]);
    page.figure({"time-" + name, signal.name + " over time", "",
                 trace_picture(found, quantities, signal, timing.traces[i])});
  }
  page.section("Memory");
  add_memory_figures(found, quantities, page);
}

}  // namespace wearcast::report
