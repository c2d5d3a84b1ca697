#include "wearcast/metrics/alarms.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "wearcast/dataset/by_tool.hpp"
#include "wearcast/dataset/tools.hpp"
#include "wearcast/pipeline/anomalies.hpp"
#include "wearcast/table/series.hpp"

namespace wearcast {
namespace {

/// The rows in the order of tools and time.
struct SortedAlarms {
  Buffer<double> tools;
  /// In the order column, or else the row's number within its tool.
  Buffer<double> times;
  /// Missing in the rows that are not scored.
  Buffer<double> faulty;
  Buffer<double> scores;
  Buffer<double> alarms;
  Buffer<double> causes;
};

/// Consecutive rows of a tool with the same alarm and label.
struct AlarmRun {
  double tool;
  bool is_scored;
  bool has_alarm;
  bool is_faulty;
  std::int64_t rows;
  double start;
  double end;
  double score;
  double cause;

  bool goes_on_with(const AlarmRun& next) const {
    return tool == next.tool && is_scored == next.is_scored && has_alarm == next.has_alarm &&
           is_faulty == next.is_faulty;
  }
  void add(const AlarmRun& next) {
    rows += next.rows;
    end = next.end;
    if (next.score > score) std::tie(score, cause) = std::pair(next.score, next.cause);
  }
};

/// Collective. A run that spans ranks comes in several pieces.
std::vector<AlarmRun> find_alarm_runs(const Communicator& comm, const SortedAlarms& sorted) {
  std::vector<AlarmRun> runs;
  for (std::size_t row = 0; row < sorted.tools.size(); ++row) {
    const bool is_scored = !is_missing(sorted.faulty[row]);
    const AlarmRun own{sorted.tools[row],
                       is_scored,
                       is_scored && sorted.alarms[row] != 0,
                       sorted.faulty[row] == 1,
                       1,
                       sorted.times[row],
                       sorted.times[row],
                       sorted.scores[row],
                       sorted.causes[row]};
    if (!runs.empty() && runs.back().goes_on_with(own)) {
      runs.back().add(own);
    } else {
      runs.push_back(own);
    }
  }
  return comm.concatenate(runs);
}

struct EpisodeNames {
  const Column& tools;
  const Column& times;
  std::span<const std::string> signals;
};

/// Joins the runs that are of the `kind`, and matches them with those of the `other`.
std::vector<Episode> episodes_of(std::span<const AlarmRun> runs, bool AlarmRun::*kind, bool AlarmRun::*other,
                                 const EpisodeNames& names) {
  std::vector<Episode> episodes;
  for (std::size_t i = 0; i < runs.size();) {
    if (!(runs[i].*kind)) {
      ++i;
      continue;
    }
    Episode& episode = episodes.emplace_back();
    AlarmRun whole = runs[i];
    whole.rows = 0;
    for (; i < runs.size() && runs[i].*kind && runs[i].tool == whole.tool; whole.add(runs[i++])) {
      if (episode.is_matched || !(runs[i].*other)) continue;
      episode.is_matched = true;
      episode.delay_rows = whole.rows;
      episode.delay = runs[i].start - whole.start;
    }
    episode.tool = names.tools.spell(whole.tool);
    episode.start = names.times.spell(whole.start);
    episode.end = names.times.spell(whole.end);
    episode.rows = whole.rows;
    episode.score = whole.score;
    episode.cause = names.signals[static_cast<std::size_t>(whole.cause)];
  }
  return episodes;
}

/// Collective. The range of the scored rows' values in each stretch.
AlarmTimeline::Range ranges_of(const Communicator& comm, const SortedAlarms& sorted, std::string name,
                               std::span<const double> values) {
  constexpr std::int64_t kMostStretches = 500;
  std::int64_t scored = 0;
  for (const double faulty : sorted.faulty) scored += is_missing(faulty) ? 0 : 1;
  const Share share = Share::holding(static_cast<std::size_t>(scored), comm);
  const std::int64_t count = std::min(kMostStretches, share.total_rows);
  AlarmTimeline::Range range{std::move(name), std::vector(static_cast<std::size_t>(count), kNever),
                             std::vector(static_cast<std::size_t>(count), -kNever)};
  std::int64_t position = share.first_row;
  for (std::size_t row = 0; row < sorted.faulty.size(); ++row) {
    if (is_missing(sorted.faulty[row])) continue;
    const auto stretch = static_cast<std::size_t>(position * count / share.total_rows);
    const double value = values.empty() ? static_cast<double>(position + 1) : values[row];
    range.least[stretch] = std::fmin(range.least[stretch], value);
    range.most[stretch] = std::fmax(range.most[stretch], value);
    ++position;
  }
  comm.min(range.least);
  comm.max(range.most);
  return range;
}

/// The signals that are the cause in the most rows with an alarm, and then the first others.
std::vector<std::size_t> signals_to_draw(const Communicator& comm, const SortedAlarms& sorted,
                                         std::size_t signals) {
  constexpr std::size_t kMostSignals = 8;
  std::vector<std::int64_t> caused(signals);
  for (std::size_t row = 0; row < sorted.alarms.size(); ++row)
    caused[static_cast<std::size_t>(sorted.causes[row])] += sorted.alarms[row] != 0 ? 1 : 0;
  comm.sum(caused);
  std::vector<std::size_t> order(signals);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t signal) { return caused[signal]; });
  order.resize(std::min(signals, kMostSignals));
  return order;
}

}  // namespace

Alarms measure_alarms(const Communicator& comm, const Dataset& data, const Pipeline& detector,
                      OptionalColumn faulty) {
  const auto& [problem, table, labels] = data;
  const Column tools = required_tools(comm, table, problem.roles);
  const OptionalColumn order = order_of(comm, table, problem.roles);
  const Series series(comm, tools.values, tools.levels.size(), order);
  Buffer<double> marks(table.share.rows, kMissing);
  for (const std::size_t row : rows_in(labels.present)) {
    const double label = faulty ? (*faulty)[row] : 0;
    marks[row] = is_missing(label) || label == 0 ? label : 1;
  }
  Predictions outputs = predict(comm, detector, data, labels.present);
  for (Buffer<double>& output : outputs) std::ranges::replace_if(output, is_missing, 0.0);
  const SortedAlarms sorted{series.arrange(tools.values),
                            order ? series.arrange(*order)
                                  : series.arrange(sums_by_tool(series, Buffer<double>(marks.size(), 1.0))),
                            series.arrange(marks),
                            series.arrange(outputs[0]),
                            series.arrange(outputs[1]),
                            series.arrange(outputs[2])};

  Alarms alarms{.has_labels = faulty.has_value()};
  const std::vector<AlarmRun> runs = find_alarm_runs(comm, sorted);
  for (const AlarmRun& run : runs)
    alarms.rows[run.is_faulty ? 1 : 0][run.has_alarm ? 1 : 0] += run.is_scored ? run.rows : 0;
  const std::vector<std::string> signals = watched_signals(detector.features);
  const Column times{.time = order ? table.column(problem.roles.order).time : TimeFormat()};
  alarms.episodes = episodes_of(runs, &AlarmRun::has_alarm, &AlarmRun::is_faulty, {tools, times, signals});
  alarms.faults = episodes_of(runs, &AlarmRun::is_faulty, &AlarmRun::has_alarm, {tools, times, signals});

  AlarmTimeline& timeline = alarms.timeline;
  timeline.is_by_time = order && tools.levels.size() == 1;
  timeline.clock = timeline.is_by_time ? times.time.clock : Clock::none;
  timeline.places =
      timeline.is_by_time
          ? ranges_of(comm, sorted, problem.roles.order, sorted.times)
          : ranges_of(comm, sorted, tools.levels.size() > 1 ? "rows, tool after tool" : "row", {});
  timeline.scores = ranges_of(comm, sorted, "score", sorted.scores);
  timeline.alarms = ranges_of(comm, sorted, "", sorted.alarms).most;
  timeline.faults = ranges_of(comm, sorted, "", sorted.faulty).most;
  const Design design = detector.features.apply(table);
  std::vector<std::size_t> all(table.share.rows);
  std::iota(all.begin(), all.end(), 0);
  for (const std::size_t signal : signals_to_draw(comm, sorted, signals.size()))
    timeline.signals.push_back(
        ranges_of(comm, sorted, signals[signal], series.arrange(design.features[signal].at(all))));
  return alarms;
}

}  // namespace wearcast
