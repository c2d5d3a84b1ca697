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

bool is_any_history_term(const Expression& expression) { return expression.is_history(); }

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

/// For a term whose input has a `when`. Its own state never sees a gap, so its lengths count values.
class WithoutGaps final : public RowState {
 public:
  /// A gap gets the latest result if it `holds`.
  WithoutGaps(std::unique_ptr<RowState> state, bool holds) : state_(std::move(state)), holds_(holds) {}

  void take(std::span<double> values) override {
    for (double& value : values) {
      if (is_missing(value)) {
        value = held_;
      } else {
        state_->take({&value, 1});
        held_ = holds_ ? value : kMissing;
      }
    }
  }
  std::vector<double> save() const override {
    std::vector<double> saved = state_->save();
    saved.push_back(held_);
    return saved;
  }
  void restore(std::span<const double> saved) override {
    held_ = saved.empty() ? kMissing : saved.back();
    state_->restore(saved.empty() ? saved : saved.first(saved.size() - 1));
  }

 private:
  std::unique_ptr<RowState> state_;
  bool holds_;
  double held_ = kMissing;
};

/// The terms nested in the call are columns of the table while it is computed.
Buffer<double> values_of(const Series& series, const Expression& call, MeanRounding means,
                         const AdjustedSignals& signals, Table& table, std::span<const double> times = {}) {
  const std::unique_ptr<RowState> state = history_state(call, means);
  const Expression input = signals.input_of(call);
  const std::size_t columns = table.columns.size();
  for (const Expression& part : calls_in({&input, 1}, false)) {
    Buffer<double> values = values_of(series, part, means, signals, table);
    table.columns.push_back({part.column_name(), std::move(values)});
  }
  ComputedColumns computed;
  Buffer<double> values = series.arrange(evaluate(input, table, computed));
  table.columns.resize(columns);
  series.scan(*state, values, times);
  for (double& value : values) value = std::isfinite(value) ? value : kMissing;
  return series.put_back(std::move(values));
}

void add_resampled(const Communicator& comm, const Series& series, const Timeline& timeline,
                   std::span<const Expression> calls, const AdjustedSignals& signals, Table& table) {
  const GridRows grid(comm, series, timeline);
  const Series even(comm, grid.to_steps(timeline.tools.values), timeline.tools.levels.size(), std::nullopt);
  for (const Expression& call : calls) {
    Table steps{.share = {.rows = grid.steps()}};
    std::vector<std::string> inputs;
    for (const Expression& part : calls_in({&call, 1}, true)) signals.input_of(part).collect_columns(inputs);
    for (const std::string& name : inputs)
      steps.columns.push_back(table.column(name).with(grid.to_steps(table.column(name).values)));
    table.columns.push_back(
        {call.column_name(), grid.to_rows(values_of(even, call, timeline.means, signals, steps))});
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
  std::unique_ptr<RowState> state = term->make_state(call, means);
  if (call.input().contains(term->takes_times ? &is_any_history_term : &is_timing_term))
    throw input_error("In {}, a timing term and another history term cannot be nested.", call.to_string());
  if (term->takes_times ||
      !call.input().contains([](const Expression& part) { return part.is_call("when"); }))
    return state;
  return std::make_unique<WithoutGaps>(std::move(state), !term->needs_current_row);
}

bool is_timing_term(const Expression& expression) {
  const HistoryTerm* term = history_term(expression);
  return term != nullptr && term->takes_times;
}

std::size_t standard_term_count() { return standard_terms(parse_expression("history(x)")).size(); }

bool counts_from_start(const Expression& expression) {
  const HistoryTerm* term = history_term(expression);
  // `history` stands for `drift` among others.
  return (term != nullptr && term->counts_from_start) || expression.is_call("history") ||
         std::ranges::any_of(expression.arguments, counts_from_start);
}

double rows_to_fill_windows(std::span<const Expression> expressions) {
  double most = 0;
  for (const Expression& part : expressions) {
    double rows = rows_to_fill_windows(part.arguments);
    if (const HistoryTerm* term = history_term(part); term != nullptr && !term->takes_times) {
      const auto count = [&](const char* name, double otherwise) {
        const Expression* given = part.argument(name);
        return given != nullptr ? constants_of(*given).at(0) : otherwise;
      };
      rows += count("skip", 0) + count("n", count("span", 1)) - (term->counts_rows_back ? 0 : 1);
    }
    most = std::max(most, rows);
  }
  return most;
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

std::vector<Expression> outermost_history_calls(std::span<const Expression> expressions) {
  return calls_in(expressions, false);
}

void add_history(const Communicator& comm, const Timeline& timeline, std::span<const Expression> expressions,
                 Table& table, const ConditionAdjustment& adjustment) {
  std::vector<Expression> calls = calls_in(expressions, false);
  if (calls.empty()) return;
  const Series& series = timeline.series(comm);
  for (const Expression& call : calls) {
    if (!is_timing_term(call)) continue;
    if (!timeline.order)
      throw input_error("{} needs [[order]], the column of each row's time.", call.to_string());
    Buffer<double> values =
        values_of(series, call, timeline.means, {{}, {}}, table, series.arrange(*timeline.order));
    table.columns.push_back({call.column_name(), std::move(values)});
  }
  std::erase_if(calls, is_timing_term);
  const AdjustedSignals signals(adjustment, calls);
  const std::ptrdiff_t given = std::ssize(table.columns);
  signals.add_columns(table);
  if (timeline.step > 0) {
    add_resampled(comm, series, timeline, calls, signals, table);
  } else {
    for (const Expression& call : calls) {
      Buffer<double> values = values_of(series, call, timeline.means, signals, table);
      table.columns.push_back({call.column_name(), std::move(values)});
    }
  }
  table.columns.erase(table.columns.begin() + given, table.columns.end() - std::ssize(calls));
}

}  // namespace wearcast
