#include "wearcast/pipeline/anomalies.hpp"

#include <algorithm>

#include "wearcast/dataset/by_tool.hpp"
#include "wearcast/dataset/tools.hpp"
#include "wearcast/features/history.hpp"
#include "wearcast/models/model.hpp"

namespace wearcast {

std::vector<std::string> watched_signals(const FeatureMap& features) {
  std::vector<std::string> names = names_of(features.features());
  std::size_t position = 0;
  for (const FittedTerm& term : features.terms) {
    Expression expression = term.expression();
    if (expression.is_call("ffill") && expression.input().is_column() && !term.steps.empty())
      names[position] = expression.input().name;
    // A timing term of a pivoted signal is named as the user wrote it.
    if (const std::string suffix = reports_column("");
        is_timing_term(expression) && expression.input().name.ends_with(suffix)) {
      std::string& name = expression.arguments.front().name;
      name.resize(name.size() - suffix.size());
      names[position] = expression.to_string();
    }
    position += term.steps.size();
  }
  return names;
}

std::vector<Column> anomaly_columns(const FeatureMap& features, Predictions outputs) {
  const std::vector<std::string> signals = watched_signals(features);
  Column cause{.name = "cause", .values = std::move(outputs[2]), .is_text = true, .levels = signals};
  std::ranges::sort(cause.levels);
  for (std::size_t row = 0; row < cause.values.size(); ++row) {
    const auto level =
        std::ranges::lower_bound(cause.levels, signals[static_cast<std::size_t>(cause.values[row])]);
    cause.values[row] = outputs[1][row] == 0 ? kMissing : static_cast<double>(level - cause.levels.begin());
  }
  std::vector<Column> columns;
  columns.push_back({"score", std::move(outputs[0])});
  columns.push_back({"alarm", std::move(outputs[1])});
  columns.push_back(std::move(cause));
  return columns;
}

RowMask hold_out_healthy_rows(const Communicator& comm, const Dataset& data, RowMask& training) {
  constexpr std::size_t kParts = 4;
  const Column tools = required_tools(comm, data.table, data.problem.roles);
  const Series series(comm, tools.values, tools.levels.size(),
                      order_of(comm, data.table, data.problem.roles));
  const Buffer<double> so_far = sums_by_tool(series, Buffer<double>(training.begin(), training.end()));
  const std::vector<double> totals = most_by_tool(comm, tools, [&](std::size_t row) { return so_far[row]; });
  std::vector<std::uint8_t> is_held_out(totals.size());
  std::size_t trained_tools = 0;
  for (std::size_t tool = 0; tool < totals.size(); ++tool)
    is_held_out[tool] = totals[tool] > 0 && ++trained_tools % kParts == 0 ? 1 : 0;

  RowMask held_out(training.size());
  for (std::size_t row = 0; row < training.size(); ++row) {
    const auto tool = static_cast<std::size_t>(tools.values[row]);
    if (trained_tools >= kParts ? is_held_out[tool] != 0 : kParts * so_far[row] > (kParts - 1) * totals[tool])
      std::swap(training[row], held_out[row]);
  }
  return held_out;
}

}  // namespace wearcast
