#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "wearcast/dataset/by_tool.hpp"
#include "wearcast/table/fixed_point_sums.hpp"

namespace wearcast {

/// Collective. By group, the mean of the `value_of(row)` that are not missing, which lie between -1 and 1.
/// `sizes` are the groups' rows on all ranks.
template <class ValueOf>
std::vector<double> means_by_group(const Communicator& comm, std::span<const double> groups,
                                   std::span<const std::int64_t> sizes, ValueOf value_of) {
  FixedPointSums sums(sizes.size());
  std::vector<std::int64_t> counts(sizes.size());
  for (std::size_t row = 0; row < groups.size(); ++row) {
    if (is_missing(groups[row])) continue;
    const double value = value_of(row);
    if (is_missing(value)) continue;
    const auto group = static_cast<std::size_t>(groups[row]);
    sums.add(group, value / static_cast<double>(sizes[group]));
    ++counts[group];
  }
  sums.reduce(comm);
  comm.sum(counts);
  std::vector<double> means(sizes.size(), kMissing);
  for (std::size_t group = 0; group < sizes.size(); ++group) {
    if (counts[group] > 0)
      means[group] =
          sums.value(group) * static_cast<double>(sizes[group]) / static_cast<double>(counts[group]);
  }
  return means;
}

/// Collective. The number of rows in each group.
std::vector<std::int64_t> group_sizes(const Communicator& comm, const Column& groups);

/// Collective. The groups that have rows, in order of first appearance.
std::vector<std::size_t> groups_in_order(const Communicator& comm, const Column& groups);

/// Up to `most` elements, from the first to the last.
std::vector<std::size_t> evenly_spaced(std::span<const std::size_t> all, std::size_t most);

/// Ignores missing values, and takes the upper of two middle ones. Missing if there are none.
double median_of(std::vector<double> values);

}  // namespace wearcast
