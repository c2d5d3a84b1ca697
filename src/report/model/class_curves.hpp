#pragma once

#include "wearcast/chart/drawing.hpp"
#include "wearcast/metrics/metrics.hpp"

namespace wearcast::report {

/// The curves of one class, with no more points than can be seen.
struct ClassCurves {
  /// The true positive rate by the false one.
  std::vector<chart::Point> roc;
  /// By recall, in steps whose area is the average precision.
  std::vector<chart::Point> precision;
  /// The class's share by the mean probability, in bands of a tenth.
  std::vector<chart::Point> calibration;
};

ClassCurves class_curves(std::vector<CurvePoint> points);

}  // namespace wearcast::report
