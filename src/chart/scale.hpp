#pragma once

#include "wearcast/chart/plot.hpp"

namespace wearcast::chart {

struct Tick {
  /// Counted from the axis's start.
  double pixel;
  std::string label;
};

/// An axis, fitted to its values and to a length in pixels.
class Scale {
 public:
  /// On an x axis, the labels' widths limit the number of ticks.
  Scale(const Axis& axis, std::span<const double> values, double length, bool is_x);

  /// Not finite for a value that the axis cannot show, such as 0 on a logarithmic one.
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
  bool is_x_;
  double low_ = 0;
  double high_ = 1;
  std::vector<Tick> ticks_;
};

}  // namespace wearcast::chart
