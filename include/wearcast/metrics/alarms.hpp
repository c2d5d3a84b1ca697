#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "wearcast/pipeline/pipeline.hpp"

namespace wearcast {

/// Consecutive rows of one tool that all have an alarm, or are all labelled as faulty.
struct Episode {
  std::string tool;
  /// In the order column, as it is spelled, or else the row's number within the tool.
  std::string start;
  std::string end;
  std::int64_t rows = 0;
  /// The highest score, and its signal.
  double score = 0;
  std::string cause;
  /// Whether it has a row of the other kind: a faulty row among alarms, or an alarm in a fault.
  bool is_matched = false;
  /// For a fault that was found: from its first row to the first alarm, in rows and in the order's unit.
  std::int64_t delay_rows = 0;
  double delay = kMissing;
};

/// What a report draws: the rows in the order of tools and time, in equal stretches.
struct AlarmTimeline {
  struct Range {
    std::string name;
    std::vector<double> least;
    std::vector<double> most;
  };

  /// Each stretch's start: a time for one tool with an order, or else a count of rows.
  Range places;
  bool is_by_time = false;
  Clock clock = Clock::none;
  Range scores;
  /// 1 where a stretch has an alarm, and where it has a faulty row.
  std::vector<double> alarms;
  std::vector<double> faults;
  /// Those that caused the most alarms.
  std::vector<Range> signals;
};

/// A detector's alarms on some rows. Each row counts for itself, with no point adjustment.
struct Alarms {
  bool has_labels = false;
  /// Rows by their label and then by their alarm. Without labels, all count as healthy.
  std::array<std::array<std::int64_t, 2>, 2> rows{};
  std::vector<Episode> episodes;
  std::vector<Episode> faults;
  AlarmTimeline timeline;
};

/// Collective. On the dataset's labelled rows. Where `faulty` is given, it is 0 in healthy rows and another
/// number in faulty ones, and a row with a gap is left out.
Alarms measure_alarms(const Communicator& comm, const Dataset& data, const Pipeline& detector,
                      OptionalColumn faulty);

}  // namespace wearcast
