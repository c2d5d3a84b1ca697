#include "wearcast/features/history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <stdexcept>

#include "history/grid_rows.hpp"
#include "history/terms.hpp"
#include "wearcast/core/error.hpp"

namespace wearcast {
namespace {

/// Appends each history call once. With `nested`, the calls inside another count too, and come before it.
void collect_calls(std::span<const Expression> expressions, bool nested, std::set<std::string>& known,
                   std::vector<Expression>& calls) {
  for (const Expression& part : expressions) {
    if (nested || !part.is_history()) collect_calls(part.arguments, nested, known, calls);
    if (part.is_history() && known.insert(part.column_name()).second) calls.push_back(part);
  }
}

std::vector<Expression> calls_in(std::span<const Expression> expressions, bool nested) {
  std::set<std::string> known;
  std::vector<Expression> calls;
  collect_calls(expressions, nested, known, calls);
  return calls;
}

/// The terms nested in the call are columns of the table while it is computed.
Buffer<double> values_of(const Series& series, const Expression& call, MeanRounding means, Table& table) {
  const std::unique_ptr<RowState> state = history_state(call, means);
  const Expression& input = *call.argument("x");
  const std::size_t columns = table.columns.size();
  for (const Expression& part : calls_in({&input, 1}, false)) {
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

/// What a call of `history` stands for.
std::vector<Expression> standard_terms(const Expression& shorthand) {
  const std::size_t n =
      shorthand.argument("n") == nullptr ? 10 : count_argument(shorthand, "n", kLongestWindow / 3);
  const std::string x = shorthand.argument("x")->to_string();
  std::vector<Expression> terms;
  for (const HistoryTerm& term : history_terms()) {
    for (const std::string_view pattern : term.standard_calls)
      terms.push_back(parse_expression(fmt::format(fmt::runtime(pattern), fmt::arg("x", x), fmt::arg("n", n),
                                                   fmt::arg("half", (n + 1) / 2), fmt::arg("twice", 2 * n),
                                                   fmt::arg("thrice", 3 * n))));
  }
  return terms;
}

}  // namespace

std::unique_ptr<RowState> history_state(const Expression& call, MeanRounding means) {
  const HistoryTerm* term = history_term(call);
  if (term == nullptr) throw std::logic_error(call.to_string() + " is no history term");
  return term->make_state(call, means);
}

std::size_t standard_term_count() { return standard_terms(parse_expression("history(x)")).size(); }

bool counts_from_start(const Expression& expression) {
  const HistoryTerm* term = history_term(expression);
  // `history` stands for `drift` among others.
  return (term != nullptr && term->counts_from_start) || expression.is_call("history") ||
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
  return calls_in(expressions, true);
}

void add_history(const Communicator& comm, const Timeline& timeline, std::span<const Expression> expressions,
                 Table& table) {
  const std::vector<Expression> calls = calls_in(expressions, false);
  if (calls.empty()) return;
  const Series& series = timeline.series(comm);
  if (timeline.step > 0) return add_resampled(comm, series, timeline, calls, table);
  for (const Expression& call : calls) {
    Buffer<double> values = values_of(series, call, timeline.means, table);
    table.columns.push_back({call.column_name(), std::move(values)});
  }
}

}  // namespace wearcast
