// What a threshold on the probability of one of two classes catches and misses.
#pragma once

#include "model/model_figures.hpp"

namespace wearcast::report {

/// Weighted counts of rows.
struct Detections {
  double caught = 0;
  double missed = 0;
  double false_alarms = 0;
};

double threshold_in_use(const ReportedModel& reported);

/// A row is of the second class if its probability is above the threshold. `detected` is the class that
/// counts as an alarm: 1 for the second, or 0.
Detections detections_at(std::span<const CurvePoint> curve, double threshold, std::size_t detected);

/// The headline of a page about classes: how many failures are missed or, with over two classes, how many
/// rows get a wrong one.
Card misses_card(const ReportedModel& reported, const Metrics& metrics);
Answer misses_answer(const ReportedModel& reported, const Metrics& metrics);

/// A section with a figure and a table, if there are two classes.
void add_thresholds(const ReportedModel& reported, const Metrics& metrics, Page& page);

}  // namespace wearcast::report
