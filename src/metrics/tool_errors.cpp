#include "wearcast/metrics/tool_errors.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "wearcast/core/random.hpp"
#include "wearcast/core/special.hpp"
#include "wearcast/dataset/by_tool.hpp"
#include "wearcast/dataset/tools.hpp"
#include "wearcast/table/fixed_point_sums.hpp"

namespace wearcast {
namespace {

/// Collective. How much of its life each row's tool has behind it. With a label of wear, the tool's labelled
/// rows count as its life.
Buffer<double> shares_of_life(const Communicator& comm, const Dataset& data) {
  const auto& [problem, table, labels] = data;
  Buffer<double> shares(table.share.rows, kMissing);
  if (const std::optional<LifePosition>& position = labels.position) {
    for (std::size_t row = 0; row < shares.size(); ++row)
      shares[row] = position->ages[row] / (position->ages[row] + position->lives[row]);
    return shares;
  }
  const Column tools = tools_of(comm, table, problem.roles);
  const Series series(comm, tools.values, tools.levels.size(),
                      complete_numbers(comm, table, problem.roles.order));
  shares = sums_by_tool(series, Buffer<double>(labels.present.begin(), labels.present.end()));
  const std::vector<double> counts = most_by_tool(comm, tools, [&](std::size_t row) { return shares[row]; });
  for (std::size_t row = 0; row < shares.size(); ++row)
    shares[row] = (shares[row] - 1) / (of_row(counts, tools, row) - 1);
  return shares;
}

}  // namespace

std::optional<Confidence> confidence_from_tools(std::span<const ToolSums> sums, bool has_classes) {
  std::map<std::int64_t, ToolSums> by_tool;
  for (const ToolSums& own : sums) {
    by_tool[own.tool].weight += own.weight;
    by_tool[own.tool].squares += own.squares;
  }
  std::vector<ToolSums> tools;
  tools.reserve(by_tool.size());
  for (const auto& entry : by_tool) tools.push_back(entry.second);
  if (tools.size() < 2) return std::nullopt;
  const auto mean_square = [&](auto tool_at) {
    ToolSums total;
    for (std::size_t i = 0; i < tools.size(); ++i) {
      const ToolSums& tool = tools[tool_at(i)];
      total.weight += tool.weight;
      total.squares += tool.squares;
    }
    return total.squares / total.weight;
  };
  const double mean = mean_square(std::identity());
  const std::size_t resamples = tools.size() > 500 ? 200 : 2000;
  const Random random(0, Purpose::bootstrap);
  double variance = 0;
  for (std::size_t resample = 0; resample < resamples && mean > 0; ++resample) {
    const double change =
        mean_square([&](std::size_t i) { return random.below(tools.size(), resample, i); }) / mean - 1;
    variance += change * change / static_cast<double>(resamples);
  }
  // Percentiles of the resamples would never reach beyond the best and the worst of a few tools. Student's t
  // on the log scale does.
  const auto count = static_cast<double>(tools.size());
  const double factor = portable_exp(student_critical_value(1 - Confidence::kLevel, count - 1) *
                                     std::sqrt(variance * count / (count - 1)));
  if (has_classes)
    return Confidence{"accuracy", std::max(0.0, 1 - mean * factor), 1 - mean / factor, std::ssize(tools)};
  return Confidence{"rmse", std::sqrt(mean / factor), std::sqrt(mean * factor), std::ssize(tools)};
}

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
    const double weight = sums.value(4 * tool) * heaviest[tool] * static_cast<double>(counts[tool]);
    all.push_back(
        {tools.levels[tool],
         counts[tool],
         has_classes ? Scores{{{"accuracy", 1 - mean(2)}}}
                     : Scores{{{"rmse", unit * std::sqrt(mean(1))},
                               {"mae", unit * mean(2)},
                               {"bias", unit * mean(3)}}},
         {static_cast<std::int64_t>(tool), weight, weight * unit * mean(3), weight * unit * unit * mean(1)}});
  }
  return all;
}

Scores interval_scores(const Communicator& comm, const Interval& interval, const Dataset& data,
                       const RowMask& scored, std::span<const double> predictions, const RowStages& stages,
                       const std::optional<CensoringCurve>& censoring) {
  const Labels& labels = data.labels;
  const RowMask rows = both(scored, censoring ? labels.present : labels.failed);
  Buffer<double> weights(rows.size(), 0.0);
  Buffer<double> covered = weights;
  Buffer<double> widths = weights;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows[row] == 0) continue;
    const auto [share, limit] =
        censoring ? censoring->counted(labels, row) : CensoringCurve::Counted{1, kNever};
    const auto [lower, upper] = interval.around(predictions[row], stages[row]);
    const double label = std::min(labels.values[row], limit);
    weights[row] = share * labels.weight(row);
    covered[row] = std::min(lower, limit) <= label && label <= upper ? weights[row] : 0;
    widths[row] = (upper - lower) * weights[row];
  }
  const auto mean_of = [&](const Buffer<double>& values, const RowMask& own) {
    return moments(comm, values, own).mean / moments(comm, weights, own).mean;
  };
  Scores scores{{{"interval", interval.level},
                 {"coverage", mean_of(covered, rows)},
                 {"mean_width", mean_of(widths, rows)}}};
  if (censoring) return scores;
  const auto add_coverage = [&](const char* name, auto holds) {
    RowMask own = rows;
    for (std::size_t row = 0; row < own.size(); ++row) own[row] = holds(row) ? own[row] : 0;
    if (const std::int64_t count = count_rows(comm, own); count > 0 && count < count_rows(comm, rows))
      scores.values.emplace_back(name, mean_of(covered, own));
  };
  const Buffer<double> shares = shares_of_life(comm, data);
  add_coverage("coverage_early", [&](std::size_t row) { return 3 * shares[row] < 1; });
  add_coverage("coverage_middle",
               [&](std::size_t row) { return 3 * shares[row] >= 1 && 3 * shares[row] < 2; });
  add_coverage("coverage_late", [&](std::size_t row) { return 3 * shares[row] >= 2; });
  add_coverage("coverage_below_cap", [&](std::size_t row) { return labels.values[row] < interval.most; });
  return scores;
}

}  // namespace wearcast
