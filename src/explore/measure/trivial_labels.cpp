#include "measure/trivial_labels.hpp"

#include <numeric>

#include "wearcast/dataset/by_tool.hpp"
#include "wearcast/numeric/dense.hpp"

namespace wearcast {
namespace {

/// A column in the sampled rows that have a label, with a mean of 0 and a length of 1.
struct UnitColumn {
  std::size_t position;
  std::vector<double> values;
};

/// Nothing if the column has a gap in those rows, or does not vary.
std::optional<UnitColumn> unit_column(const Exploration& found, std::size_t j,
                                      std::span<const double> labels) {
  UnitColumn column{j};
  const std::vector<double>& sampled = found.sampled(j);
  for (std::size_t row = 0; row < labels.size(); ++row) {
    if (!is_missing(labels[row])) column.values.push_back(found.columns[j].position_of(sampled[row]));
  }
  const double mean = std::accumulate(column.values.begin(), column.values.end(), 0.0) /
                      static_cast<double>(column.values.size());
  for (double& value : column.values) value -= mean;
  const double length = std::sqrt(numeric::dot(column.values, column.values));
  if (!(length > 1e-9)) return std::nullopt;
  for (double& value : column.values) value /= length;
  return column;
}

/// Forward selection: adds the column that explains most of what is left, until little enough is.
std::vector<std::size_t> select_exact_columns(std::vector<double> residual, std::vector<UnitColumn> columns,
                                              double tolerance) {
  const std::size_t most = std::min<std::size_t>(12, residual.size() / 5);
  const auto gain = [&](const UnitColumn& column) {
    const double squares = numeric::dot(column.values, column.values);
    const double product = numeric::dot(column.values, residual);
    return squares > 1e-12 ? product * product / squares : 0;
  };
  std::vector<std::size_t> chosen;
  while (numeric::dot(residual, residual) > tolerance) {
    const auto best = std::ranges::max_element(columns, {}, gain);
    if (chosen.size() == most || best == columns.end() || gain(*best) == 0) return {};
    const UnitColumn taken = std::move(*best);
    columns.erase(best);
    chosen.push_back(taken.position);
    const double squares = numeric::dot(taken.values, taken.values);
    const auto remove_from = [&](std::vector<double>& values) {
      numeric::add_scaled(values, -numeric::dot(values, taken.values) / squares, taken.values);
    };
    remove_from(residual);
    for (UnitColumn& column : columns) remove_from(column.values);
  }
  return chosen;
}

}  // namespace

std::optional<double> find_common_life(const Communicator& comm, const Labels& labels) {
  constexpr double kLargestSpread = 0.02;
  if (!labels.position || labels.counts.censored > 0) return std::nullopt;
  double shortest = kNever;
  double longest = -kNever;
  for (const std::size_t row : rows_in(labels.present)) {
    const double life = labels.position->ages[row] + labels.position->lives[row];
    shortest = std::min(shortest, life);
    longest = std::max(longest, life);
  }
  shortest = -comm.max(-shortest);
  longest = comm.max(longest);
  return longest > 0 && longest - shortest <= kLargestSpread * longest ? std::optional(longest)
                                                                       : std::nullopt;
}

std::vector<std::size_t> find_deciding_texts(const Communicator& comm, const Table& table,
                                             const Exploration& found) {
  // With fewer rows for each text, equal labels can be chance.
  constexpr std::int64_t kRowsPerText = 10;
  if (!found.label || !found.columns[*found.label].varies()) return {};
  const Buffer<double>& labels = table.columns[*found.label].values;
  const auto label_of = [&](std::size_t row) { return labels[row]; };
  std::vector<std::size_t> deciding;
  for (const std::size_t j : found.features) {
    const ColumnSummary& column = found.columns[j];
    if (!column.is_text || !column.varies() || 2 * column.count < found.rows ||
        kRowsPerText * column.distinct > std::min(column.count, found.columns[*found.label].count))
      continue;
    // A text that only names the tools says nothing about an unseen one.
    if (found.tools > 1 && column.distinct >= found.tools) continue;
    const std::vector<double> least = least_by_tool(comm, table.columns[j], label_of);
    const std::vector<double> most = most_by_tool(comm, table.columns[j], label_of);
    if (std::ranges::equal(least, most, std::greater_equal())) deciding.push_back(j);
  }
  return deciding;
}

std::vector<std::size_t> find_exact_sum(const Exploration& found, std::span<const std::size_t> columns,
                                        double tolerance) {
  constexpr std::size_t kFewestRows = 20;
  if (!found.label || !std::ranges::binary_search(found.compared, *found.label)) return {};
  const std::vector<double>& labels = found.sampled(*found.label);
  const std::optional<UnitColumn> label = unit_column(found, *found.label, labels);
  if (!label || label->values.size() < kFewestRows) return {};
  const auto select_from = [&](std::span<const std::size_t> positions) {
    std::vector<UnitColumn> usable;
    for (const std::size_t j : positions) {
      if (auto column = unit_column(found, j, labels)) usable.push_back(std::move(*column));
    }
    return select_exact_columns(label->values, std::move(usable), tolerance);
  };
  std::vector<std::size_t> chosen = select_from(columns);
  // An early choice may have become needless.
  for (const std::size_t j : std::vector(chosen)) {
    std::vector<std::size_t> others = chosen;
    std::erase(others, j);
    if (!select_from(others).empty()) chosen = std::move(others);
  }
  std::ranges::sort(chosen);
  return chosen;
}

}  // namespace wearcast
