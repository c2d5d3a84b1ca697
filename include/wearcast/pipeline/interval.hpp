#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace wearcast {

/// What is known of a row beside its prediction.
struct RowStage {
  double age = std::numeric_limits<double>::quiet_NaN();
  double rows_since_measurement = std::numeric_limits<double>::quiet_NaN();
};

/// Those of a table's rows. Either may be empty.
struct RowStages {
  std::span<const double> ages;
  std::span<const double> rows_since_measurement;

  RowStage operator[](std::size_t row) const;
};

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

  /// Where many labels equal `most`: the least prediction whose interval reaches up to that.
  struct Cap {
    double least_prediction = 0;
    /// The same for ascending ages, if the order column is a tool's age.
    std::vector<double> ages;
    std::vector<double> by_age;
  };
  std::optional<Cap> cap;
  /// After a measurement: ascending numbers of rows, and how far it reaches to both sides up to each.
  std::vector<double> distances;
  std::vector<double> reaches;

  /// The lower and the upper end. They always hold the prediction.
  std::pair<double, double> around(double prediction, RowStage stage = {}) const;
  /// A sentence on why it may hold less than its level, or nothing.
  std::string caveat() const;
};

/// The value at `x` of the line through points whose `xs` do not fall. It is level beyond both ends.
double interpolate(std::span<const double> xs, std::span<const double> ys, double x);

}  // namespace wearcast
