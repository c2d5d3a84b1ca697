#pragma once

#include "wearcast/explore/exploration.hpp"

namespace wearcast {

/// The first rows of one tool, in the order of time.
struct SampledSeries {
  /// The rows' positions, if there is no order.
  std::vector<double> times;
  /// By signal, each row's value, or a gap where it does not report.
  std::vector<std::vector<double>> reports;

  std::vector<double> report_times(std::size_t signal) const;
  /// The latest report at every `step` from the first row, or with a step of 0 at every row.
  std::vector<double> held(std::size_t signal, double step) const;
  /// When each of those reports was made.
  std::vector<double> held_times(std::size_t signal, double step) const;
};

/// Collective. The first rows of the first tools, on every rank. Values are scaled to between 0 and 1. A
/// pivoted signal reports where its `reports_column` in `pivoted` has a value.
std::vector<SampledSeries> sample_series(const Communicator& comm, const Table& table, const Table& pivoted,
                                         const Column& tools, const Column* order, const Exploration& found,
                                         std::span<const std::size_t> signals);

/// Makes a series of each stretch between two outages, which are far longer than nearly all other steps.
std::vector<SampledSeries> cut_at_outages(std::span<const SampledSeries> sample);

/// Rounds to so many significant digits.
double with_digits(double value, int digits);

/// The period of a clock that ticks among these ascending times, if there is one.
std::optional<double> find_clock(std::span<const double> times);

/// Collective. For a problem without a label.
SeriesTraits measure_series(const Communicator& comm, const Table& table, const Table& pivoted,
                            const Column& tools, const Column* order, const Exploration& found);

}  // namespace wearcast
