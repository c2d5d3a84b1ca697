#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <utility>
#include <vector>

namespace wearcast {

/// How far labels lie from their predictions.
struct Interval {
  /// The share of unseen tools' rows that it is meant to hold.
  double level = 0;
  /// The number of tools that it was calibrated on, or 0 if the rows' tools are not known.
  std::int64_t tools = 0;
  /// Ascending predictions, and how far the interval reaches below and above each. In between, these are
  /// interpolated.
  std::vector<double> predictions;
  std::vector<double> below;
  std::vector<double> above;
  /// What no label goes beyond.
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();

  /// The lower and the upper end. They always hold the prediction.
  std::pair<double, double> around(double prediction) const;
  /// A sentence on why it may hold less than its level, or nothing.
  std::string caveat() const;
};

}  // namespace wearcast
