#include "wearcast/pipeline/supported_age.hpp"

#include <algorithm>

#include "wearcast/core/format.hpp"

namespace wearcast {

Warning SupportedAge::warning() const {
  return {WarningKind::supported_age,
          fmt::format(
              "The data supports predictions up to an age of {:g}{}, as no tool was observed for longer. A "
              "predicted failure after that is an extrapolation, and gets the flag beyond_supported_age.",
              age, column.empty() ? "" : fmt::format(" in \"{}\"", column))};
}

std::optional<SupportedAge> find_supported_age(const Communicator& comm, const Table& table,
                                               const Problem& problem, const Labels& labels,
                                               const RowMask& rows) {
  if (!labels.lives || !labels.lives->are_labels ||
      count_rows(comm, both(rows, labels.failed)) == count_rows(comm, rows))
    return std::nullopt;
  SupportedAge supported;
  const std::optional<LifePosition>& position = labels.position;
  std::span<const double> ages = position ? position->ages : std::span<const double>();
  if (const std::string& time = problem.time_of_lives;
      position && !time.empty() && problem.per_group != "first") {
    supported.column = time;
    supported.from_first_row = !problem.latest_start || time != problem.roles.order;
    if (!supported.from_first_row) ages = table.column(time).values;
  }
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows[row] == 0) continue;
    supported.age = std::max(supported.age, position ? ages[row] + position->lives[row] : labels.values[row]);
  }
  supported.age = comm.max(supported.age);
  return supported;
}

void request_age_columns(std::vector<ColumnRequest>& requests, const Problem& problem,
                         const std::optional<SupportedAge>& supported) {
  if (!supported || supported->column.empty()) return;
  request_column(requests, {supported->column, ColumnKind::inferred, false, {.long_digits = false}});
  if (supported->from_first_row && problem.failures_end_lives())
    request_column(requests, {problem.roles.event, ColumnKind::number, false});
}

}  // namespace wearcast
