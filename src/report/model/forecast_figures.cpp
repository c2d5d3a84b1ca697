#include <algorithm>
#include <array>

#include "model/model_figures.hpp"
#include "wearcast/core/format.hpp"

namespace wearcast::report {
namespace {

using namespace chart;

constexpr std::size_t kTypicalTraces = 2;
constexpr std::size_t kMostSignalFigures = 9;
constexpr std::size_t kMostSignalRows = 50;

/// A short line would be hard to see, and one point has none.
void add_by_step(std::span<const double> values, double first_step, Pen pen, const std::string& name,
                 Plot& plot) {
  std::vector<Point> points;
  for (const double value : values)
    points.push_back({first_step + static_cast<double>(points.size()), value});
  plot.line(points, pen, name);
  pen.width = 6;
  if (points.size() <= 12) plot.dots(points, pen);
}

Figure trace_figure(const ForecastTrace& trace, const std::string& signal, const Quantities& quantities) {
  Plot plot{{"steps ahead", Axis::Kind::count}, {quantities.column(signal).axis()}};
  std::vector<double> measured = trace.past;
  measured.insert(measured.end(), trace.truth.begin(), trace.truth.end());
  add_by_step(measured, 1 - static_cast<double>(trace.past.size()), {kGrey, 1.5}, "measured", plot);
  add_by_step(trace.forecast, 1, {series_colour(0), 2}, "forecast", plot);
  plot.guides.push_back({Guide::Kind::vertical, 0, ""});
  return {(trace.is_worst ? "worst-forecast-" : "forecast-") + signal,
          quantities.listed(signal) + (trace.is_worst ? ": the worst forecast" : ": an example"),
          fmt::format("Made at {}.", trace.place), picture(plot, kThird, 230)};
}

void add_traces(const std::vector<std::string>& signals, const ForecastErrors& errors,
                const Quantities& quantities, Page& page) {
  for (std::size_t signal = 0; signal < signals.size(); ++signal) {
    std::vector<const ForecastTrace*> own;
    for (const ForecastTrace& trace : errors.traces) {
      if (trace.signal != signal) continue;
      if (trace.is_worst) {
        page.figure(trace_figure(trace, signals[signal], quantities));
      } else {
        own.push_back(&trace);
      }
    }
    const std::size_t count = std::min(kTypicalTraces, own.size());
    for (std::size_t k = 0; k < count; ++k)
      page.figure(trace_figure(*own[(2 * k + 1) * own.size() / (2 * count)], signals[signal], quantities));
  }
}

/// `rmse_at(errors, step)` counts steps from 0.
template <class RmseAt>
Plot errors_by_step(std::span<const NamedForecasts> models, std::string title, RmseAt rmse_at) {
  Plot plot{{"steps ahead", Axis::Kind::count}, {.title = std::move(title), .includes = {0}}};
  for (std::size_t i = 0; i < models.size(); ++i) {
    std::vector<double> values(models[i].errors.horizon());
    for (std::size_t step = 0; step < values.size(); ++step) values[step] = rmse_at(models[i].errors, step);
    const bool is_last = i + 1 == models.size();
    add_by_step(
        values, 1,
        models[i].is_baseline ? Pen{is_last ? kInk : kGrey, 1.2, 1, is_last} : Pen{series_colour(i), 2},
        models[i].name, plot);
  }
  return plot;
}

PageTable errors_by_signal(const std::vector<std::string>& signals, std::span<const NamedForecasts> models,
                           const Quantities& quantities) {
  PageTable table{{"Signal"}, 'l' + std::string(models.size(), 'r')};
  for (const NamedForecasts& model : models) table.heading.push_back(model.name);
  for (std::size_t signal = 0; signal < std::min(signals.size(), kMostSignalRows); ++signal) {
    std::vector<std::string>& row = table.rows.emplace_back(1, quantities.column(signals[signal]).axis());
    for (const NamedForecasts& model : models)
      row.push_back(score_text("rmse", model.errors.of_signal(signal).rmse()));
  }
  if (signals.size() > kMostSignalRows)
    table.rows.push_back({fmt::format("and {} more", signals.size() - kMostSignalRows)});
  return table;
}

}  // namespace

Answer signal_errors_answer(const Problem& problem, const Metrics& metrics, const Quantities& quantities) {
  constexpr std::size_t kMostNamed = 8;
  const std::vector<std::string> signals = problem.signals();
  if (problem.task != Task::forecast || signals.size() < 2) return {};
  std::vector<std::string> parts;
  for (std::size_t signal = 0; signal < std::min(signals.size(), kMostNamed); ++signal) {
    const Quantity quantity = quantities.column(signals[signal]);
    parts.push_back(fmt::format(
        "{} for {}", quantity.amount(score_text("rmse", metrics.forecasts.of_signal(signal).rmse())),
        quantity.name));
  }
  return {"And in each signal's unit?",
          fmt::format("The RMSE is {}.{}", in_prose(parts),
                      signals.size() > kMostNamed ? " The others are under Errors by signal." : "")};
}

void add_forecast_sections(const Problem& problem, const Quantities& quantities,
                           std::vector<NamedForecasts> models, const Metrics& last_period,
                           const Metrics& last_value, Page& page) {
  models.push_back({"baseline: last period", last_period.forecasts, true});
  models.push_back({"baseline: last value", last_value.forecasts, true});
  const std::vector<std::string> signals = problem.signals();
  page.section("Example forecasts");
  page.paragraph(
      fmt::format("These forecasts are from the {}. Each is made at the dashed line, from the measurements "
                  "up to then. The worst has the largest errors of all scored forecasts, and the examples "
                  "are spread evenly over the data.",
                  models.front().name));
  add_traces(signals, models.front().errors, quantities, page);

  page.section("Errors by step");
  const bool are_several = signals.size() > 1;
  const Plot of_all = errors_by_step(
      models, are_several ? metric_quantity("rmse", quantities).axis() : quantities.label().axis("RMSE of "),
      [](const ForecastErrors& errors, std::size_t step) { return errors.of_step(step).rmse(); });
  page.figure({"errors-by-step", "The error at each step ahead",
               fmt::format("From the same {} as the table of scores. A model is useful as far ahead as its "
                           "line stays below both baselines. One baseline repeats the last value. The other "
                           "repeats the last period of any cycle in the signal, such as the last day.",
                           counted(models.front().errors.rows, "forecast")),
               picture(of_all, kWhole, 320)});
  if (!are_several) return;

  page.section("Errors by signal");
  page.paragraph("The RMSE over all steps, in each signal's own unit.");
  page.table(errors_by_signal(signals, models, quantities));
  const std::array<NamedForecasts, 3> shown{{models.front(), models[models.size() - 2], models.back()}};
  for (std::size_t signal = 0; signal < std::min(signals.size(), kMostSignalFigures); ++signal) {
    const Plot plot = errors_by_step(shown, Quantity{"RMSE", quantities.column(signals[signal]).unit}.axis(),
                                     [&](const ForecastErrors& errors, std::size_t step) {
                                       return errors.by_output[signal * problem.horizon + step].rmse();
                                     });
    page.figure({"errors-by-step-" + signals[signal], quantities.listed(signals[signal]), "",
                 picture(plot, kThird, 260)});
  }
}

}  // namespace wearcast::report
