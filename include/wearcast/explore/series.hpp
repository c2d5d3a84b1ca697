#pragma once

// What the choice of a forecaster or a detector depends on, after Fono et al. (2021).

#include <optional>
#include <vector>

#include "wearcast/table/table.hpp"

namespace wearcast {

/// Readings at even steps of time.
struct Grid {
  /// Above this, a grid does not carry the signals' dynamics.
  static constexpr double kMostLost = 0.1;

  double step = 0;
  /// The share of a typical signal's variance that lies between the steps, and is missed.
  double lost = 0;

  bool carries_dynamics() const { return lost <= kMostLost; }
};

enum class SeriesPreparation { none, clock, resample, timing_terms };

/// It is measured on the first rows of the data, for a few of the signals.
struct SeriesTraits {
  /// The positions of those signals among the columns.
  std::vector<std::size_t> signals;
  /// The share of the rows in which a typical signal reports.
  double reporting_share = 1;
  bool is_regular = true;
  /// The mean time between rows but for outages, or 0 without an order.
  double mean_step = 0;
  /// For irregular data: a fixed clock among the reports, and the coarsest grid that carries the dynamics or,
  /// failing that, the finest that is affordable.
  std::optional<Grid> clock;
  std::optional<Grid> grid;
  SeriesPreparation preparation = SeriesPreparation::none;

  // The rest counts the steps of the prepared series.
  std::int64_t steps_of_typical_tool = 0;
  /// How far back a typical signal's past still improves its forecast, and how far that was looked for. Both
  /// are 0 if no signal could be measured.
  std::int64_t dependency = 0;
  std::int64_t longest_lag = 0;
  /// A typical signal's correlation with its value a step before.
  double step_correlation = 0;

  /// The time between the prepared steps, or 0 if they are the rows.
  double resampling_step() const;
};

}  // namespace wearcast
