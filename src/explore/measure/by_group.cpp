#include "measure/by_group.hpp"

#include "wearcast/features/variable.hpp"

namespace wearcast {

std::vector<std::int64_t> group_sizes(const Communicator& comm, const Column& groups) {
  return count_codes(comm, groups.values, RowMask(groups.values.size(), 1), groups.levels.size());
}

std::vector<std::size_t> groups_in_order(const Communicator& comm, const Column& groups) {
  const auto first_row = static_cast<std::size_t>(Share::holding(groups.values.size(), comm).first_row);
  const std::vector<double> firsts =
      least_by_tool(comm, groups, [&](std::size_t row) { return first_row + row; });
  std::vector<std::size_t> order(firsts.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::erase_if(order, [&](std::size_t group) { return firsts[group] == kNever; });
  std::ranges::sort(order, {}, [&](std::size_t group) { return firsts[group]; });
  return order;
}

std::vector<std::size_t> evenly_spaced(std::span<const std::size_t> all, std::size_t most) {
  std::vector<std::size_t> chosen(std::min(most, all.size()));
  for (std::size_t i = 0; i < chosen.size(); ++i)
    chosen[i] = all[i * (all.size() - 1) / std::max<std::size_t>(1, chosen.size() - 1)];
  return chosen;
}

double median_of(std::vector<double> values) {
  sort_present(values);
  return values.empty() ? kMissing : values[values.size() / 2];
}

}  // namespace wearcast
