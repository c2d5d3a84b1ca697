// The history terms: a state for each, which takes one row at a time, and their table.
#include "history/terms.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "history/running_median.hpp"
#include "history/state_of.hpp"
#include "history/timing_terms.hpp"
#include "wearcast/core/error.hpp"

namespace wearcast {
namespace {

/// Rows come in blocks of the window's length, so a window is the end of one block and the start of the next
/// (van Herk 1992). No value is ever subtracted, so an outlier leaves no trace once it is out of the window.
/// A `Summary` is made `of` one row, is merged with that of the following rows by `then`, and has a `value`.
template <class Summary>
struct Window {
  std::size_t length;
  struct {
    double place = 0;
    /// The current block so far.
    Summary start;
  } head;
  /// Before `place`, the current block's rows. From there on, the previous block from each row to its end.
  std::vector<Summary> tail;

  double next(double value) {
    const auto place = static_cast<std::size_t>(head.place);
    if (place == tail.size()) tail.emplace_back();
    tail[place] = Summary::of(value);
    head.start = place == 0 ? tail[0] : head.start.then(tail[place]);
    const double result = (place + 1 < tail.size() ? tail[place + 1].then(head.start) : head.start).value();
    head.place = place + 1 < length ? head.place + 1 : 0;
    for (std::size_t i = length - 1; head.place == 0 && i-- > 1;) tail[i] = tail[i].then(tail[i + 1]);
    return result;
  }
};

/// A run of equal values is kept as one value and a count, since their sum over the count may be rounded.
template <bool kSquares, MeanRounding kMeans>
struct Mean {
  /// Negative while all values are equal. `sum` is then that value.
  double count = 0;
  double sum = 0;

  static Mean of(double value) {
    return is_missing(value)
               ? Mean()
               : Mean{kMeans == MeanRounding::exact_if_equal ? -1 : 1, kSquares ? value * value : value};
  }
  double total() const { return count < 0 ? -count * sum : sum; }
  Mean then(const Mean& later) const {
    if (count == 0 || later.count == 0) return count == 0 ? later : *this;
    if (sum == later.sum && count < 0 && later.count < 0) return {count + later.count, sum};
    return {std::abs(count) + std::abs(later.count), total() + later.total()};
  }
  double value() const {
    const double mean = count < 0 ? sum : sum / count;
    return kSquares ? std::sqrt(mean) : mean;
  }
};

template <bool kLargest>
struct Extreme {
  double extreme = kMissing;

  static Extreme of(double value) { return {value}; }
  Extreme then(const Extreme& later) const {
    return is_missing(extreme) || (kLargest ? later.extreme > extreme : later.extreme < extreme) ? later
                                                                                                 : *this;
  }
  double value() const { return extreme; }
};

/// Merged by Chan, Golub and LeVeque's rule. Values are relative to the first value and row numbers to the
/// first row, so neither a large level nor a long run costs digits.
template <bool kSlope>
struct SpreadOrSlope {
  double rows = 0;
  double count = 0;
  double origin = 0;
  double mean = 0;
  /// The values' sum of squares. For a slope: the rows' mean, sum of squares, and sum of products with them.
  std::array<double, kSlope ? 3 : 1> sums{};

  static SpreadOrSlope of(double value) {
    return is_missing(value) ? SpreadOrSlope{1} : SpreadOrSlope{1, 1, value};
  }

  SpreadOrSlope then(const SpreadOrSlope& later) const {
    SpreadOrSlope both = count == 0 ? later : *this;
    both.rows = rows + later.rows;
    if (kSlope && count == 0) both.sums[0] += rows;
    if (count == 0 || later.count == 0) return both;
    both.count += later.count;
    const double share = later.count / both.count;
    const double step = (later.origin - origin) + (later.mean - mean);
    both.mean += step * share;
    if constexpr (kSlope) {
      const double distance = rows + later.sums[0] - sums[0];
      both.sums = {sums[0] + distance * share, sums[1] + later.sums[1] + distance * distance * count * share,
                   sums[2] + later.sums[2] + distance * step * count * share};
    } else {
      both.sums[0] += later.sums[0] + step * step * count * share;
    }
    return both;
  }

  double value() const {
    if (count < 2) return kMissing;
    return kSlope ? sums.back() / sums[sums.size() / 2] : std::sqrt(sums[0] / (count - 1));
  }
};

/// As pandas' `ewm(span).mean()`: the weights are those of the rows so far, and a gap ages the others.
struct ExponentialMean {
  double decay;
  struct {
    double weight = 0;
    double mean = kMissing;
  } head;
  std::vector<double> tail;

  double next(double value) {
    head.weight *= decay;
    if (is_missing(value)) return head.mean;
    head.mean = ++head.weight == 1 ? value : head.mean + (value - head.mean) / head.weight;
    return head.mean;
  }
};

struct Lag {
  std::size_t length;
  bool subtracts;
  struct {
    double place = 0;
  } head;
  std::vector<double> tail;

  double next(double value) {
    const auto place = static_cast<std::size_t>(head.place);
    if (place == tail.size()) tail.push_back(kMissing);
    const double earlier = std::exchange(tail[place], value);
    head.place = place + 1 < length ? head.place + 1 : 0;
    return subtracts ? value - earlier : earlier;
  }
};

/// Neumaier's (1974) summation, which keeps the rounding error.
struct CompensatedSum {
  double sum = 0;
  double error = 0;
  double count = 0;

  void add(double value) {
    const double next = sum + value;
    error += std::abs(sum) >= std::abs(value) ? (sum - next) + value : (value - next) + sum;
    sum = next;
    ++count;
  }

  /// The remainder of the division is exact, so the mean of equal values is that value.
  double mean(MeanRounding means) const {
    const double rough = (sum + error) / count;
    return means == MeanRounding::always_rounded ? rough
                                                 : rough + (std::fma(-rough, count, sum) + error) / count;
  }
};

struct CumulativeSum {
  CompensatedSum head;
  std::vector<double> tail;

  double next(double value) {
    if (is_missing(value)) return value;
    head.add(value);
    return head.sum + head.error;
  }
};

/// Each value minus the mean of the tool's first `baseline` values.
struct Drift {
  std::size_t baseline;
  MeanRounding means;
  CompensatedSum head;
  std::vector<double> tail;

  double next(double value) {
    if (is_missing(value)) return value;
    if (head.count < static_cast<double>(baseline)) head.add(value);
    return value - head.mean(means);
  }
};

RunningMedian median_of_slots(std::span<const double> values) {
  RunningMedian median;
  for (std::size_t slot = 0; slot < values.size(); ++slot) median.set(slot, values[slot]);
  return median;
}

struct RollingMedian {
  std::size_t length;
  struct {
    double place = 0;
  } head;
  std::vector<double> tail;
  RunningMedian median;

  void rebuild() { median = median_of_slots(tail); }
  double next(double value) {
    const auto place = static_cast<std::size_t>(head.place);
    if (place == tail.size()) tail.emplace_back();
    median.set(place, tail[place] = value);
    head.place = place + 1 < length ? head.place + 1 : 0;
    return median.value();
  }
};

/// The median of the tool's first `length` values after `skipped` of them, or each value divided by that.
struct Baseline {
  std::size_t length;
  std::size_t skipped;
  bool divides;
  struct {
    double count = 0;
    double median = kMissing;
  } head;
  /// The values so far, until there are enough.
  std::vector<double> tail;
  RunningMedian median;

  void rebuild() { median = median_of_slots(tail); }
  double next(double value) {
    const auto last = static_cast<double>(skipped + length);
    const bool counts = !is_missing(value) && head.count < last;
    if (counts) ++head.count;
    if (counts && head.count > static_cast<double>(skipped)) {
      median.set(tail.size(), value);
      tail.push_back(value);
      head.median = median.value();
      if (head.count >= last) {
        tail = std::vector<double>();
        rebuild();
      }
    }
    return divides ? value / head.median : head.median;
  }
};

/// Counts the values, from 0.
struct Age {
  struct {
    double latest = kMissing;
  } head;
  std::vector<double> tail;

  double next(double value) {
    if (!is_missing(value)) head.latest = is_missing(head.latest) ? 0 : head.latest + 1;
    return head.latest;
  }
};

/// The latest value that is not missing.
struct LatestValue {
  struct {
    double latest = kMissing;
  } head;
  std::vector<double> tail;

  double next(double value) { return head.latest = is_missing(value) ? head.latest : value; }
};

using State = std::unique_ptr<RowState>;

std::size_t length_of(const Expression& call) {
  return call.argument("n") == nullptr ? 1 : count_argument(call, "n", kLongestWindow);
}

template <class Summary>
State window_state(const Expression& call, MeanRounding /*means*/) {
  return state_of(Window<Summary>{length_of(call)});
}

template <bool kSquares>
State mean_state(const Expression& call, MeanRounding means) {
  return means == MeanRounding::always_rounded
             ? window_state<Mean<kSquares, MeanRounding::always_rounded>>(call, means)
             : window_state<Mean<kSquares, MeanRounding::exact_if_equal>>(call, means);
}

State ewm_state(const Expression& call, MeanRounding /*means*/) {
  const std::vector<double> span = constants_of(*call.argument("span"));
  if (span.size() != 1 || span[0] < 1)
    throw input_error("In {}, span must be a number from 1 up.", call.to_string());
  return state_of(ExponentialMean{1 - 2 / (span[0] + 1)});
}

template <bool kSubtracts>
State lag_state(const Expression& call, MeanRounding /*means*/) {
  return state_of(Lag{length_of(call), kSubtracts});
}

State cumsum_state(const Expression& /*call*/, MeanRounding /*means*/) { return state_of(CumulativeSum{}); }
State drift_state(const Expression& call, MeanRounding means) {
  return state_of(Drift{length_of(call), means});
}

State median_state(const Expression& call, MeanRounding /*means*/) {
  return state_of(RollingMedian{length_of(call)});
}

template <bool kDivides>
State baseline_state(const Expression& call, MeanRounding /*means*/) {
  const bool skips = call.argument("skip") != nullptr;
  return state_of(
      Baseline{length_of(call), skips ? count_argument(call, "skip", kLongestWindow, 0) : 0, kDivides});
}

State ffill_state(const Expression& /*call*/, MeanRounding /*means*/) { return state_of(LatestValue{}); }
State age_state(const Expression& /*call*/, MeanRounding /*means*/) { return state_of(Age{}); }

HistoryTerm timing_term(Function signature, State (*make_state)(const Expression&, MeanRounding)) {
  return {.signature = std::move(signature),
          .make_state = make_state,
          .accumulates = true,
          .keeps_unit = false,
          .takes_times = true};
}

}  // namespace

std::span<const HistoryTerm> history_terms() {
  static const std::vector<HistoryTerm> all{
      {Function{"roll_mean", {"x", "n"}, 2},
       mean_state<false>,
       {"roll_mean({x}, {half})", "roll_mean({x}, {thrice})"}},
      {Function{"roll_median", {"x", "n"}, 2}, median_state},
      {Function{"roll_sd", {"x", "n"}, 2}, window_state<SpreadOrSlope<false>>},
      {Function{"roll_min", {"x", "n"}, 2}, window_state<Extreme<false>>},
      {Function{"roll_max", {"x", "n"}, 2}, window_state<Extreme<true>>},
      {Function{"roll_rms", {"x", "n"}, 2}, mean_state<true>},
      {Function{"roll_slope", {"x", "n"}, 2},
       window_state<SpreadOrSlope<true>>,
       {"roll_slope({x}, {thrice})"}},
      {Function{"ewm", {"x", "span"}, 2}, ewm_state},
      {Function{"ffill", {"x"}}, ffill_state},
      {.signature = Function{"lag", {"x", "n"}},
       .make_state = lag_state<false>,
       .skips_current_row = true,
       .needs_current_row = true,
       .counts_rows_back = true},
      {.signature = Function{"diff", {"x", "n"}},
       .make_state = lag_state<true>,
       .needs_current_row = true,
       .counts_rows_back = true},
      {.signature = Function{"cumsum", {"x"}},
       .make_state = cumsum_state,
       .counts_from_start = true,
       .accumulates = true},
      {.signature = Function{"drift", {"x", "n"}, 2},
       .make_state = drift_state,
       .standard_calls = {"roll_mean(drift({x}, {twice}), {n})"},
       .counts_from_start = true,
       .needs_current_row = true},
      {.signature = Function{"baseline", {"x", "n", "skip"}, 2},
       .make_state = baseline_state<false>,
       .counts_from_start = true},
      {.signature = Function{"drift_ratio", {"x", "n", "skip"}, 2},
       .make_state = baseline_state<true>,
       .counts_from_start = true,
       .keeps_unit = false,
       .needs_current_row = true},
      {.signature = Function{"age", {"x"}, 0},
       .make_state = age_state,
       .counts_from_start = true,
       .accumulates = true,
       .keeps_unit = false},
      timing_term({"time_since", {"x"}}, time_since_state),
      timing_term({"report_count", {"x", "span"}, 2}, report_count_state),
      timing_term({"time_slope", {"x"}}, time_slope_state)};
  return all;
}

const HistoryTerm* history_term(const Expression& expression) {
  for (const HistoryTerm& term : history_terms()) {
    if (expression.is_call(term.signature.name)) return &term;
  }
  return nullptr;
}

}  // namespace wearcast
