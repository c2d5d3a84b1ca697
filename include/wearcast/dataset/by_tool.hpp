#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <vector>

#include "wearcast/features/design.hpp"
#include "wearcast/table/series.hpp"
#include "wearcast/table/table.hpp"

namespace wearcast {

inline constexpr double kNever = std::numeric_limits<double>::infinity();

/// Collective. For each tool, the least `value_of(row)` that is not missing, or `kNever`.
template <class ValueOf>
std::vector<double> least_by_tool(const Communicator& comm, const Column& tools, ValueOf value_of) {
  std::vector<double> least(tools.levels.size(), kNever);
  for (std::size_t row = 0; row < tools.values.size(); ++row) {
    if (is_missing(tools.values[row])) continue;
    double& own = least[static_cast<std::size_t>(tools.values[row])];
    own = std::min(own, static_cast<double>(value_of(row)));
  }
  comm.min(least);
  return least;
}

/// Collective. For each tool, the largest `value_of(row)` that is not missing, or `-kNever`.
template <class ValueOf>
std::vector<double> most_by_tool(const Communicator& comm, const Column& tools, ValueOf value_of) {
  std::vector<double> most =
      least_by_tool(comm, tools, [&](std::size_t row) { return -static_cast<double>(value_of(row)); });
  for (double& value : most) value = 0 - value;
  return most;
}

/// The entry of `by_tool` for the row's tool.
inline double of_row(const std::vector<double>& by_tool, const Column& tools, std::size_t row) {
  return by_tool[static_cast<std::size_t>(tools.values[row])];
}

/// Collective. The column's values, if it is there and has a number in every row.
OptionalColumn complete_numbers(const Communicator& comm, const Table& table, std::string_view name);

/// Collective. Each value less that of its tool's row so many `rows` earlier, by `order` or else as given.
Buffer<double> steps_by_tool(const Communicator& comm, const Column& tools, std::span<const double> values,
                             OptionalColumn order = {}, std::size_t rows = 1);
Buffer<double> steps_by_tool(const Series& series, std::span<const double> values, std::size_t rows);

/// Collective. The sum of each tool's values up to and including the row's.
Buffer<double> sums_by_tool(const Series& series, std::span<const double> values);

/// Collective. The position in the input of the first row whose value is less than in its tool's row before.
std::optional<std::int64_t> first_fall(const Communicator& comm, const Column& tools,
                                       std::span<const double> values);

}  // namespace wearcast
