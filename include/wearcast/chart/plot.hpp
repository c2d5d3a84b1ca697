#pragma once

#include <optional>
#include <string>
#include <vector>

#include "wearcast/chart/drawing.hpp"
#include "wearcast/core/timestamps.hpp"

namespace wearcast::chart {

struct Axis {
  enum class Kind {
    number,
    /// Has ticks at whole numbers alone.
    count,
    /// Shows 0.25 as 25%.
    share,
    /// Logarithmic, with ticks at powers of ten or of two.
    log10,
    log2,
  };

  std::string title;
  Kind kind = Kind::number;
  /// Values that the range must cover, beside those of the marks.
  std::vector<double> includes;
  /// Categories stand at 0, 1 and so on, from the left or from the top.
  std::vector<std::string> categories;
  /// If set, the values are times in seconds.
  Clock clock = Clock::none;
};

/// Shapes in the data's units. Points that an axis has no place for are left out.
struct Mark {
  enum class Kind { line, dots, polygon, segments, rectangles };

  Kind kind = Kind::line;
  std::vector<Point> points;
  Pen pen;
  /// The legend lists marks that have a name.
  std::string name;
};

/// A dashed line across the whole plot.
struct Guide {
  enum class Kind { horizontal, vertical, diagonal };

  Kind kind = Kind::horizontal;
  double value = 0;
  std::string name;
};

struct Plot {
  Axis x;
  Axis y;
  std::string title;
  std::vector<Mark> marks;
  std::vector<Guide> guides;
  /// Texts at the right edge, one for each of the y axis's categories.
  std::vector<std::string> values;

  void line(std::vector<Point> points, Pen pen, std::string name = "");
  void dots(std::vector<Point> points, Pen pen, std::string name = "");
  /// Fills the area between two lines that have the same x.
  void band(const std::vector<Point>& lower, const std::vector<Point>& upper, Pen pen, std::string name = "");
  void rectangle(Point corner, Point opposite, Pen pen, std::string name = "");
  void segment(Point from, Point to, Pen pen, std::string name = "");
  /// Adds a category to the y axis, with a bar from 0. Returns its y.
  double bar(std::string category, double value, const Colour& colour, std::string text);
};

/// A height of 0 follows from the y axis's categories.
Drawing draw(const Plot& plot, double width, double height = 0);

/// A scatter plot matrix. `lower[i][j]`, for j <= i, has variable j on x and i on y; the diagonal's y axis is
/// not shown. The cells above the diagonal show `coefficients[i][j]`, from -1 to 1.
Drawing draw_pairs(const std::vector<std::vector<Plot>>& lower,
                   const std::vector<std::vector<double>>& coefficients, double width);

}  // namespace wearcast::chart
