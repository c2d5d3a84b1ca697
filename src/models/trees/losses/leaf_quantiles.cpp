#include "trees/losses/leaf_quantiles.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "wearcast/table/quantiles.hpp"

namespace wearcast::trees {

void LeafQuantiles::sort_by_weight(std::size_t first, std::size_t end) {
  std::vector<std::pair<double, std::int64_t>> pairs;
  pairs.reserve(end - first);
  for (std::size_t i = first; i < end; ++i) pairs.emplace_back(sorted_[i], weights_[i]);
  std::ranges::sort(pairs, {}, &std::pair<double, std::int64_t>::first);
  std::int64_t total = 0;
  for (std::size_t i = first; i < end; ++i) {
    sorted_[i] = pairs[i - first].first;
    weights_[i] = total += pairs[i - first].second;
  }
}

std::vector<double> LeafQuantiles::find(std::span<const double> values, std::span<const std::int32_t> groups,
                                        std::size_t group_count, const std::uint8_t* drawn,
                                        double probability) {
  const bool weighted = rows_.weights.has_value();
  const auto for_each_row = [&](auto visit) {
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (drawn == nullptr || drawn[row] != 0)
        visit(row, groups.empty() ? 0 : static_cast<std::size_t>(groups[row]));
    }
  };
  std::vector<std::size_t> starts(group_count + 1);
  for_each_row([&](std::size_t /*row*/, std::size_t group) { ++starts[group + 1]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  sorted_.resize(values.size());
  weights_.resize(weighted ? values.size() : 0);
  std::vector<std::size_t> next = starts;
  for_each_row([&](std::size_t row, std::size_t group) {
    if (weighted) weights_[next[group]] = rows_.whole_weight(row);
    sorted_[next[group]++] = values[row];
  });

  const auto weight_before = [&](std::size_t group, std::size_t end) {
    const auto count = static_cast<std::int64_t>(end - starts[group]);
    return weighted && count > 0 ? weights_[end - 1] : count;
  };
  std::vector<std::int64_t> totals(group_count);
  for (std::size_t group = 0; group < group_count; ++group) {
    if (weighted) {
      sort_by_weight(starts[group], starts[group + 1]);
    } else if (starts[group] < starts[group + 1]) {
      sort_values({&sorted_[starts[group]], starts[group + 1] - starts[group]});
    }
    totals[group] = weight_before(group, starts[group + 1]);
  }
  comm_.sum(totals);

  std::vector<std::size_t> asked;
  std::vector<std::int64_t> wanted;
  for (std::size_t group = 0; group < group_count; ++group) {
    if (totals[group] == 0) continue;
    const double position = probability * static_cast<double>(totals[group]);
    asked.push_back(group);
    wanted.insert(wanted.end(),
                  {static_cast<std::int64_t>(std::ceil(position)), static_cast<std::int64_t>(position) + 1});
  }
  const std::vector<double> found = find_by_weight(comm_, wanted, [&](std::size_t question, double value) {
    const std::size_t group = asked[question / 2];
    const double* all = sorted_.data();
    const double* end = std::upper_bound(all + starts[group], all + starts[group + 1], value);
    return weight_before(group, static_cast<std::size_t>(end - all));
  });
  std::vector<double> quantiles(group_count);
  for (std::size_t i = 0; i < asked.size(); ++i)
    quantiles[asked[i]] = std::midpoint(found[2 * i], found[2 * i + 1]);
  return quantiles;
}

}  // namespace wearcast::trees
