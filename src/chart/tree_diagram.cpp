#include <algorithm>
#include <array>

#include "wearcast/chart/diagrams.hpp"

namespace wearcast::chart {
namespace {

constexpr double kLine = 15;
constexpr double kLink = 46;
constexpr double kBoxHeight = 2 * kLine + 10;

std::size_t levels_of(const TreeBox& box) {
  std::size_t below = 0;
  for (const TreeBox& child : box.children) below = std::max(below, levels_of(child));
  return below + 1;
}

/// Each leaf goes at the bottom of the drawing so far. Returns the y of the box's middle.
double add_box(const TreeBox& box, double left, double width, Drawing& drawing) {
  double middle = drawing.height + kBoxHeight / 2;
  if (box.children.empty()) {
    drawing.height += kBoxHeight + 8;
  } else {
    const double next = left + width + kLink;
    const double fork = left + width + 12;
    const double yes = add_box(box.children[0], next, width, drawing);
    const double no = add_box(box.children[1], next, width, drawing);
    middle = (yes + no) / 2;
    drawing.line(std::array<Point, 4>{{{next, yes}, {fork, yes}, {fork, no}, {next, no}}}, {kPale, 1.5});
    drawing.line({left + width, middle}, {fork, middle}, {kPale, 1.5});
    drawing.text({fork + 17, yes - 9}, "yes", {.size = 11, .colour = kGrey});
    drawing.text({fork + 17, no - 9}, "no", {.size = 11, .colour = kGrey});
  }
  drawing.rectangles(
      std::array<Point, 2>{{{left, middle - kBoxHeight / 2}, {left + width, middle + kBoxHeight / 2}}},
      {signed_colour(-0.08 - 0.47 * box.tint)});
  for (std::size_t i = 0; i < box.lines.size(); ++i) {
    const double place = static_cast<double>(i) - static_cast<double>(box.lines.size() - 1) / 2;
    drawing.text({left + width / 2, middle + place * kLine},
                 shortened(box.lines[i], width - 8, i == 0 ? 13 : 11),
                 {.size = i == 0 ? kFontSize : 11, .bold = i == 0});
  }
  return middle;
}

}  // namespace

Drawing draw(const TreeBox& root, double width) {
  const auto levels = static_cast<double>(levels_of(root));
  const double box_width = std::min(240.0, (width - 8 + kLink) / levels - kLink);
  Drawing drawing{8 + levels * (box_width + kLink) - kLink, 6};
  add_box(root, 4, box_width, drawing);
  return drawing;
}

}  // namespace wearcast::chart
