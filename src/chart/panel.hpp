#pragma once

#include "scale.hpp"

namespace wearcast::chart {

/// The distance between two lines of one title or name.
inline constexpr double kLineHeight = 14;

/// One coordinate of all marks and guides.
std::vector<double> values_along(const Plot& plot, double Point::*coordinate);

/// The place of a plot's frame in a drawing, with its scales.
struct Panel {
  double left;
  double top;
  double width;
  double height;
  const Scale& x;
  const Scale& y;

  Point at(Point value) const { return {left + x.pixel(value.x), top + height - y.pixel(value.y)}; }

  void draw_marks(const Plot& plot, Drawing& drawing) const;
  /// Labels stay between `least` and `most`. The title may take two lines.
  void draw_x_axis(const std::string& title, double least, double most, Drawing& drawing) const;
  void draw_y_labels(const Colour& colour, Drawing& drawing) const;
};

/// The named marks and guides, in as many lines as that width takes.
Drawing legend_of(const Plot& plot, double width);

}  // namespace wearcast::chart
