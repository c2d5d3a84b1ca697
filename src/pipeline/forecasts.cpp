#include "wearcast/pipeline/forecasts.hpp"

#include <algorithm>
#include <cmath>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/forecast.hpp"

namespace wearcast {
namespace {

Limit parse_limit(const std::vector<std::string>& signals, const std::string& text) {
  const Expression comparison = parse_expression(text, message("[[limit]]"));
  const bool is_upper = comparison.is_operation(">") || comparison.is_operation(">=");
  const bool is_lower = comparison.is_operation("<") || comparison.is_operation("<=");
  if (!(is_upper || is_lower) || !comparison.arguments[0].is_column() ||
      comparison.arguments[1].contains(&Expression::is_stored))
    throw input_error("[[limit]] takes a signal, > or <, and a number, as in '{} > 80', not \"{}\".",
                      formula_name(signals[0]), text);
  const auto signal = find_name(signals, comparison.arguments[0].name);
  if (!signal)
    throw input_error("[[limit]]: the model does not forecast \"{}\", but {}.", comparison.arguments[0].name,
                      list_names(signals));
  const double value = constants_of(comparison.arguments[1]).at(0);
  const std::string& name = signals[*signal];
  // "At least 80" is "above the number just below 80".
  const double infinity = std::numeric_limits<double>::infinity();
  const double strict =
      comparison.name.size() == 1 ? value : std::nextafter(value, is_upper ? -infinity : infinity);
  return {*signal, strict, is_upper, fmt::format("{} {} {}", name, comparison.name, value),
          fmt::format("steps_until_{}_{}", name, is_upper ? "above" : "below")};
}

/// For each row, the first step at which its forecast is past the limit once it is moved towards that by
/// `margin(output)`. It is 0 if the signal is past the limit now, and missing before its first value.
template <class Margin>
Column first_crossings(const Problem& problem, const Limit& limit, const Table& table,
                       const Predictions& predictions, const std::string& suffix, Margin margin) {
  const double sign = limit.is_upper ? 1 : -1;
  Column steps{limit.column + suffix, Buffer<double>(table.share.rows, kMissing)};
  const auto mark = [&](const Buffer<double>& values, double moved, std::size_t step) {
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (sign * (values[row] - limit.value) + moved > 0) steps.values[row] = static_cast<double>(step);
    }
  };
  for (std::size_t step = problem.horizon; step > 0; --step) {
    const std::size_t output = limit.signal * problem.horizon + step - 1;
    mark(predictions[output], margin(output), step);
  }
  const Buffer<double>& now = held_values(problem, table, limit.signal);
  mark(now, 0, 0);
  for (std::size_t row = 0; row < now.size(); ++row) {
    if (is_missing(now[row])) steps.values[row] = kMissing;
  }
  return steps;
}

Predictions moved_by(Predictions predictions, std::span<const double> distances, double sign) {
  for (std::size_t output = 0; output < predictions.size(); ++output) {
    for (double& value : predictions[output]) value += sign * distances[output];
  }
  return predictions;
}

}  // namespace

std::vector<Limit> parse_limits(const Problem& problem, std::span<const std::string> texts) {
  if (!texts.empty() && problem.task != Task::forecast)
    throw input_error("[[limit]] needs a model that was trained with [[task forecast]].");
  std::vector<Limit> limits;
  for (const std::string& text : texts) {
    const Limit limit = parse_limit(problem.signals(), text);
    if (std::ranges::count(limits, limit.column, &Limit::column) > 0)
      throw input_error("[[limit]]: a signal can have one upper and one lower limit, and {} is a second.",
                        limit.text);
    limits.push_back(limit);
  }
  return limits;
}

std::vector<Column> forecast_columns(const Problem& problem, const std::string& prefix, Predictions outputs) {
  const std::vector<std::string> signals = problem.signals();
  std::vector<Column> columns;
  for (Buffer<double>& output : outputs) {
    for (double& value : output) value = std::isfinite(value) ? value : kMissing;
    const std::size_t position = columns.size();
    columns.push_back(
        {fmt::format("{}_{}_{}", prefix, signals[position / problem.horizon], position % problem.horizon + 1),
         std::move(output)});
  }
  return columns;
}

std::vector<Column> forecast_results(const Problem& problem, const std::optional<ForecastInterval>& interval,
                                     std::span<const Limit> limits, const Table& table,
                                     Predictions predictions) {
  std::vector<Column> further;
  if (interval) {
    further = forecast_columns(problem, "lower", moved_by(predictions, interval->below, -1));
    std::ranges::move(forecast_columns(problem, "upper", moved_by(predictions, interval->above, 1)),
                      std::back_inserter(further));
  }
  for (const Limit& limit : limits) {
    const auto add = [&](const char* suffix, auto margin) {
      further.push_back(first_crossings(problem, limit, table, predictions, suffix, margin));
    };
    add("", [](std::size_t /*output*/) { return 0.0; });
    if (!interval) continue;
    // A signal can cross early at any step, but it has crossed once a single step is past the limit.
    const std::vector<double>& towards = limit.is_upper ? interval->above : interval->below;
    const std::vector<double>& away = limit.is_upper ? interval->below : interval->above;
    const double factor =
        (limit.is_upper ? interval->above_for_all_steps : interval->below_for_all_steps)[limit.signal];
    add("_earliest", [&](std::size_t output) { return factor * towards[output]; });
    add("_latest", [&](std::size_t output) { return -away[output]; });
  }
  std::vector<Column> columns = forecast_columns(problem, "prediction", std::move(predictions));
  std::ranges::move(further, std::back_inserter(columns));
  return columns;
}

}  // namespace wearcast
