#pragma once

#include <span>
#include <vector>

namespace wearcast {

/// A sampled row of two columns: the measurement and a column that may be its sibling.
struct PairedRow {
  double tool = 0;
  /// The order column's value or, without one, the position.
  double time = 0;
  /// The position in the input.
  double position = 0;
  double measured = 0;
  double other = 0;
};

/// How one column moves from each sampled row to its tool's next.
struct Course {
  double mean = 0;
  double sd = 0;
  /// The share of its changes that are rises, from row to row and over several rows.
  double rising_steps = 0;
  double rising_stretches = 0;
  /// How far a value typically lies from the line between its neighbours, in standard deviations.
  double roughness = 0;
  /// Whether it advances at one constant rate, as a counter or a timer does.
  bool is_clock = false;
};

struct PairTraits {
  Course measured;
  Course other;
  double correlation = 0;
  /// Lin's concordance, which is 1 only if the two columns are equal.
  double concordance = 0;
  double tools = 0;
  double rows_per_tool = 0;
  /// The share of the other column's changes that are rises, once each tool's rows are sorted by the
  /// measurement.
  double rising_with_measured = 0;
  /// Whether the other column is the measurement times a factor, which differs from tool to tool.
  bool is_rescaled_by_tool = false;
};

/// The rows have no gaps, and are sorted by tool and time. A constant column has a correlation of 0.
PairTraits traits_of_pair(std::span<const PairedRow> rows);

/// Only `correlation`, `concordance`, and the means and deviations. The rows may be in any order.
PairTraits moments_of_pair(std::span<const PairedRow> rows);

}  // namespace wearcast
