#include "wearcast/pipeline/interval.hpp"

#include "wearcast/core/message.hpp"

#include <algorithm>
#include <cmath>

#include "wearcast/core/names.hpp"

namespace wearcast {

double interpolate(std::span<const double> xs, std::span<const double> ys, double x) {
  const auto after = static_cast<std::size_t>(std::ranges::upper_bound(xs, x) - xs.begin());
  const std::size_t low = after - std::min<std::size_t>(after, 1);
  const std::size_t high = std::min(after, xs.size() - 1);
  const double share = low == high ? 0 : (x - xs[low]) / (xs[high] - xs[low]);
  return ys[low] + share * (ys[high] - ys[low]);
}

RowStage RowStages::operator[](std::size_t row) const {
  RowStage stage;
  if (!ages.empty()) stage.age = ages[row];
  if (!rows_since_measurement.empty()) stage.rows_since_measurement = rows_since_measurement[row];
  return stage;
}

std::pair<double, double> Interval::around(double prediction, RowStage stage) const {
  if (std::isnan(prediction)) return {prediction, prediction};
  double lower = prediction - interpolate(predictions, below, prediction);
  double upper = prediction + interpolate(predictions, above, prediction);
  if (!std::isnan(stage.rows_since_measurement) && !distances.empty()) {
    const auto band = std::lower_bound(distances.begin(), distances.end() - 1, stage.rows_since_measurement);
    const double reach = reaches[static_cast<std::size_t>(band - distances.begin())];
    lower = prediction - reach;
    upper = prediction + reach;
  } else if (cap) {
    const bool knows_age = !cap->ages.empty() && !std::isnan(stage.age);
    if (prediction >= (knows_age ? interpolate(cap->ages, cap->by_age, stage.age) : cap->least_prediction))
      upper = most;
  }
  return {std::min(prediction, std::clamp(lower, least, most)),
          std::max(prediction, std::clamp(upper, least, most))};
}

std::string Interval::caveat() const {
  if (tools == 0) {
    return message(
        "Warning: the interval was calibrated on blocks of rows rather than on whole tools, so it may be too "
        "narrow for unseen tools. Name the tools' column with [[group]].");
  }
  const auto needed = static_cast<std::int64_t>(std::ceil(level / (1 - level) - 1e-9));
  if (tools >= needed) return {};
  return fmt::format(
      "Warning: too few tools for a {:g}% interval, which needs at least {}. With {}, the interval covers "
      "all validation errors, but may hold as few as {:.0f}% of a new tool's values.",
      100 * level, needed, counted(tools, "tool"),
      std::floor(100.0 * static_cast<double>(tools) / static_cast<double>(tools + 1)));
}

}  // namespace wearcast
