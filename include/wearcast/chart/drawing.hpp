#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "wearcast/chart/text.hpp"

namespace wearcast::chart {

using Colour = std::string;

inline constexpr const char* kInk = "#1f2933";
inline constexpr const char* kGrey = "#66727f";
inline constexpr const char* kPale = "#b8c2cc";
inline constexpr const char* kGrid = "#e6eaee";

/// Okabe and Ito's colours, which colour-blind readers can tell apart, without their yellow.
inline constexpr std::size_t kColourCount = 7;
Colour series_colour(std::size_t index);
/// Blue at -1, white at 0 and vermilion at 1.
Colour signed_colour(double value);

struct Point {
  double x = 0;
  double y = 0;
};

struct Font {
  /// start, middle or end.
  const char* anchor = "middle";
  double size = kFontSize;
  Colour colour = kInk;
  bool bold = false;
  /// Vertical text reads upwards.
  bool vertical = false;
};

struct Pen {
  Colour colour = kInk;
  double width = 1;
  double opacity = 1;
  bool dashed = false;
};

/// A picture in pixels, with y downwards.
struct Drawing {
  double width = 0;
  double height = 0;
  std::string body;

  /// `at` is on the text's middle line.
  void text(Point at, std::string_view words, const Font& font = {});
  /// A point that is not finite breaks the line.
  void line(std::span<const Point> points, const Pen& pen);
  void line(Point from, Point to, const Pen& pen);
  /// Each two points are the ends of a segment.
  void segments(std::span<const Point> ends, const Pen& pen);
  void polygon(std::span<const Point> corners, const Pen& pen);
  /// Each two points are opposite corners of a rectangle.
  void rectangles(std::span<const Point> corners, const Pen& pen);
  /// The pen's width is their diameter.
  void dots(std::span<const Point> centres, const Pen& pen);
  /// Adds another drawing, and grows to hold it.
  void place(const Drawing& other, Point corner);

  /// An element that also stands alone as a file. It uses no style sheet, script or identifier.
  std::string svg(std::string_view title) const;
};

}  // namespace wearcast::chart
