#include "wearcast/pipeline/monotone_filter.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "wearcast/core/error.hpp"
#include "wearcast/dataset/by_tool.hpp"
#include "wearcast/dataset/tools.hpp"
#include "wearcast/features/history.hpp"

namespace wearcast {
namespace {

/// Collective. The values of a sample of the masked rows: for each tool, in the order of time.
std::vector<std::vector<double>> sample_courses(const Communicator& comm, const Share& share,
                                                const RowMask& rows, const Column& tools,
                                                OptionalColumn order, std::span<const double> values) {
  const std::vector<std::size_t> sample = sample_rows(comm, share, rows, 10000);
  const std::vector<double> owners = gather_rows(comm, tools.values, sample);
  const std::vector<double> chosen = gather_rows(comm, values, sample);
  const std::vector<double> times =
      order ? gather_rows(comm, *order, sample) : std::vector<double>(owners.size());
  std::vector<std::size_t> sequence(owners.size());
  std::iota(sequence.begin(), sequence.end(), std::size_t{0});
  std::ranges::stable_sort(sequence, {}, [&](std::size_t i) { return std::pair(owners[i], times[i]); });
  std::vector<std::vector<double>> courses;
  for (std::size_t k = 0; k < sequence.size(); ++k) {
    if (k == 0 || owners[sequence[k]] != owners[sequence[k - 1]]) courses.emplace_back();
    courses.back().push_back(chosen[sequence[k]]);
  }
  return courses;
}

/// Measured wear falls a little now and then.
bool all_rise(std::span<const std::vector<double>> courses, double label_range) {
  double rises = 0;
  double falls = 0;
  std::size_t rising_tools = 0;
  std::size_t falling_tools = 0;
  for (const std::vector<double>& course : courses) {
    double highest = course.front();
    double fall = 0;
    for (const double value : course) {
      highest = std::max(highest, value);
      fall = std::max(fall, highest - value);
    }
    if (fall > label_range / 4) return false;
    rises += course.back() - course.front();
    falls += fall;
    rising_tools += course.back() > course.front() ? 1 : 0;
    falling_tools += course.back() < course.front() ? 1 : 0;
  }
  return rises > 10 * falls && rising_tools > 10 * falling_tools;
}

/// One step of the Kalman filter. `step` is the usual rise from one row to the next.
void update_level(double prediction, double step, MonotoneFilter::State& state) {
  const double fall = std::max(state.last - prediction, 0.0);
  const bool knew_noise = state.squared_falls > 0;
  const double counted_fall =
      knew_noise ? std::min(fall, 5 * std::sqrt(state.squared_falls / state.rows) + step) : fall;
  state.squared_falls += counted_fall * counted_fall;
  if (state.squared_falls == 0) {
    state.level = prediction;
    return;
  }
  const double noise = state.squared_falls / state.rows;
  const double variance = (knew_noise ? state.variance : noise) + 4 * step * step;
  const double gain = variance / (variance + noise);
  const double expected = state.level + step / 2;
  const double change = prediction - expected;
  // One row that is further off is a wild reading, and two are a real jump.
  const double limit = 4 * std::sqrt(variance + noise);
  state.far_rows = change > limit    ? std::max(state.far_rows, 0.0) + 1
                   : change < -limit ? std::min(state.far_rows, 0.0) - 1
                                     : 0;
  state.level =
      std::abs(state.far_rows) >= 2 ? prediction : expected + gain * std::clamp(change, -limit, limit);
  state.variance = (1 - gain) * variance;
}

}  // namespace

std::optional<MonotoneFilter> MonotoneFilter::fit(const Communicator& comm, const Dataset& data,
                                                  const RowMask& rows, std::size_t lookback,
                                                  bool is_required) {
  constexpr std::int64_t kFewestRowsPerTool = 4;
  const auto& [problem, table, labels] = data;
  if (problem.task != Task::regression) return std::nullopt;
  const std::int64_t tools = std::ssize(labels.tools.levels);
  const bool knows_tools = tool_source(table, problem.roles) != ToolSource::files || tools > 1;
  if (is_required && !knows_tools)
    throw input_error(
        "[[monotone-filter on]] needs the tools. Name their column with [[group]], or write [[group none]] "
        "if all rows are one tool's.");
  const std::int64_t rows_per_tool =
      (table.share.total_rows -
       std::min(labels.counts.filtered, table.share.total_rows - labels.counts.failed)) /
      tools;
  if (!is_required && (!knows_tools || rows_per_tool < kFewestRowsPerTool || problem.has_events() ||
                       problem.remaining() != nullptr))
    return std::nullopt;
  const OptionalColumn order = complete_numbers(comm, table, problem.roles.order);
  const std::vector<std::vector<double>> courses =
      sample_courses(comm, table.share, rows, labels.tools, order, labels.values);
  std::vector<double> sorted;
  for (const std::vector<double>& course : courses) sorted.insert(sorted.end(), course.begin(), course.end());
  std::ranges::sort(sorted);
  // A mistyped label must not set the filter's scale.
  const std::size_t extremes = sorted.size() / 200;
  const double range = sorted[sorted.size() - 1 - extremes] - sorted[extremes];
  if (!is_required && !all_rise(courses, range)) return std::nullopt;
  const double life = std::max(1.0, static_cast<double>(rows_per_tool));
  const double filling =
      rows_to_fill_windows(problem.terms.features) + std::max(static_cast<double>(lookback) - 1, 0.0);
  return MonotoneFilter{range, life, std::floor(std::min(filling, life / 10))};
}

MonotoneFilter::Result MonotoneFilter::next(double prediction, State& state) const {
  const double large = 0.15 * label_range;
  // The first rows pass unsmoothed, so a wild one among them has to be taken back.
  const bool was_wild = (state.squared_falls == 0 || state.rows < 3) && prediction < state.highest - large;
  if (state.rows < 0 && state.skipped_rows < warm_up_rows) {
    ++state.skipped_rows;
    state.highest = was_wild ? prediction : std::fmax(state.highest, prediction);
    return {prediction, was_wild};
  }
  if (state.rows < 0 || was_wild) {
    state = {.rows = 0, .first = prediction, .last = prediction, .level = prediction, .highest = prediction};
    return {prediction, was_wild};
  }
  // A tool may be scored at fewer rows than the training tools had.
  const double own_step = (std::min(prediction, state.last) - state.first) / ++state.rows;
  update_level(prediction, std::max(label_range / rows_per_tool, own_step), state);
  state.last = prediction;
  const bool is_new_tool = state.level < state.highest - label_range / 4;
  if (state.level > state.highest || is_new_tool) state.highest = state.level;
  // With so much noise, the rows are shuffled or of several tools.
  return {state.squared_falls / state.rows > large * large ? prediction : state.highest, is_new_tool};
}

bool MonotoneFilter::seem_out_of_order(const Communicator& comm, const Share& share, const RowMask& rows,
                                       const Column& tools, std::span<const double> predictions) {
  double total = 0;
  double count = 0;
  for (const std::vector<double>& course : sample_courses(comm, share, rows, tools, {}, predictions)) {
    std::vector<double> places(course.size());
    std::iota(places.begin(), places.end(), 0.0);
    const double correlation = rank_correlation(places, course);
    total += is_missing(correlation) ? 0 : correlation * static_cast<double>(course.size());
    count += static_cast<double>(course.size());
  }
  return total < 0.3 * count;
}

}  // namespace wearcast
