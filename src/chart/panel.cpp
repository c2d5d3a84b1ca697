#include "panel.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace wearcast::chart {
namespace {

const Pen& guide_pen() {
  static const Pen pen{kGrey, 1.2, 1, true};
  return pen;
}

void draw_shapes(Mark::Kind kind, std::span<const Point> points, const Pen& pen, Drawing& drawing) {
  switch (kind) {
    case Mark::Kind::line:
      return drawing.line(points, pen);
    case Mark::Kind::dots:
      return drawing.dots(points, pen);
    case Mark::Kind::polygon:
      return drawing.polygon(points, pen);
    case Mark::Kind::segments:
      return drawing.segments(points, pen);
    case Mark::Kind::rectangles:
      return drawing.rectangles(points, pen);
  }
}

/// The ends of the line y = x, where the x and y ranges overlap.
std::array<Point, 2> diagonal_of(const Plot& plot) {
  std::array<double, 2> ends{-HUGE_VAL, HUGE_VAL};
  for (const auto& [axis, coordinate] : {std::pair(&plot.x, &Point::x), std::pair(&plot.y, &Point::y)}) {
    std::vector<double> values = values_along(plot, coordinate);
    values.insert(values.end(), axis->includes.begin(), axis->includes.end());
    std::erase_if(values, [](double value) { return !std::isfinite(value); });
    if (values.empty()) continue;
    ends = {std::max(ends[0], std::ranges::min(values)), std::min(ends[1], std::ranges::max(values))};
  }
  if (ends[0] > ends[1]) ends.fill(HUGE_VAL);
  return {{{ends[0], ends[0]}, {ends[1], ends[1]}}};
}

}  // namespace

std::vector<double> values_along(const Plot& plot, double Point::*coordinate) {
  std::vector<double> values;
  for (const Mark& mark : plot.marks) {
    for (const Point& point : mark.points) values.push_back(point.*coordinate);
  }
  for (const Guide& guide : plot.guides) {
    if (guide.kind == (coordinate == &Point::x ? Guide::Kind::vertical : Guide::Kind::horizontal))
      values.push_back(guide.value);
  }
  return values;
}

void Panel::draw_marks(const Plot& plot, Drawing& drawing) const {
  const double bottom = top + height;
  std::vector<Point> points;
  for (const Tick& tick : plot.x.categories.empty() ? x.ticks() : std::vector<Tick>())
    points.insert(points.end(), {{left + tick.pixel, top}, {left + tick.pixel, bottom}});
  for (const Tick& tick : plot.y.categories.empty() ? y.ticks() : std::vector<Tick>())
    points.insert(points.end(), {{left, bottom - tick.pixel}, {left + width, bottom - tick.pixel}});
  drawing.segments(points, {kGrid});
  for (const Mark& mark : plot.marks) {
    points.resize(mark.points.size());
    std::ranges::transform(mark.points, points.begin(), [&](Point value) { return at(value); });
    draw_shapes(mark.kind, points, mark.pen, drawing);
  }
  for (const Guide& guide : plot.guides) {
    const Point place = at({guide.value, guide.value});
    if (guide.kind == Guide::Kind::horizontal)
      drawing.line({left, place.y}, {left + width, place.y}, guide_pen());
    if (guide.kind == Guide::Kind::vertical) drawing.line({place.x, top}, {place.x, bottom}, guide_pen());
    if (guide.kind == Guide::Kind::diagonal) {
      const auto [from, to] = diagonal_of(plot);
      drawing.line(at(from), at(to), guide_pen());
    }
  }
  drawing.segments(
      std::array<Point, 4>{{{left, top}, {left, bottom}, {left, bottom}, {left + width, bottom}}}, {kPale});
}

void Panel::draw_x_axis(const std::string& title, double least, double most, Drawing& drawing) const {
  const double bottom = top + height;
  std::vector<Point> ends;
  double taken = -HUGE_VAL;
  for (const Tick& tick : x.ticks()) {
    const double place = left + tick.pixel;
    const double half = text_width(tick.label) / 2;
    const double centre = std::max(std::min(place, most - half), least + half);
    ends.insert(ends.end(), {{place, bottom}, {place, bottom + 4}});
    if (centre - half < taken + 3) continue;
    drawing.text({centre, bottom + 14}, tick.label, {.colour = kGrey});
    taken = centre + half;
  }
  drawing.segments(ends, {kPale});
  double down = bottom + 33;
  for (const std::string& words : in_two_lines(title, most - least)) {
    const double half = text_width(words) / 2;
    drawing.text({std::max(std::min(left + width / 2, most - half), least + half), down}, words);
    down += kLineHeight;
  }
}

void Panel::draw_y_labels(const Colour& colour, Drawing& drawing) const {
  for (const Tick& tick : y.ticks())
    drawing.text({left - 7, top + height - tick.pixel}, tick.label, {.anchor = "end", .colour = colour});
}

Drawing legend_of(const Plot& plot, double width) {
  constexpr double kLine = 18;
  constexpr double kKey = 24;
  Drawing legend{width};
  Point next{0, kLine / 2};
  std::vector<std::string> named;
  const auto add = [&](const std::string& name, Mark::Kind kind, Pen pen) {
    if (name.empty() || std::ranges::count(named, name) > 0) return;
    named.push_back(name);
    const std::string words = shortened(name, std::min(260.0, width - kKey));
    if (next.x + kKey + text_width(words) > width) next = {0, next.y + kLine};
    const auto [x, y] = next;
    if (kind == Mark::Kind::dots) {
      legend.dots(std::array{Point{x + 12, y}}, {pen.colour, 8});
    } else if (kind == Mark::Kind::line || kind == Mark::Kind::segments) {
      pen.width = std::min(pen.width, 9.0);
      legend.line({x, y}, {x + 18, y}, pen);
    } else {
      legend.rectangles(std::array<Point, 2>{{{x + 2, y - 5}, {x + 18, y + 5}}}, pen);
    }
    legend.text({x + kKey, y}, words, {.anchor = "start"});
    next.x += kKey + text_width(words) + 16;
    legend.height = y + kLine / 2;
  };
  for (const Mark& mark : plot.marks) add(mark.name, mark.kind, mark.pen);
  for (const Guide& guide : plot.guides) add(guide.name, Mark::Kind::line, guide_pen());
  return legend;
}

}  // namespace wearcast::chart
