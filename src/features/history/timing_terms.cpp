// The history terms for signals that report at uneven times, after Fono et al. (2021).
#include "history/timing_terms.hpp"

#include <cmath>

#include "history/state_of.hpp"

namespace wearcast {
namespace {

struct TimeSince {
  struct {
    double latest_time = kMissing;
  } head;
  std::vector<double> tail;

  double next(double value, double time) {
    if (!is_missing(value)) head.latest_time = time;
    return time - head.latest_time;
  }
};

/// Counts the reports after `time - span`, up to the present one.
struct ReportCount {
  double span;
  struct {
    double expired = 0;
  } head;
  /// The reports' times, of which the first have `expired`.
  std::vector<double> tail;

  void rebuild() {
    if (!(head.expired >= 0 && head.expired <= static_cast<double>(tail.size()))) head.expired = 0;
  }
  double next(double value, double time) {
    if (!is_missing(value)) tail.push_back(time);
    // 0.3 is one span of 0.1 after 0.2, although the doubles do not say so.
    const double slack = std::min(span / 4, 4 * std::numeric_limits<double>::epsilon() * std::abs(time));
    auto first = tail.begin() + static_cast<std::ptrdiff_t>(head.expired);
    while (first != tail.end() && time - *first >= span - slack) ++first;
    if (first - tail.begin() > tail.end() - first) first = tail.erase(tail.begin(), first);
    head.expired = static_cast<double>(first - tail.begin());
    return static_cast<double>(tail.end() - first);
  }
};

/// Between the last two reports that have different times.
struct TimeSlope {
  struct Report {
    double time = kMissing;
    double value = kMissing;
  };
  struct {
    Report earlier;
    Report latest;
  } head;
  std::vector<double> tail;

  double next(double value, double time) {
    if (!is_missing(value)) {
      if (time != head.latest.time) head.earlier = head.latest;
      head.latest = {time, value};
    }
    return (head.latest.value - head.earlier.value) / (head.latest.time - head.earlier.time);
  }
};

}  // namespace

std::unique_ptr<RowState> time_since_state(const Expression& /*call*/, MeanRounding /*means*/) {
  return state_of(TimeSince{});
}

std::unique_ptr<RowState> report_count_state(const Expression& call, MeanRounding /*means*/) {
  const std::vector<double> span = constants_of(*call.argument("span"));
  if (span.size() != 1 || !(span[0] > 0) || !std::isfinite(span[0]))
    throw input_error("In {}, span must be a length of time above 0, in the order's unit.", call.to_string());
  return state_of(ReportCount{span[0]});
}

std::unique_ptr<RowState> time_slope_state(const Expression& /*call*/, MeanRounding /*means*/) {
  return state_of(TimeSlope{});
}

}  // namespace wearcast
