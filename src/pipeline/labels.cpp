#include "wearcast/pipeline/labels.hpp"

#include <algorithm>
#include <cmath>

#include "wearcast/core/error.hpp"

namespace wearcast {
namespace {

// Sums of squared errors then stay finite.
constexpr double kLargestLabel = 1e100;

}  // namespace

Labels read_labels(const Communicator& comm, const Table& table, const Problem& problem) {
  Labels labels;
  labels.values = evaluate(problem.terms.label, table, labels.computed);
  const std::string& event_name = problem.roles.event;
  const double* events = event_name.empty() ? nullptr : table.column(event_name).values.data();
  labels.present.resize(table.share.rows);
  labels.failed.resize(table.share.rows);
  comm.together([&] {
    for (std::size_t row = 0; row < table.share.rows; ++row) {
      const double label = labels.values[row];
      const double event = events == nullptr ? 1 : events[row];
      if (is_missing(label) || is_missing(event)) continue;
      if (event != 0 && event != 1) {
        throw input_error(
            "{}, column \"{}\": the event is {}. It must be 1 where the failure was seen and 0 where the "
            "tool was still working; recode a column of 1 and 2.",
            table.locate(row), event_name, event);
      }
      if (std::abs(label) > kLargestLabel) {
        throw input_error("{}: the label {} is past the limit of {}.", table.locate(row), label,
                          kLargestLabel);
      }
      labels.present[row] = 1;
      labels.failed[row] = event == 1 ? 1 : 0;
    }
  });
  const std::int64_t present = count_rows(comm, labels.present);
  const std::int64_t failed = count_rows(comm, labels.failed);
  if (present == 0) throw input_error("No row has a value for the label, {}.", problem.terms.label.title());
  labels.counts = {table.share.total_rows - present, failed, present - failed};
  return labels;
}

void check_lives(const Communicator& comm, const Table& table, const Labels& labels) {
  comm.together([&] {
    for (std::size_t row = 0; row < table.share.rows; ++row) {
      if (labels.present[row] != 0 && labels.values[row] < 0) {
        throw input_error("{}: the label is {}, but aft models a time, which cannot be negative.",
                          table.locate(row), labels.values[row]);
      }
    }
  });
}

RowMask both(const RowMask& first, const RowMask& second) {
  RowMask rows(first.size());
  std::ranges::transform(first, second, rows.begin(), std::bit_and<std::uint8_t>());
  return rows;
}

}  // namespace wearcast
