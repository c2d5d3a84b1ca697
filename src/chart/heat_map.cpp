#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "wearcast/chart/diagrams.hpp"

namespace wearcast::chart {
namespace {

constexpr double kLongestName = 170;
constexpr double kScaleWidth = 84;
constexpr double kCellFont = 11;
/// Shades on each side of 0. Cells of one shade share a path.
constexpr double kShades = 20;

double widest(const std::vector<std::string>& names, double size = kFontSize) {
  double width = 0;
  for (const std::string& name : names) width = std::max(width, text_width(name, size));
  return std::min(width, kLongestName);
}

Colour colour_of(const HeatMap& map, double value) {
  if (!std::isfinite(value)) return kPale;
  return signed_colour(std::round((map.is_signed ? value : -value) * kShades) / kShades);
}

void draw_cells(const HeatMap& map, Point corner, Point cell, Drawing& drawing) {
  const double gap = cell.y >= 12 ? 0.5 : 0;
  std::map<Colour, std::vector<Point>> by_colour;
  for (std::size_t i = 0; i < map.rows.size(); ++i) {
    const double top = corner.y + cell.y * static_cast<double>(i);
    Colour previous;
    for (std::size_t j = 0; j < map.columns.size(); ++j) {
      const double left = corner.x + cell.x * static_cast<double>(j);
      const Colour colour = colour_of(map, map.values[i][j]);
      std::vector<Point>& corners = by_colour[colour];
      if (gap > 0 || colour != previous) corners.insert(corners.end(), 2, {left + gap, top + gap});
      corners.back() = {left + cell.x - gap, top + cell.y - gap};
      previous = colour;
    }
  }
  drawing.body += "<g shape-rendering='crispEdges'>\n";
  for (const auto& [colour, corners] : by_colour) drawing.rectangles(corners, {colour});
  drawing.body += "</g>\n";
  const auto fits = [&](const std::vector<std::string>& row) { return widest(row, kCellFont) + 3 <= cell.x; };
  if (cell.y < 15 || !std::ranges::all_of(map.texts, fits)) return;
  for (std::size_t i = 0; i < map.texts.size(); ++i) {
    for (std::size_t j = 0; j < map.columns.size(); ++j) {
      drawing.text({corner.x + cell.x * (static_cast<double>(j) + 0.5),
                    corner.y + cell.y * (static_cast<double>(i) + 0.5)},
                   map.texts[i][j],
                   {.size = kCellFont, .colour = std::abs(map.values[i][j]) > 0.75 ? "white" : kInk});
    }
  }
}

void draw_scale(const HeatMap& map, Point corner, double height, Drawing& drawing) {
  const double least = map.is_signed ? -1 : 0;
  const auto y_of = [&](double value) { return corner.y + height * (1 - value) / (1 - least); };
  for (int shade = static_cast<int>(kShades); shade > least * kShades; --shade) {
    drawing.rectangles(
        std::array<Point, 2>{{{corner.x, y_of(shade / kShades)}, {corner.x + 12, y_of(least)}}},
        {colour_of(map, (shade - 0.25) / kShades)});
  }
  for (int half = map.is_signed ? -2 : 0; half <= 2; ++half) {
    drawing.text({corner.x + 17, y_of(half / 2.0)},
                 map.is_signed ? fixed_text(half / 2.0, 1) : percent_text(half / 2.0),
                 {.anchor = "start", .colour = kGrey});
  }
  drawing.text({corner.x + 60, corner.y + height / 2}, map.scale_title, {.vertical = true});
}

}  // namespace

Drawing draw(const HeatMap& map, double width) {
  const auto rows = static_cast<double>(map.rows.size());
  const auto columns = static_cast<double>(map.columns.size());
  const Point corner{(map.row_title.empty() ? 4 : 24) + widest(map.rows) + 7, 8};
  const double room = (width - corner.x - kScaleWidth) / columns;
  Point cell{std::min(room, columns > 5 ? 66.0 : 110.0)};
  // Whole pixels leave no seams.
  cell.x = cell.x > 2 ? std::floor(cell.x) : cell.x;
  cell.y = std::min(cell.x, rows > 12 ? 22.0 : std::max(34.0, std::floor(220 / rows)));
  if (map.rows == map.columns && rows > 12) cell.y = std::min(cell.x, 30.0);
  const bool vertical = widest(map.columns) + 6 > cell.x;
  const double bottom = corner.y + rows * cell.y;
  const double scale_height = std::clamp(rows * cell.y, 140.0, 240.0);
  Drawing drawing{corner.x + columns * cell.x + kScaleWidth,
                  bottom + (vertical ? widest(map.columns) + 12 : 24) + (map.column_title.empty() ? 0 : 20)};

  draw_cells(map, corner, cell, drawing);
  const auto stride = [](double size) { return static_cast<std::size_t>(std::ceil(14 / size)); };
  for (std::size_t i = 0; i < map.rows.size(); i += stride(cell.y)) {
    drawing.text({corner.x - 6, corner.y + cell.y * (static_cast<double>(i) + 0.5)},
                 shortened(map.rows[i], kLongestName), {.anchor = "end"});
  }
  for (std::size_t j = 0; j < map.columns.size(); j += stride(cell.x)) {
    drawing.text({corner.x + cell.x * (static_cast<double>(j) + 0.5), bottom + (vertical ? 6 : 13)},
                 shortened(map.columns[j], kLongestName),
                 {.anchor = vertical ? "end" : "middle", .vertical = vertical});
  }
  drawing.text({9, (corner.y + bottom) / 2}, map.row_title, {.vertical = true});
  drawing.text({corner.x + columns * cell.x / 2, drawing.height - 11}, map.column_title);
  draw_scale(map, {drawing.width - kScaleWidth + 14, corner.y}, scale_height, drawing);
  drawing.height = std::max(drawing.height, corner.y + scale_height + 10);
  return drawing;
}

}  // namespace wearcast::chart
