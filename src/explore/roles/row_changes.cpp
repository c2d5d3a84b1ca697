#include "roles/row_changes.hpp"

#include <array>
#include <cmath>
#include <utility>

namespace wearcast {
namespace {

constexpr std::array kCounts{&RowChanges::pairs,      &RowChanges::ups,  &RowChanges::downs,
                             &RowChanges::ups_by_one, &RowChanges::gaps, &RowChanges::fractions,
                             &RowChanges::zeros,      &RowChanges::ones};

/// Each column's value in the row before this rank's first, or missing.
std::vector<double> row_before(const Communicator& comm, const Table& table) {
  std::vector<double> last;
  for (const Column& column : table.columns) {
    if (!column.values.empty()) last.push_back(column.values.back());
  }
  const Share held = Share::holding(last.size(), comm);
  const std::size_t count = held.first_row > 0 ? table.columns.size() : 0;
  const Buffer<double> before = fetch_share(
      comm, last, held, {held.total_rows, held.first_row - static_cast<std::int64_t>(count), count});
  std::vector<double> row(before.begin(), before.end());
  row.resize(table.columns.size(), kMissing);
  return row;
}

}  // namespace

std::vector<RowChanges> count_changes(const Communicator& comm, const Table& table,
                                      std::span<const std::size_t> keys) {
  const std::vector<double> before = row_before(comm, table);
  RowMask same_keys(table.share.rows, 1);
  for (const std::size_t key : keys) {
    double previous = before[key];
    for (std::size_t row = 0; row < same_keys.size(); ++row) {
      if (std::exchange(previous, table.columns[key].values[row]) != table.columns[key].values[row])
        same_keys[row] = 0;
    }
  }
  std::vector<std::int64_t> counts;
  for (std::size_t j = 0; j < table.columns.size(); ++j) {
    RowChanges steps;
    double previous = before[j];
    for (std::size_t row = 0; row < same_keys.size(); ++row) {
      const double value = table.columns[j].values[row];
      const double step = same_keys[row] != 0 ? value - previous : kMissing;
      previous = value;
      steps.pairs += !is_missing(step);
      steps.ups += step > 0;
      steps.downs += step < 0;
      steps.ups_by_one += step == 1;
      steps.gaps += is_missing(value);
      steps.zeros += value == 0;
      steps.ones += value == 1;
      if (steps.fractions == 0 && value > std::floor(value)) steps.fractions = 1;
    }
    for (const auto count : kCounts) counts.push_back(steps.*count);
  }
  comm.sum(counts);
  std::vector<RowChanges> all(table.columns.size());
  for (std::size_t i = 0; i < counts.size(); ++i)
    all[i / kCounts.size()].*kCounts[i % kCounts.size()] = counts[i];
  return all;
}

}  // namespace wearcast
