#include "wearcast/features/history.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "grid_rows.hpp"
#include "intervals.hpp"
#include "wearcast/core/error.hpp"

namespace wearcast {
namespace {

/// Adds the history terms that are not inside another, each once.
void collect_outermost(const Expression& expression, std::set<std::string>& known,
                       std::vector<Expression>& calls) {
  if (!expression.is_history()) {
    for (const Expression& part : expression.arguments) collect_outermost(part, known, calls);
  } else if (known.insert(expression.column_name()).second) {
    calls.push_back(expression);
  }
}

void collect_all(const Expression& expression, std::set<std::string>& known, std::vector<Expression>& calls) {
  for (const Expression& part : expression.arguments) collect_all(part, known, calls);
  if (expression.is_history() && known.insert(expression.column_name()).second) calls.push_back(expression);
}

/// The columns of the terms inside it are there only meanwhile.
Buffer<double> values_of(const Series& series, const Expression& call, Means means, Table& table) {
  const std::unique_ptr<RowState> state = history_state(call, means);
  const Expression& input = *call.argument("x");
  std::set<std::string> known;
  std::vector<Expression> inner;
  collect_outermost(input, known, inner);
  const std::size_t columns = table.columns.size();
  for (const Expression& part : inner) {
    Buffer<double> values = values_of(series, part, means, table);
    table.columns.push_back({part.column_name(), std::move(values)});
  }
  ComputedColumns computed;
  Buffer<double> values = series.arrange(evaluate(input, table, computed));
  table.columns.resize(columns);
  series.scan(*state, values);
  for (double& value : values) value = std::isfinite(value) ? value : kMissing;
  return series.put_back(std::move(values));
}

void add_resampled(const Communicator& comm, const Series& series, const Timeline& timeline,
                   std::span<const Expression> calls, Table& table) {
  const GridRows grid(comm, series, timeline);
  const Series even(comm, grid.to_steps(timeline.tools.values), timeline.tools.levels.size(), std::nullopt);
  for (const Expression& call : calls) {
    Table steps{.share = {.rows = grid.steps()}};
    std::vector<std::string> inputs;
    call.collect_columns(inputs);
    for (const std::string& name : inputs)
      steps.columns.push_back(table.column(name).with(grid.to_steps(table.column(name).values)));
    table.columns.push_back({call.column_name(), grid.to_rows(values_of(even, call, timeline.means, steps))});
  }
}

/// A short mean for the level and a long one for the recent past, the trend between them, and the change
/// since the tool was new.
std::vector<Expression> standard_terms(const Expression& shorthand) {
  const std::size_t n =
      shorthand.argument("n") == nullptr ? 10 : count_of(shorthand, "n", kLongestWindow / 3);
  Expression input = *shorthand.argument("x");
  input.keyword.clear();
  std::vector<Expression> terms;
  for (const char* pattern : {"roll_mean({0}, {1})", "roll_mean({0}, {4})", "roll_slope({0}, {4})",
                              "roll_mean(drift({0}, {3}), {2})"})
    terms.push_back(parse_expression(
        fmt::format(fmt::runtime(pattern), input.to_string(), (n + 1) / 2, n, 2 * n, 3 * n)));
  return terms;
}

}  // namespace

bool counts_from_start(const Expression& expression) {
  return expression.is_call("drift") || expression.is_call("cumsum") || expression.is_call("history") ||
         std::ranges::any_of(expression.arguments, counts_from_start);
}

void expand_history(const Table& table, Terms& terms) {
  std::vector<Expression> features;
  std::set<std::string> known;
  for (const Expression& term : terms.features) {
    const Expression& input = innermost_input(term);
    if (terms.for_numbers_only.contains(term.to_string()) && input.is_column() &&
        table.column(input.name).is_text)
      continue;
    for (Expression& feature : term.is_call("history") ? standard_terms(term) : std::vector{term}) {
      if (term.is_call("history") && terms.removed.contains(feature.to_string())) continue;
      if (known.insert(feature.to_string()).second) features.push_back(std::move(feature));
    }
  }
  if (features.empty() && !terms.features.empty())
    throw input_error("The history terms have no numeric column to work on.");
  terms.features = std::move(features);
}

std::vector<Expression> history_calls(std::span<const Expression> expressions) {
  std::set<std::string> known;
  std::vector<Expression> calls;
  for (const Expression& expression : expressions) collect_all(expression, known, calls);
  return calls;
}

void add_history(const Communicator& comm, const Timeline& timeline, std::span<const Expression> expressions,
                 Table& table) {
  std::set<std::string> known;
  std::vector<Expression> calls;
  for (const Expression& expression : expressions) collect_outermost(expression, known, calls);
  if (calls.empty()) return;
  const Series& series = timeline.series(comm);
  if (timeline.step > 0) return add_resampled(comm, series, timeline, calls, table);
  for (const Expression& call : calls) {
    Buffer<double> values = values_of(series, call, timeline.means, table);
    table.columns.push_back({call.column_name(), std::move(values)});
  }
}

}  // namespace wearcast
