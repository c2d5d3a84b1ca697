#include "wearcast/dataset/by_tool.hpp"

#include "wearcast/core/format.hpp"
#include "wearcast/features/history.hpp"

namespace wearcast {

OptionalColumn complete_numbers(const Communicator& comm, const Table& table, std::string_view name) {
  const Column* column = table.find(name);
  if (column == nullptr || column->is_text || comm.sum(std::ranges::count_if(column->values, is_missing)) > 0)
    return std::nullopt;
  return column->values;
}

Buffer<double> steps_by_tool(const Communicator& comm, const Column& tools, std::span<const double> values,
                             OptionalColumn order, std::size_t rows) {
  return steps_by_tool(Series(comm, tools.values, tools.levels.size(), order), values, rows);
}

Buffer<double> steps_by_tool(const Series& series, std::span<const double> values, std::size_t rows) {
  Buffer<double> steps = series.arrange(values);
  series.scan(*history_state(parse_expression(fmt::format("diff(x, {})", rows))), steps);
  return series.put_back(std::move(steps));
}

Buffer<double> sums_by_tool(const Series& series, std::span<const double> values) {
  Buffer<double> sums = series.arrange(values);
  series.scan(*history_state(parse_expression("cumsum(x)")), sums);
  return series.put_back(std::move(sums));
}

std::optional<std::int64_t> first_fall(const Communicator& comm, const Column& tools,
                                       std::span<const double> values) {
  constexpr std::int64_t kNone = std::numeric_limits<std::int64_t>::max();
  /// One tool's rows on one rank.
  struct Ends {
    std::size_t tool = 0;
    std::int64_t first_row = kNone;
    double first = kMissing;
    double last = kMissing;
  };
  const std::int64_t first_row = Share::holding(values.size(), comm).first_row;
  std::int64_t row = kNone;
  std::vector<Ends> own(tools.levels.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto tool = static_cast<std::size_t>(tools.values[i]);
    const std::int64_t identity = first_row + static_cast<std::int64_t>(i);
    if (own[tool].first_row == kNone) own[tool] = {tool, identity, values[i]};
    if (values[i] < own[tool].last) row = std::min(row, identity);
    own[tool].last = values[i];
  }
  std::erase_if(own, [](const Ends& ends) { return ends.first_row == kNone; });
  std::vector<double> latest(tools.levels.size(), kMissing);
  for (const Ends& ends : comm.concatenate(own)) {
    if (ends.first < latest[ends.tool]) row = std::min(row, ends.first_row);
    latest[ends.tool] = ends.last;
  }
  comm.min({&row, 1});
  return row == kNone ? std::nullopt : std::optional(row);
}

}  // namespace wearcast
