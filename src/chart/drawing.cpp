#include "wearcast/chart/drawing.hpp"

#include "wearcast/core/format.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace wearcast::chart {
namespace {

bool is_finite(Point point) { return std::isfinite(point.x) && std::isfinite(point.y); }

/// Formats to a tenth of a pixel. fmt's floating point would noticeably slow a small study's report.
std::string pixels(double value) {
  const long long tenths = std::llround(std::abs(value) * 10);
  std::string text = (value < 0 && tenths > 0 ? "-" : "") + std::to_string(tenths / 10);
  if (tenths % 10 != 0) text += {'.', static_cast<char>('0' + tenths % 10)};
  return text;
}

std::string to(char command, Point point) { return command + pixels(point.x) + ' ' + pixels(point.y); }

std::string stroke(const std::string& path, const Pen& pen, bool round) {
  if (path.empty()) return "";
  return fmt::format("<path d='{}' fill='none' stroke='{}' stroke-width='{}'{}{}{}/>\n", path, pen.colour,
                     pixels(pen.width),
                     pen.opacity < 1 ? fmt::format(" stroke-opacity='{}'", pen.opacity) : "",
                     pen.dashed ? " stroke-dasharray='5 4'" : "",
                     round && !pen.dashed ? " stroke-linecap='round' stroke-linejoin='round'" : "");
}

std::string fill(const std::string& path, const Pen& pen) {
  if (path.empty()) return "";
  return fmt::format("<path d='{}' fill='{}'{}/>\n", path, pen.colour,
                     pen.opacity < 1 ? fmt::format(" fill-opacity='{}'", pen.opacity) : "");
}

}  // namespace

Colour series_colour(std::size_t index) {
  constexpr std::array<const char*, kColourCount> kColours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                                           "#e69f00", "#56b4e9", "#333333"};
  return kColours[index % kColourCount];
}

Colour signed_colour(double value) {
  using Rgb = std::array<double, 3>;
  constexpr std::array<Rgb, 5> kStops{
      {{8, 81, 148}, {126, 182, 220}, {250, 250, 250}, {243, 170, 120}, {176, 62, 0}}};
  const double place = 2 * (std::clamp(value, -1.0, 1.0) + 1);
  const auto stop = std::min<std::size_t>(static_cast<std::size_t>(place), 3);
  Colour colour = "#";
  for (std::size_t k = 0; k < 3; ++k) {
    const double step = kStops[stop + 1][k] - kStops[stop][k];
    colour +=
        fmt::format("{:02x}", std::lround(kStops[stop][k] + step * (place - static_cast<double>(stop))));
  }
  return colour;
}

void Drawing::text(Point at, std::string_view words, const Font& font) {
  if (words.empty()) return;
  // Not every program that imports SVG knows dominant-baseline.
  const double drop = 0.35 * font.size;
  body += font.vertical ? fmt::format("<text transform='translate({} {}) rotate(-90)'", pixels(at.x + drop),
                                      pixels(at.y))
                        : fmt::format("<text x='{}' y='{}'", pixels(at.x), pixels(at.y + drop));
  body += fmt::format(" text-anchor='{}' fill='{}'{}{}>{}</text>\n", font.anchor, font.colour,
                      font.size == kFontSize ? "" : fmt::format(" font-size='{}'", pixels(font.size)),
                      font.bold ? " font-weight='bold'" : "", escaped(words));
}

void Drawing::line(std::span<const Point> points, const Pen& pen) {
  std::string path;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (!is_finite(points[i])) continue;
    // A stub, so that a point on its own shows.
    path += i > 0 && is_finite(points[i - 1]) ? to('L', points[i]) : to('M', points[i]) + "h.01";
  }
  body += stroke(path, pen, true);
}

void Drawing::line(Point from, Point to, const Pen& pen) { segments(std::array{from, to}, pen); }

void Drawing::segments(std::span<const Point> ends, const Pen& pen) {
  std::string path;
  for (std::size_t i = 0; i + 1 < ends.size(); i += 2) {
    if (is_finite(ends[i]) && is_finite(ends[i + 1])) path += to('M', ends[i]) + to('L', ends[i + 1]);
  }
  body += stroke(path, pen, false);
}

void Drawing::polygon(std::span<const Point> corners, const Pen& pen) {
  std::string path;
  for (const Point corner : corners) {
    if (is_finite(corner)) path += to(path.empty() ? 'M' : 'L', corner);
  }
  body += fill(path, pen);
}

void Drawing::rectangles(std::span<const Point> corners, const Pen& pen) {
  std::string path;
  for (std::size_t i = 0; i + 1 < corners.size(); i += 2) {
    if (!is_finite(corners[i]) || !is_finite(corners[i + 1])) continue;
    path += to('M', corners[i]) + 'H' + pixels(corners[i + 1].x) + 'V' + pixels(corners[i + 1].y) + 'H' +
            pixels(corners[i].x) + 'z';
  }
  body += fill(path, pen);
}

void Drawing::dots(std::span<const Point> centres, const Pen& pen) {
  if (pen.opacity == 1) {
    for (const Point centre : centres) {
      if (!is_finite(centre)) continue;
      body += fmt::format("<circle cx='{}' cy='{}' r='{}' fill='{}'/>\n", pixels(centre.x), pixels(centre.y),
                          pixels(pen.width / 2), pen.colour);
    }
    return;
  }
  // Paths take a quarter of the bytes of circles. It takes several, since one does not darken its overlaps.
  constexpr std::size_t kLayers = 8;
  for (std::size_t layer = 0; layer < kLayers; ++layer) {
    std::string path;
    for (std::size_t i = layer; i < centres.size(); i += kLayers) {
      if (is_finite(centres[i])) path += to('M', centres[i]) + "h.01";
    }
    body += stroke(path, pen, true);
  }
}

void Drawing::place(const Drawing& other, Point corner) {
  body += fmt::format("<g transform='translate({} {})'>\n{}</g>\n", pixels(corner.x), pixels(corner.y),
                      other.body);
  width = std::max(width, corner.x + other.width);
  height = std::max(height, corner.y + other.height);
}

std::string Drawing::svg(std::string_view title) const {
  return fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' role='img' "
      "font-family='Arial, Helvetica, Liberation Sans, sans-serif' font-size='{2}'>\n<title>{3}</title>\n"
      "<rect width='{0}' height='{1}' fill='white'/>\n{4}</svg>\n",
      pixels(std::ceil(width)), pixels(std::ceil(height)), pixels(kFontSize), escaped(title), body);
}

}  // namespace wearcast::chart
