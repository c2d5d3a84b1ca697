#include "service_lives.hpp"

#include <algorithm>

#include "wearcast/core/error.hpp"
#include "wearcast/dataset/by_tool.hpp"
#include "wearcast/dataset/lives.hpp"
#include "wearcast/dataset/tools.hpp"
#include "wearcast/table/quantiles.hpp"

namespace wearcast::replacement {
namespace {

/// Every labelled row has its life in `service.rows`, and its age from that life's first row.
struct AllLives {
  Service service;
  std::vector<double> ends;
  std::vector<double> failures;
};

void leave_out_unlabelled(const Labels& labels, Column& lives) {
  for (std::size_t row = 0; row < lives.values.size(); ++row)
    lives.values[row] = labels.present[row] != 0 ? lives.values[row] : kMissing;
}

AllLives from_positions(const Communicator& comm, const Dataset& data, const LifePosition& position) {
  AllLives all;
  Column& lives = all.service.rows;
  lives.values.assign(position.tools.begin(), position.tools.end());
  lives.levels.resize(static_cast<std::size_t>(moments(comm, position.tools, data.labels.present).maximum) +
                      1);
  leave_out_unlabelled(data.labels, lives);
  all.service.ages.assign(position.ages.begin(), position.ages.end());
  all.ends =
      most_by_tool(comm, lives, [&](std::size_t row) { return position.ages[row] + position.lives[row]; });
  all.failures = most_by_tool(comm, lives, [&](std::size_t row) { return position.events[row]; });
  if (data.problem.class_count() > 0) {
    RowMask second = data.labels.present;
    for (std::size_t row = 0; row < second.size(); ++row)
      second[row] = data.labels.values[row] == 1 ? second[row] : 0;
    all.service.labels_fall =
        moments(comm, position.lives, second).mean > moments(comm, position.lives, data.labels.present).mean;
  }
  return all;
}

/// Without an order column, ages count rows.
Service from_order(const Communicator& comm, const Dataset& data, OptionalColumn order) {
  const auto& [problem, table, labels] = data;
  Service service{find_lives(comm, table, problem, tools_of(comm, table, problem.roles), order).names};
  service.ages = order ? Buffer<double>(order->begin(), order->end())
                       : sums_by_tool(Series(comm, service.rows.values, service.rows.levels.size(), order),
                                      Buffer<double>(table.share.rows, 1.0));
  const std::vector<double> starts =
      least_by_tool(comm, service.rows, [&](std::size_t row) { return service.ages[row]; });
  for (std::size_t row = 0; row < service.ages.size(); ++row)
    service.ages[row] -= of_row(starts, service.rows, row);
  return service;
}

class FallFromHighest final : public RowState {
 public:
  void take(std::span<double> values) override {
    for (double& value : values) value = (highest_ = std::max(highest_, value)) - value;
  }
  std::vector<double> save() const override { return {highest_}; }
  void restore(std::span<const double> saved) override { highest_ = saved.empty() ? -kNever : saved[0]; }

 private:
  double highest_ = -kNever;
};

AllLives from_wear(const Communicator& comm, const Dataset& data, OptionalColumn order, double limit) {
  AllLives all{from_order(comm, data, order)};
  Service& service = all.service;
  service.labels_fall = false;
  const std::span<const double> wear = data.labels.values;
  const Series series(comm, service.rows.values, service.rows.levels.size(), order);
  Buffer<double> falls = series.arrange(wear);
  FallFromHighest state;
  series.scan(state, falls);
  if (moments(comm, series.put_back(std::move(falls)), data.labels.present).maximum > limit / 2) {
    throw input_error(
        "[[wear-limit]]: within one tool, the label falls by over half of the limit. So it is not wear, or "
        "the tool was changed. Give each tool its own name in [[group]], or add resets(COLUMN) with the "
        "wear's column to that option.");
  }
  leave_out_unlabelled(data.labels, service.rows);
  const std::vector<double> worn = least_by_tool(
      comm, service.rows, [&](std::size_t row) { return wear[row] >= limit ? service.ages[row] : kMissing; });
  all.ends = most_by_tool(comm, service.rows, [&](std::size_t row) { return service.ages[row]; });
  for (std::size_t life = 0; life < worn.size(); ++life) {
    all.failures.push_back(worn[life] < kNever ? 1 : 0);
    all.ends[life] = std::min(all.ends[life], worn[life]);
  }
  return all;
}

/// For a column of remaining lives, of tools that all failed.
AllLives from_countdown(const Communicator& comm, const Dataset& data, OptionalColumn order) {
  const auto& [problem, table, labels] = data;
  AllLives all{from_order(comm, data, order)};
  Service& service = all.service;
  leave_out_unlabelled(labels, service.rows);
  const auto end_by = [&](std::size_t row) { return service.ages[row] + data.labels.values[row]; };
  all.ends = most_by_tool(comm, service.rows, end_by);
  all.failures.assign(all.ends.size(), 1);
  // Labels at the longest may have been capped, and all are often saved with few digits.
  const double longest = moments(comm, labels.values, labels.present).maximum;
  std::int64_t misfits = problem.class_count() > 0 ? 1 : labels.counts.censored;
  for (const std::size_t row : rows_in(labels.present))
    misfits +=
        labels.values[row] < longest && of_row(all.ends, service.rows, row) - end_by(row) > 1e-3 * longest
            ? 1
            : 0;
  if (comm.sum(misfits) == 0) return all;
  throw input_error(
      "[[failure-cost]] needs to know when each tool failed. Use a label such as remaining(time), a column "
      "that "
      "counts down as [[order]] counts up, or a label of wear with the [[wear-limit]] at which a tool has "
      "failed.");
}

/// If the order column is the tools' age, ages count from its zero rather than from the first row.
void count_from_zero(const Communicator& comm, std::span<const double> order, AllLives& all) {
  Service& service = all.service;
  const std::vector<double> starts =
      least_by_tool(comm, service.rows, [&](std::size_t row) { return order[row] - service.ages[row]; });
  std::vector<double> seen_starts;
  std::vector<double> seen_ends;
  for (std::size_t life = 0; life < starts.size(); ++life) {
    if (starts[life] == kNever) continue;
    seen_starts.push_back(starts[life]);
    seen_ends.push_back(starts[life] + all.ends[life]);
  }
  if (std::ranges::min(seen_starts) < 0 || !latest_start_of_new_tools(seen_starts, seen_ends)) return;
  for (std::size_t life = 0; life < starts.size(); ++life) all.ends[life] += starts[life];
  for (std::size_t row = 0; row < order.size(); ++row)
    service.ages[row] += is_missing(service.rows.values[row]) ? 0 : of_row(starts, service.rows, row);
}

}  // namespace

Service service_of(const Communicator& comm, const Dataset& data, std::span<const double> folds,
                   double wear_limit) {
  constexpr std::size_t kMostLives = 10000;
  constexpr std::int64_t kFewestFailures = 3;
  const auto& [problem, table, labels] = data;
  if (wear_limit > 0 && (labels.position || problem.class_count() > 0))
    throw input_error(
        "[[wear-limit]] is for a label of wear, and this one is of remaining life or of classes.");
  const OptionalColumn order = complete_numbers(comm, table, problem.roles.order);
  AllLives all = labels.position  ? from_positions(comm, data, *labels.position)
                 : wear_limit > 0 ? from_wear(comm, data, order, wear_limit)
                                  : from_countdown(comm, data, order);
  Service& service = all.service;
  // The row of a failure comes too late for an alert.
  Column in_time = service.rows;
  for (const std::size_t row : rows_in(labels.present)) {
    const bool is_last = service.ages[row] >= of_row(all.ends, service.rows, row);
    if (is_last && of_row(all.failures, service.rows, row) == 1) in_time.values[row] = kMissing;
  }
  if (order && (!labels.position || problem.time_of_lives == problem.roles.order))
    count_from_zero(comm, *order, all);
  service.rows = std::move(in_time);

  // Only lives with such rows count, and of very many an even sample.
  const std::vector<double> fold_of_life =
      most_by_tool(comm, service.rows, [&](std::size_t row) { return folds.empty() ? 0 : folds[row]; });
  std::vector<double> numbers(all.ends.size(), kMissing);
  for (std::size_t life = 0; life < numbers.size(); life += numbers.size() / kMostLives + 1) {
    if (fold_of_life[life] < 0) continue;
    numbers[life] = static_cast<double>(service.lives.size());
    service.lives.push_back({all.ends[life], all.failures[life] == 1, fold_of_life[life]});
  }
  recode(service.rows.values, numbers);
  service.rows.levels.resize(service.lives.size());
  if (const std::int64_t failed = std::ranges::count(service.lives, true, &Life::has_failed);
      failed < kFewestFailures) {
    throw input_error(
        "[[failure-cost]] needs at least {} tools that failed after their first row, and the data has {}.{}",
        kFewestFailures, failed,
        wear_limit > 0 ? message(" A tool fails when {} reaches [[wear-limit]].", problem.terms.label.title())
                       : "");
  }
  return std::move(service);
}

}  // namespace wearcast::replacement
