#include <array>

#include "detectors/detector.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::detectors {
namespace {

constexpr std::int64_t kFewestRows = 10;

/// The three highest of some values, in descending order.
struct HighestValues {
  static constexpr double kNone = -std::numeric_limits<double>::infinity();
  std::array<double, 3> values{kNone, kNone, kNone};

  void add(double value) {
    if (value <= values.back()) return;
    // Adding 0 turns -0 into 0, so that the order of the rows cannot show.
    values.back() = value + 0.0;
    std::ranges::sort(values, std::greater());
  }
  /// The highest that is at most `margin` above the third.
  double highest_within(double margin) const {
    return *std::ranges::find_if(values, [&](double value) { return value <= values.back() + margin; });
  }
};

/// A glitch is one of a signal's two highest or lowest values, and further from the rest than twice their
/// range. It would otherwise hide every smaller fault of that signal.
struct RangesAndGlitches {
  SignalRanges of_all;
  SignalRanges without_glitches;
  std::vector<std::string> glitches;

  /// Collective.
  RangesAndGlitches(const Communicator& comm, const Design& design, const RowMask& rows) {
    const std::size_t signals = design.steps->width;
    // Of each signal, and then of its negative.
    std::vector<HighestValues> own(2 * signals);
    for (const std::size_t row : rows_in(rows)) {
      const double* values = design.steps->at(design.windows[row].last);
      for (std::size_t signal = 0; signal < signals; ++signal) {
        own[signal].add(values[signal]);
        own[signals + signal].add(-values[signal]);
      }
    }
    const std::vector<HighestValues> by_rank = comm.concatenate(own);
    std::vector<HighestValues> ends(own.size());
    for (std::size_t i = 0; i < by_rank.size(); ++i) {
      for (const double value : by_rank[i].values) ends[i % ends.size()].add(value);
    }
    for (std::size_t signal = 0; signal < signals; ++signal)
      add_signal(design.features[signal].name, ends[signal], ends[signals + signal]);
  }

 private:
  void add_signal(const std::string& name, const HighestValues& high, const HighestValues& low) {
    const double width = high.values.back() + low.values.back();
    // A switch that is seldom on has no range beside those rows.
    const double margin = width > 0 ? 2 * width : std::numeric_limits<double>::infinity();
    of_all.least.push_back(-low.values[0]);
    of_all.most.push_back(high.values[0]);
    without_glitches.least.push_back(-low.highest_within(margin));
    without_glitches.most.push_back(high.highest_within(margin));
    for (const double value : {of_all.least.back(), of_all.most.back()}) {
      if (without_glitches.excess(of_all.most.size() - 1, value) != 0)
        glitches.push_back(fmt::format("{:g} in {}", value, name));
    }
  }
};

/// Those of the `rows` whose own step and the `steps` before it are all `usable`.
RowMask with_usable_past(const Design& design, RowMask rows, const RowMask& usable, std::size_t steps) {
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const RowWindow& window = design.windows[row];
    const auto end = usable.begin() + window.last + 1;
    if (rows[row] != 0 &&
        std::find(usable.begin() + static_cast<std::ptrdiff_t>(window.before(steps)), end, 0) != end)
      rows[row] = 0;
  }
  return rows;
}

RowMask steps_within(const StepFeatures& steps, const SignalRanges& ranges) {
  RowMask within(steps.values.size() / steps.width, 1);
  for (std::size_t step = 0; step < within.size(); ++step) {
    for (std::size_t signal = 0; signal < steps.width; ++signal) {
      if (ranges.excess(signal, steps.at(step)[signal]) != 0) within[step] = 0;
    }
  }
  return within;
}

RowMask either(RowMask rows, const RowMask& others) {
  std::ranges::transform(rows, others, rows.begin(), std::bit_or());
  return rows;
}

}  // namespace

HealthyRows::HealthyRows(const Communicator& comm, const Examples& examples, const FitOptions& options,
                         std::size_t steps) {
  const Design& design = examples.design;
  RowMask is_healthy(examples.label().size());
  std::ranges::transform(examples.label(), is_healthy.begin(), [](double label) { return label != 0; });
  fitted = with_usable_past(design, examples.rows, is_healthy, steps);
  held_out = with_usable_past(design, *options.held_out, is_healthy, steps);
  const std::int64_t fitted_rows = count_rows(comm, fitted);
  if (std::min(fitted_rows, count_rows(comm, held_out)) < kFewestRows) {
    throw input_error(
        "There are too few consecutive healthy rows to learn from. A detector needs at least {}.",
        4 * kFewestRows);
  }

  const RangesAndGlitches found(comm, design, either(fitted, held_out));
  ranges = found.of_all;
  if (!found.glitches.empty()) {
    const RowMask within = steps_within(*design.steps, found.without_glitches);
    RowMask clean_fitted = with_usable_past(design, fitted, within, steps);
    RowMask clean_held_out = with_usable_past(design, held_out, within, steps);
    // If many signals have such peaks, they are a part of normal running.
    if (4 * count_rows(comm, clean_fitted) >= 3 * fitted_rows &&
        count_rows(comm, clean_held_out) >= kFewestRows) {
      fitted = std::move(clean_fitted);
      held_out = std::move(clean_held_out);
      ranges = found.without_glitches;
      options.warn(
          {WarningKind::data_preparation,
           fmt::format("These outliers were treated as sensor glitches, and not learnt as healthy: {}.",
                       list_names(found.glitches, 5))});
    }
  }
  scaling = SignalScaling::fit(comm, design, either(fitted, held_out));
}

}  // namespace wearcast::detectors
