#pragma once

#include "wearcast/chart/plot.hpp"

namespace wearcast::chart {

struct Tick {
  /// From the axis's start.
  double pixel;
  std::string label;
};

/// An axis, fitted to its values and to a length in pixels.
class Scale {
 public:
  /// An axis that runs `across` needs room for its labels' widths.
  Scale(const Axis& axis, std::span<const double> values, double length, bool across);

  /// Not finite for a value that has no place.
  double pixel(double value) const;
  /// Round values whose labels do not touch.
  const std::vector<Tick>& ticks() const { return ticks_; }
  double widest_label() const;

 private:
  double transformed(double value) const;
  bool has_room(const std::vector<Tick>& ticks, double spacing) const;
  void tick_categories(const Axis& axis);
  void tick_powers();
  bool tick_times(Clock clock);
  void tick_numbers();

  Axis::Kind kind_;
  double length_;
  bool across_;
  double low_ = 0;
  double high_ = 1;
  std::vector<Tick> ticks_;
};

}  // namespace wearcast::chart
