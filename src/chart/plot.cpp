#include "wearcast/chart/plot.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "panel.hpp"

namespace wearcast::chart {
namespace {

/// Room for the ticks' labels and the title.
constexpr double kBelowFrame = 44;
constexpr double kTitleWidth = 22;

/// Adds a segment or rectangle to the mark that has the same pen and name, or else as a new mark.
void add_pair(Plot& plot, Mark mark) {
  const auto same = std::ranges::find_if(plot.marks, [&](const Mark& other) {
    return other.kind == mark.kind && other.name == mark.name && other.pen.colour == mark.pen.colour &&
           other.pen.width == mark.pen.width && other.pen.opacity == mark.pen.opacity;
  });
  if (same == plot.marks.end()) return plot.marks.push_back(std::move(mark));
  same->points.insert(same->points.end(), mark.points.begin(), mark.points.end());
}

/// The room that a second line of the text takes.
double second_line(std::string_view text, double width) {
  return in_two_lines(text, width).size() > 1 ? kLineHeight : 0;
}

/// `middle` is that of the first line.
void draw_y_title(std::string_view title, Point middle, double length, Drawing& drawing) {
  for (const std::string& words : in_two_lines(title, length)) {
    drawing.text(middle, words, {.vertical = true});
    middle.x += kLineHeight;
  }
}

/// Names each category of the y axis, in one line or two.
void draw_names(const std::vector<std::vector<std::string>>& names, const Panel& panel, Drawing& drawing) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    double down = panel.at({0, static_cast<double>(i)}).y - (names[i].size() > 1 ? kLineHeight / 2 : 0);
    for (const std::string& words : names[i]) {
      drawing.text({panel.left - 7, down}, words, {.anchor = "end"});
      down += kLineHeight;
    }
  }
}

}  // namespace

void Plot::line(std::vector<Point> points, Pen pen, std::string name) {
  marks.push_back({Mark::Kind::line, std::move(points), std::move(pen), std::move(name)});
}

void Plot::dots(std::vector<Point> points, Pen pen, std::string name) {
  marks.push_back({Mark::Kind::dots, std::move(points), std::move(pen), std::move(name)});
}

void Plot::band(const std::vector<Point>& lower, const std::vector<Point>& upper, Pen pen, std::string name) {
  Mark& mark = marks.emplace_back(Mark{Mark::Kind::polygon, lower, std::move(pen), std::move(name)});
  mark.points.insert(mark.points.end(), upper.rbegin(), upper.rend());
}

void Plot::rectangle(Point corner, Point opposite, Pen pen, std::string name) {
  add_pair(*this, {Mark::Kind::rectangles, {corner, opposite}, std::move(pen), std::move(name)});
}

void Plot::segment(Point from, Point to, Pen pen, std::string name) {
  add_pair(*this, {Mark::Kind::segments, {from, to}, std::move(pen), std::move(name)});
}

double Plot::bar(std::string category, double value, const Colour& colour, std::string text) {
  const auto place = static_cast<double>(y.categories.size());
  if (place == 0) x.includes.push_back(0);
  y.categories.push_back(std::move(category));
  values.push_back(std::move(text));
  rectangle({0, place - 0.34}, {value, place + 0.34}, {colour});
  return place;
}

Drawing draw(const Plot& plot, double width, double height) {
  Drawing drawing{width};
  const double heading = plot.title.empty() ? 2 : 24;
  const Drawing legend = legend_of(plot, width - 12);
  const double top = heading + legend.height + 8;
  const auto categories = static_cast<double>(plot.y.categories.size());
  Axis y_axis = plot.y;
  std::vector<std::vector<std::string>> names;
  // A browser's rounding of each letter's width adds up in a very long line.
  const double name_width = std::min(0.46 * width, 240.0);
  bool has_long_names = false;
  for (std::string& name : y_axis.categories) {
    names.push_back(height > 0 ? std::vector{shortened(name, name_width)} : in_two_lines(name, name_width));
    has_long_names = has_long_names || names.back().size() > 1;
    // The scale leaves room for the widest line.
    name = std::ranges::max(names.back(), {}, [](const std::string& line) { return text_width(line); });
  }
  const double row_height = has_long_names ? 33 : categories > 8 ? 20 : 28;
  const double frame_height =
      height > 0 ? std::max(height - top - kBelowFrame, 80.0) : std::max(categories * row_height, 84.0);
  drawing.height = top + frame_height + kBelowFrame + second_line(plot.x.title, width - 4);
  drawing.text({6, 12}, shortened(plot.title, width - 12, 14.5),
               {.anchor = "start", .size = 13, .bold = true});

  const Scale y(y_axis, values_along(plot, &Point::y), frame_height, false);
  const double left = (plot.y.title.empty() ? 4 : kTitleWidth) +
                      second_line(plot.y.title, frame_height + 16) + y.widest_label() + 9;
  double right = 14;
  for (const std::string& value : plot.values) right = std::max(right, text_width(value) + 14);
  const double frame_width = std::max(width - left - right, 40.0);
  const Scale x(plot.x, values_along(plot, &Point::x), frame_width, true);

  const Panel panel{left, top, frame_width, frame_height, x, y};
  panel.draw_marks(plot, drawing);
  panel.draw_x_axis(plot.x.title, 2, width - 2, drawing);
  if (has_long_names) {
    draw_names(names, panel, drawing);
  } else {
    panel.draw_y_labels(categories > 0 ? kInk : kGrey, drawing);
  }
  draw_y_title(plot.y.title, {9, top + frame_height / 2}, frame_height + 16, drawing);
  for (std::size_t i = 0; i < plot.values.size(); ++i)
    drawing.text({width - 4, panel.at({0, static_cast<double>(i)}).y}, plot.values[i], {.anchor = "end"});
  drawing.place(legend, {6, heading});
  return drawing;
}

Drawing draw_pairs(const std::vector<std::vector<Plot>>& lower,
                   const std::vector<std::vector<double>>& coefficients, double width) {
  constexpr double kGap = 14;
  const std::size_t count = lower.size();
  const double side = std::min(200.0, (width - 90) / static_cast<double>(count) - kGap);
  std::vector<Scale> x_scales;
  std::vector<Scale> y_scales;
  double left = kTitleWidth + 9;
  double for_titles = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const Plot& own = lower[i][i];
    x_scales.emplace_back(own.x, values_along(own, &Point::x), side, true);
    y_scales.emplace_back(own.x, values_along(own, &Point::x), side, false);
    left = std::max(left, kTitleWidth + 9 + y_scales.back().widest_label());
    for_titles = std::max(for_titles, second_line(own.x.title, side));
  }
  left += for_titles;
  const double extent = static_cast<double>(count) * (side + kGap);
  const Drawing legend = legend_of(lower.back().front(), left + extent - 12);
  const double top = legend.height + 10;
  Drawing drawing{left + extent, top + extent - kGap + kBelowFrame + for_titles};
  drawing.place(legend, {6, 2});
  for (std::size_t i = 0; i < count; ++i) {
    const double down = top + static_cast<double>(i) * (side + kGap);
    draw_y_title(lower[i][i].x.title, {9, down + side / 2}, side, drawing);
    for (std::size_t j = 0; j < count; ++j) {
      const double along = left + static_cast<double>(j) * (side + kGap);
      if (j > i) {
        const double value = coefficients[j][i];
        drawing.rectangles(std::array<Point, 2>{{{along, down}, {along + side, down + side}}},
                           {std::isfinite(value) ? signed_colour(0.55 * value) : kGrid});
        drawing.text({along + side / 2, down + side / 2}, "r = " + fixed_text(value, 2), {.size = 15});
        continue;
      }
      const Plot& plot = lower[i][j];
      const Scale counts(plot.y, values_along(plot, &Point::y), side, false);
      const Panel panel{along, down, side, side, x_scales[j], i == j ? counts : y_scales[i]};
      panel.draw_marks(plot, drawing);
      if (j == 0 && i > 0) panel.draw_y_labels(kGrey, drawing);
      if (i + 1 == count) panel.draw_x_axis(lower[j][j].x.title, along - 4, along + side + 4, drawing);
    }
  }
  return drawing;
}

}  // namespace wearcast::chart
