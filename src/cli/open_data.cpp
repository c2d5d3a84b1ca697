#include "open_data.hpp"

#include "console.hpp"
#include "options/file.hpp"
#include "wearcast/dataset/unnamed_gaps.hpp"
#include "wearcast/io/time_zone.hpp"

namespace wearcast::cli {
namespace {

/// The reader has checked the order column. Durations may also come from others, as in remaining(time).
void check_clocks(const Communicator& world, const Table& table, const Problem& problem) {
  std::vector<std::string> names;
  problem.terms.label.collect_columns(names);
  for (const Expression& term : problem.terms.features) {
    if (!term.is_column()) term.collect_columns(names);
  }
  std::vector<const Column*> group;
  group.reserve(problem.roles.group.size());
  for (const std::string& name : problem.roles.group) group.push_back(&table.column(name));
  for (const std::string& name : names) {
    const Column* column = table.find(name);
    if (column != nullptr && column->time.clock == Clock::local && name != problem.roles.order)
      io::check_no_clock_change(world, table, io::ToolKeys(group), *column);
  }
}

}  // namespace

DataFiles open_data(const Communicator& world, const Arguments& arguments, const Problem* trained) {
  ReadOptions options = read_options(arguments);
  options.remark = [world](const Warning& warning) { tell(world, warning.text); };
  if (trained != nullptr) options.trained = trained->reading;
  // --skip 0 is the only way to say that there is nothing to skip.
  if (arguments.text("skip")) options.trained.skip = 0;
  return {world, arguments.data, options};
}

void settle_reading(const Communicator& world, const Arguments& arguments, const DataFiles& files,
                    const Table& table, Problem& problem) {
  check_no_unnamed_gaps(world, table, problem, GapMarks(arguments.list("not-missing")));
  check_clocks(world, table, problem);
  problem.reading = files.reading();
}

}  // namespace wearcast::cli
