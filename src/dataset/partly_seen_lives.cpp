#include "wearcast/dataset/partly_seen_lives.hpp"

#include "wearcast/core/error.hpp"

namespace wearcast {
namespace {

void check_entry(const Dataset& data, const Column& entries, std::size_t row) {
  const double entry = entries.values[row];
  const double life = data.labels.values[row];
  if (data.labels.present[row] == 0 || is_missing(entry) || entry == 0) return;
  if (entry > 0 && (entry < life || (entry == life && data.labels.failed[row] == 0))) return;
  throw input_error(
      "{}, column \"{}\": the entry age is {}. It must be at least 0 and less than the life, which is {}.",
      data.table.locate(row), entries.name, entry, life);
}

void check_inspection(const Dataset& data, const Column& inspections, std::size_t row) {
  const double last_good = inspections.values[row];
  const double found = data.labels.values[row];
  if (is_missing(last_good)) return;
  // Leaving such tools out would make all lives too short.
  if (is_missing(found)) {
    throw input_error(
        "{}: the tool was inspected at {}, and has no label. If it had not failed, give it that age as its "
        "label, and 0 "
        "in an [[event]] column.",
        data.table.locate(row), last_good);
  }
  if (data.labels.present[row] == 0 || (last_good >= 0 && last_good <= found)) return;
  throw input_error(
      "{}, column \"{}\": the last good inspection is at {}. It must be from 0 up to the label, which is {}.",
      data.table.locate(row), inspections.name, last_good, found);
}

}  // namespace

void check_partly_seen_lives(const Communicator& comm, const Dataset& data) {
  const auto& [problem, table, labels] = data;
  const Roles& roles = problem.roles;
  if (!roles.has_partly_seen_lives()) return;
  if (problem.task != Task::regression || problem.remaining() != nullptr || cap_of(problem.terms.label))
    throw input_error(
        "[[entry-age]] and [[failed-after]] need a label of whole lives, with one row for each tool.");
  const RowMask kept = rows_kept(comm, table, problem);
  const Column* entries = roles.entry_age.empty() ? nullptr : table.find(roles.entry_age);
  const Column* inspections = roles.failed_after.empty() ? nullptr : table.find(roles.failed_after);
  comm.together([&] {
    for (const std::size_t row : rows_in(kept)) {
      if (entries != nullptr) check_entry(data, *entries, row);
      if (inspections != nullptr) check_inspection(data, *inspections, row);
    }
  });
}

}  // namespace wearcast
