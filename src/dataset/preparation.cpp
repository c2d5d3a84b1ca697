#include "wearcast/dataset/preparation.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "countdown.hpp"
#include "remaining.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/by_tool.hpp"
#include "wearcast/features/history.hpp"

namespace wearcast {
namespace {

/// The features come first.
std::vector<Expression> expressions_of(const Problem& problem, bool with_labels) {
  std::vector<Expression> all = problem.terms.features;
  all.insert(all.end(), problem.terms.offsets.begin(), problem.terms.offsets.end());
  if (with_labels) all.push_back(problem.terms.label);
  if (problem.where) all.push_back(*problem.where);
  return all;
}

bool looks_beyond_row(const Expression& expression) {
  return expression.is_history() || expression.is_call("history") || expression.is_call("remaining") ||
         std::ranges::any_of(expression.arguments, looks_beyond_row);
}

/// An age also starts again after each failure.
std::optional<double> latest_new_start(const Communicator& comm, const Lives& lives,
                                       std::span<const double> order) {
  const auto order_at = [&](std::size_t row) { return order[row]; };
  const std::vector<double> starts = least_by_tool(comm, lives.names, order_at);
  const std::vector<double> ends = most_by_tool(comm, lives.names, order_at);
  for (std::size_t life = 0; life < starts.size(); ++life) {
    if (!lives.is_first(life) && starts[life] >= ends[life - 1]) return std::nullopt;
  }
  return latest_start_of_new_tools(starts, ends);
}

/// Collective. Throws `refuse(place)` for the first row whose `time` is less than in its tool's row before,
/// in the input's order.
template <class Refuse>
void check_rising(const Communicator& comm, const Column& tools, const Expression& time, Table& table,
                  Refuse refuse) {
  const std::size_t columns = table.columns.size();
  add_history(comm, {tools}, std::array{time}, table);
  ComputedColumns computed;
  const std::optional<std::int64_t> fall = first_fall(comm, tools, evaluate(time, table, computed));
  table.columns.resize(columns);
  comm.together([&] {
    if (fall && *fall >= table.share.first_row && *fall < table.share.end_row())
      throw refuse(table.locate(static_cast<std::size_t>(*fall - table.share.first_row)));
  });
}

/// In a log with the newest rows first, the input's order would give each row its own future.
void check_time_runs_forward(const Communicator& comm, const Problem& problem, const Timeline& timeline,
                             Table& table) {
  if (timeline.order || problem.remaining() == nullptr || !problem.has_history()) return;
  Expression time = *problem.remaining()->argument("t");
  time.keyword.clear();
  check_rising(comm, timeline.tools, time, table, [&](const std::string& place) {
    return input_error(
        "{0}: {1} is lower than in the same tool's previous row, so history terms would use later rows. Add "
        "[[order {1}]], and check [[group]].",
        place, time.to_string());
  });
}

/// Sorting by the time of day would mix the days of a log.
void check_times_of_day(const Communicator& comm, const Problem& problem, const Column& tools, Table& table) {
  std::vector<std::string> names{problem.roles.order};
  if (problem.remaining() != nullptr) problem.remaining()->argument("t")->collect_columns(names);
  for (const std::string& name : names) {
    if (const Column* column = table.find(name);
        column == nullptr || column->time.clock != Clock::time_of_day)
      continue;
    check_rising(comm, tools, {.name = name}, table, [&](const std::string& place) {
      return input_error(
          "{}, column \"{}\": the time is earlier than in the same tool's previous row, and has no date that "
          "would show a new day. Save date and time in one column, or name the date's column with [[order]].",
          place, name);
    });
  }
}

/// The start of a sentence.
std::string terms_from_start(const Problem& problem) {
  const std::vector<Expression> calls = history_calls(problem.terms.features);
  // Inner terms come first, so this one itself counts from the start.
  const auto first = std::ranges::find_if(calls, counts_from_start);
  return fmt::format("History terms such as {}() assume that a tool is new in its first rows", first->name);
}

Warnings mark_partial(const Communicator& comm, const Problem& problem, const Lives& lives,
                      const Timeline& timeline, Table& table) {
  if (!problem.latest_start || !timeline.order ||
      std::ranges::none_of(problem.terms.features, counts_from_start))
    return {};
  std::vector<double> starts =
      least_by_tool(comm, timeline.tools, [&](std::size_t row) { return (*timeline.order)[row]; });
  // A life that follows a failure was seen to begin.
  for (std::size_t life = 0; life < starts.size(); ++life)
    starts[life] = lives.is_first(life) ? starts[life] : -kNever;
  Column partial{derived::kPartial, Buffer<double>(table.share.rows)};
  for (std::size_t row = 0; row < table.share.rows; ++row)
    partial.values[row] = of_row(starts, timeline.tools, row) > *problem.latest_start ? 1 : 0;
  table.columns.push_back(std::move(partial));
  std::vector<std::string> late;
  for (std::size_t tool = 0; tool < starts.size(); ++tool) {
    if (starts[tool] > *problem.latest_start) late.push_back(timeline.tools.levels[tool]);
  }
  if (late.empty()) return {};
  return {{WarningKind::flagged_rows,
           fmt::format("Warning: partial_history for {} first seen after {} {:g}: {}. {}, so such a tool "
                       "looks healthier than it is.",
                       counted(std::ssize(late), "tool"), problem.roles.order, *problem.latest_start,
                       list_names(late), terms_from_start(problem))}};
}

/// Leaves each tool its first or last row among those kept.
void keep_one_each(const Communicator& comm, const Timeline& timeline, const Share& share, bool last,
                   RowMask& kept) {
  const auto narrow = [&](auto key_of) {
    const auto signed_key = [&](std::size_t row) {
      return kept[row] == 0 ? kMissing : last ? -key_of(row) : key_of(row);
    };
    const std::vector<double> best = least_by_tool(comm, timeline.tools, signed_key);
    for (std::size_t row = 0; row < kept.size(); ++row)
      kept[row] = signed_key(row) == of_row(best, timeline.tools, row) ? 1 : 0;
  };
  if (timeline.order) narrow([&](std::size_t row) { return (*timeline.order)[row]; });
  narrow(
      [&](std::size_t row) { return static_cast<double>(share.first_row + static_cast<std::int64_t>(row)); });
}

/// The first row is that of each life, and the last that of each tool's latest life.
void add_kept(const Communicator& comm, const Problem& problem, const Lives& lives, const Timeline& timeline,
              Table& table) {
  RowMask kept = problem.where ? rows_where(*problem.where, table) : RowMask(table.share.rows, 1);
  if (const Column* left =
          problem.remaining() == nullptr ? nullptr : table.find(problem.remaining()->column_name())) {
    for (std::size_t row = 0; row < kept.size(); ++row)
      kept[row] = is_missing(left->values[row]) ? 0 : kept[row];
  }
  const bool last = problem.per_group == "last";
  keep_one_each(comm, timeline, table.share, last, kept);
  if (last && lives.are_several()) {
    const auto life_of = [&](std::size_t row) { return kept[row] != 0 ? lives.names.values[row] : kMissing; };
    const std::vector<double> latest = most_by_tool(comm, lives.tools_by_row, life_of);
    for (std::size_t row = 0; row < kept.size(); ++row)
      kept[row] = life_of(row) == of_row(latest, lives.tools_by_row, row) ? 1 : 0;
  }
  table.columns.push_back({derived::kKept, {kept.begin(), kept.end()}});
}

void add_lives(const Communicator& comm, const Problem& problem, const Expression& expression,
               const Lives& lives, const LifeLeft& left, Table& table, Warnings& warnings) {
  if (!expression.is_call("remaining")) {
    for (const Expression& part : expression.arguments)
      add_lives(comm, problem, part, lives, left, table, warnings);
  } else if (table.find(expression.column_name()) == nullptr) {
    std::ranges::move(add_remaining(comm, problem, expression, lives, left, table),
                      std::back_inserter(warnings));
  }
}

/// Without an order or history terms, the rows may stand in any order, and the label's times tell it.
Lives lives_in(const Communicator& comm, const Problem& problem, Table& table) {
  const Column tools = required_tools(comm, table, problem.roles);
  check_times_of_day(comm, problem, tools, table);
  OptionalColumn order = order_of(comm, table, problem.roles);
  if (!order && problem.failures_end_lives() && !problem.has_history())
    order = complete_numbers(comm, table, problem.remaining()->argument("t")->title());
  return find_lives(comm, table, problem, tools, order);
}

/// Terms of the order alone, such as the age `cumsum(diff(time))`, are meant to follow its steps.
bool depends_on_rate(const Problem& problem) {
  if (problem.resample > 0) return false;
  return problem.has_windows ||
         std::ranges::any_of(history_calls(problem.terms.features), [&](const Expression& call) {
           std::vector<std::string> columns;
           call.collect_columns(columns);
           return !is_timing_term(call) && columns != std::vector{problem.roles.order};
         });
}

Warnings prepare(const Communicator& comm, const Problem& problem, const Lives& lives,
                 const Timeline& timeline, bool with_labels, const LifeLeft& left, Table& table) {
  const std::vector<Expression> expressions = expressions_of(problem, with_labels);
  const bool awaits_adjustment = !problem.conditions.empty() && !problem.adjustment.is_fitted();
  if (awaits_adjustment || problem.has_windows)
    table.columns.push_back({derived::kLifeNumber, lives.names.values});
  if (awaits_adjustment) {
    add_history(comm, timeline, std::span(expressions).subspan(problem.terms.features.size()), table);
  } else if (problem.has_version_1_history) {
    add_history(comm, {lives.tools_by_row, timeline.order, timeline.step, problem.means()}, expressions,
                table);
  } else {
    add_history(comm, timeline, expressions, table, problem.adjustment);
  }
  Warnings warnings = mark_partial(comm, problem, lives, timeline, table);
  for (const Expression& expression : expressions)
    add_lives(comm, problem, expression, lives, left, table, warnings);
  if (!problem.per_group.empty()) add_kept(comm, problem, lives, timeline, table);
  return warnings;
}

}  // namespace

bool follows_tools(const Problem& problem, bool with_labels) {
  return problem.has_windows || !problem.per_group.empty() ||
         std::ranges::any_of(expressions_of(problem, with_labels), looks_beyond_row);
}

Column life_numbers(const Communicator& comm, const Table& table) {
  Column lives = table.column(derived::kLifeNumber);
  const double last = comm.max(lives.values.empty() ? 0 : std::ranges::max(lives.values));
  lives.levels.resize(static_cast<std::size_t>(last) + 1);
  return lives;
}

void drop_windows(Problem& problem) {
  problem.has_windows = false;
  if (!depends_on_rate(problem)) problem.sampling.reset();
  if (!follows_tools({.terms = problem.terms}, false)) problem.resample = 0;
  if (follows_tools(problem, true)) return;
  problem.latest_start.reset();
  problem.several_lives = false;
}

Warnings prepare_training_rows(const Communicator& comm, const LifeLeft& left, Problem& problem,
                               Table& table) {
  Warnings warnings = leave_out_timestamps(table, problem);
  for (const ColumnRequest& request : training_columns(problem)) {
    const Column* column = table.find(request.name);
    if (column != nullptr && column->time) problem.time_columns.push_back(request.name);
  }
  const Expression* time = problem.remaining() != nullptr ? problem.remaining()->argument("t") : nullptr;
  problem.time_of_lives =
      time != nullptr && time->is_column() ? time->name : add_countdown_ages(comm, problem, table);
  if (!follows_tools(problem, true)) return warnings;
  expand_history(table, problem.terms);
  const Lives lives = lives_in(comm, problem, table);
  const Timeline timeline{lives.names, order_of(comm, table, problem.roles), problem.resample};
  check_time_runs_forward(comm, problem, timeline, table);
  problem.several_lives = lives.are_several();
  if (problem.several_lives) {
    warnings.push_back(
        {WarningKind::data_preparation, fmt::format("The rows of {} hold {}. A new life begins after each "
                                                    "failure, and wherever the order starts again.",
                                                    counted(std::ssize(lives.tools_by_row.levels), "tool"),
                                                    fmt::format("{} lives", lives.tools.size()))});
  }
  if (timeline.order) problem.latest_start = latest_new_start(comm, lives, *timeline.order);
  if (depends_on_rate(problem)) problem.sampling = measure_sampling(comm, timeline);
  std::ranges::move(prepare(comm, problem, lives, timeline, true, left, table), std::back_inserter(warnings));
  if (!problem.latest_start && std::ranges::any_of(problem.terms.features, counts_from_start)) {
    warnings.push_back(
        {WarningKind::data_preparation,
         fmt::format("{}. {}, so wearcast cannot detect a tool whose records start in mid-life.",
                     terms_from_start(problem),
                     timeline.order
                         ? fmt::format("\"{}\" seems to be a time of day or a date rather than a tool's age",
                                       problem.roles.order)
                         : message("There is no [[order]] with the tool's age"))});
  }
  return warnings;
}

Warnings prepare_rows(const Communicator& comm, const Problem& problem, bool with_labels,
                      const LifeLeft& left, Table& table) {
  if (with_labels) add_countdown_ages(comm, problem, table);
  if (!follows_tools(problem, with_labels)) return {};
  const Lives lives = lives_in(comm, problem, table);
  const Timeline timeline{lives.names, order_of(comm, table, problem.roles), problem.resample};
  if (problem.sampling) check_sampling(comm, *problem.sampling, timeline, problem.roles.order);
  return prepare(comm, problem, lives, timeline, with_labels, left, table);
}

}  // namespace wearcast
