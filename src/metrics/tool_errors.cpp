#include "wearcast/metrics/tool_errors.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "wearcast/dataset/by_tool.hpp"
#include "wearcast/table/fixed_point_sums.hpp"

namespace wearcast {

std::vector<ToolErrors> errors_by_tool(const Communicator& comm, const Share& share, const Column& tools,
                                       const Labels& labels, std::span<const double> predictions,
                                       bool has_classes) {
  const auto known = [&](std::size_t row, double value) {
    return labels.failed[row] != 0 ? value : kMissing;
  };
  const auto error_of = [&](std::size_t row) {
    return has_classes ? static_cast<double>(predictions[row] != labels.values[row])
                       : predictions[row] - labels.values[row];
  };
  const std::vector<std::int64_t> counts =
      count_codes(comm, tools.values, labels.failed, tools.levels.size());
  // Each tool's sums are in units of its own largest terms, so one bad tool takes no digits from the others.
  const std::vector<double> largest = most_by_tool(
      comm, tools, [&](std::size_t row) { return known(row, std::max(1e-300, std::abs(error_of(row)))); });
  const std::vector<double> heaviest =
      most_by_tool(comm, tools, [&](std::size_t row) { return known(row, labels.weight(row)); });
  FixedPointSums sums(4 * counts.size());
  for (std::size_t row = 0; row < labels.failed.size(); ++row) {
    if (labels.failed[row] == 0) continue;
    const auto tool = static_cast<std::size_t>(tools.values[row]);
    const double weight = labels.weight(row) / heaviest[tool] / static_cast<double>(counts[tool]);
    const double error = error_of(row) / largest[tool];
    std::size_t index = 4 * tool;
    for (const double term : {1.0, error * error, std::abs(error), error}) sums.add(index++, weight * term);
  }
  sums.reduce(comm);

  const std::vector<double> firsts = least_by_tool(
      comm, tools, [&](std::size_t row) { return share.first_row + static_cast<std::int64_t>(row); });
  std::vector<std::size_t> order(counts.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::sort(order, {}, [&](std::size_t tool) { return firsts[tool]; });
  std::vector<ToolErrors> all;
  for (const std::size_t tool : order) {
    if (counts[tool] == 0) continue;
    const auto mean = [&](std::size_t term) { return sums.value(4 * tool + term) / sums.value(4 * tool); };
    const double unit = largest[tool];
    all.push_back({tools.levels[tool], counts[tool],
                   has_classes ? Scores{{{"accuracy", 1 - mean(2)}}}
                               : Scores{{{"rmse", unit * std::sqrt(mean(1))},
                                         {"mae", unit * mean(2)},
                                         {"bias", unit * mean(3)}}}});
  }
  return all;
}

Scores interval_scores(const Communicator& comm, const Interval& interval, const Labels& labels,
                       const RowMask& scored, std::span<const double> predictions,
                       const std::optional<CensoringCurve>& censoring) {
  const RowMask rows = both(scored, censoring ? labels.present : labels.failed);
  Buffer<double> weights(rows.size(), 0.0);
  Buffer<double> covered = weights;
  Buffer<double> widths = weights;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows[row] == 0) continue;
    const auto [share, limit] =
        censoring ? censoring->counted(labels, row) : CensoringCurve::Counted{1, kNever};
    const auto [lower, upper] = interval.around(predictions[row]);
    const double label = std::min(labels.values[row], limit);
    weights[row] = share * labels.weight(row);
    covered[row] = std::min(lower, limit) <= label && label <= upper ? weights[row] : 0;
    widths[row] = (upper - lower) * weights[row];
  }
  const auto mean_of = [&](const Buffer<double>& values) { return moments(comm, values, rows).mean; };
  const double weight = mean_of(weights);
  return {{{"interval", interval.level},
           {"coverage", mean_of(covered) / weight},
           {"mean_width", mean_of(widths) / weight}}};
}

}  // namespace wearcast
