#include "wearcast/chart/plot.hpp"

#include "wearcast/core/format.hpp"

#include <algorithm>

#include "wearcast/scaling/records.hpp"

namespace wearcast {
namespace {

using chart::Axis;

constexpr double kPanelWidth = 420;
constexpr double kPanelHeight = 310;

/// Ranks and speed-ups are on scales of doubling, so that the ideal is a straight line.
chart::Drawing panel(std::span<const Measurement> points, bool shows_efficiency) {
  chart::Plot plot{
      .x = {"ranks", Axis::Kind::log2},
      .y = shows_efficiency ? Axis{"efficiency", Axis::Kind::share, {0}} : Axis{"speed-up", Axis::Kind::log2},
      .title =
          fmt::format("{}, {} scaling", shows_efficiency ? "Efficiency" : "Speed-up", points[0].scaling())};
  for (std::size_t i = 0; i < workloads().size(); ++i) {
    std::vector<chart::Point> curve;
    for (const Measurement& point : points) {
      if (point.work == workloads()[i].name)
        curve.push_back(
            {static_cast<double>(point.ranks), shows_efficiency ? point.efficiency : point.speed_up});
    }
    if (curve.empty()) continue;
    plot.line(curve, {chart::series_colour(i), 2}, workloads()[i].name);
    plot.dots(curve, {chart::series_colour(i), 6});
  }
  const double fewest = std::ranges::min(points, {}, &Measurement::ranks).ranks;
  const double most = std::ranges::max(points, {}, &Measurement::ranks).ranks;
  plot.line({{fewest, 1}, {most, shows_efficiency ? 1 : most / fewest}}, {chart::kGrey, 1.2, 1, true},
            "ideal");
  return draw(plot, kPanelWidth, kPanelHeight);
}

}  // namespace

std::string scaling_plot(std::span<const Measurement> measurements, const std::string& title) {
  chart::Drawing drawing{.height = 34};
  drawing.text({12, 16}, title, {.anchor = "start", .size = 15, .bold = true});
  for (const bool is_weak : {false, true}) {
    std::vector<Measurement> points;
    std::ranges::copy_if(measurements, std::back_inserter(points),
                         [&](const Measurement& point) { return point.is_weak == is_weak; });
    if (points.empty()) continue;
    const double top = drawing.height;
    drawing.place(panel(points, false), {6, top});
    drawing.place(panel(points, true), {kPanelWidth + 22, top});
  }
  return drawing.svg(title);
}

}  // namespace wearcast
