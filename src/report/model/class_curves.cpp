#include "model/class_curves.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace wearcast::report {
namespace {

using chart::Point;

/// Moves the last point instead, while that is less than a pixel from the one before.
void extend(std::vector<Point>& curve, Point point) {
  constexpr double kPixel = 0.002;
  const std::size_t size = curve.size();
  if (size > 1 && std::abs(point.x - curve[size - 2].x) + std::abs(point.y - curve[size - 2].y) < kPixel)
    curve.pop_back();
  curve.push_back(point);
}

}  // namespace

ClassCurves class_curves(std::vector<CurvePoint> points) {
  std::ranges::stable_sort(points, std::greater(), &CurvePoint::probability);
  CurvePoint all{};
  std::array<CurvePoint, 10> bands{};
  for (const CurvePoint& point : points) {
    for (CurvePoint* sum :
         {&all, &bands[static_cast<std::size_t>(std::clamp(10 * point.probability, 0.0, 9.0))]}) {
      *sum = {sum->probability + point.probability * (point.members + point.others),
              sum->members + point.members, sum->others + point.others};
    }
  }
  ClassCurves curves{.roc = {{0, 0}}};
  for (const auto& [probability, members, others] : bands) {
    if (members + others > 0)
      curves.calibration.push_back({probability / (members + others), members / (members + others)});
  }
  double members = 0;
  double others = 0;
  double recall = 0;
  for (std::size_t i = 0; i < points.size() && all.members > 0; ++i) {
    members += points[i].members;
    others += points[i].others;
    if (i + 1 < points.size() && points[i + 1].probability == points[i].probability) continue;
    extend(curves.precision, {recall, members / (members + others)});
    recall = members / all.members;
    extend(curves.precision, {recall, members / (members + others)});
    if (all.others > 0) extend(curves.roc, {others / all.others, recall});
  }
  return curves;
}

}  // namespace wearcast::report
