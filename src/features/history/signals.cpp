// The signals inside history terms, which operating conditions adjust.
#include <algorithm>
#include <set>

#include "wearcast/features/history.hpp"

namespace wearcast {
namespace {

/// Calls `visit` with each signal of the input of one history term. Those of nested terms are their own.
template <class Part, class Visit>
void for_each_signal(Part& part, const Visit& visit) {
  if (part.is_history()) return;
  if (!part.contains(&Expression::is_history)) {
    if (!part.is_logical() && part.contains(&Expression::is_column)) visit(part);
    return;
  }
  const Expression* test = part.is_call("when") || part.is_call("ifelse") ? part.argument("test") : nullptr;
  for (Part& inner : part.arguments) {
    // In a test such as x > baseline(x, 20), both sides must be adjusted alike.
    if (&inner != test || inner.contains(&Expression::is_history)) for_each_signal(inner, visit);
  }
}

/// `age` only counts its input's rows, and timing terms take reports as they come. But an input with history
/// terms in it must not mix both kinds of value.
bool takes_measured_values(const Expression& call) {
  return (call.is_call("age") || is_timing_term(call)) && !call.input().contains(&Expression::is_history);
}

}  // namespace

std::vector<Expression> history_signals(std::span<const Expression> expressions) {
  std::vector<Expression> signals;
  std::set<std::string> known;
  for (const Expression& call : history_calls(expressions)) {
    if (takes_measured_values(call)) continue;
    for_each_signal(call.input(), [&](const Expression& signal) {
      if (known.insert(signal.to_string()).second) signals.push_back(signal);
    });
  }
  return signals;
}

AdjustedSignals::AdjustedSignals(ConditionAdjustment adjustment, std::span<const Expression> expressions)
    : adjustment_(std::move(adjustment)) {
  if (!adjustment_.is_fitted()) return;
  signals_ = history_signals(expressions);
  std::erase_if(signals_, [&](const Expression& signal) { return !adjustment_.adjusts(signal); });
}

std::string AdjustedSignals::column_name(const Expression& signal) {
  return "\nadjusted " + signal.to_string();
}

void AdjustedSignals::add_columns(Table& table) const {
  std::vector<Buffer<double>> values = adjustment_.apply(table, signals_);
  for (std::size_t i = 0; i < values.size(); ++i)
    table.columns.push_back({column_name(signals_[i]), std::move(values[i])});
}

Expression AdjustedSignals::input_of(const Expression& call) const {
  Expression input = call.input();
  if (signals_.empty() || takes_measured_values(call)) return input;
  for_each_signal(input, [&](Expression& signal) {
    if (adjustment_.adjusts(signal)) signal = {.name = column_name(signal), .keyword = signal.keyword};
  });
  return input;
}

}  // namespace wearcast
