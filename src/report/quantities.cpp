#include "quantities.hpp"

#include <algorithm>
#include <array>

#include "wearcast/chart/text.hpp"
#include "wearcast/core/format.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/io/units.hpp"

namespace wearcast::report {
namespace {

/// A column of such a name counts these things, so they are the unit of a life that is measured in it.
constexpr std::array<std::pair<std::string_view, std::string_view>, 11> kCountedThings{{{"cycle", "cycles"},
                                                                                        {"cut", "cuts"},
                                                                                        {"run", "runs"},
                                                                                        {"row", "rows"},
                                                                                        {"pass", "passes"},
                                                                                        {"part", "parts"},
                                                                                        {"hole", "holes"},
                                                                                        {"second", "seconds"},
                                                                                        {"minute", "minutes"},
                                                                                        {"hour", "hours"},
                                                                                        {"day", "days"}}};

struct TermWords {
  std::string_view function;
  /// {0} is the input's name, and {1} the second argument.
  std::string_view name;
  /// {0} is the input's unit.
  std::string_view unit = "{0}";
};

constexpr std::array<TermWords, 28> kTermWords{{{"I", "{0}"},
                                                {"ffill", "{0}"},
                                                {"factor", "{0}"},
                                                {"relevel", "{0}"},
                                                {"round", "{0}, rounded"},
                                                {"cut", "class of {0}", ""},
                                                {"qcut", "class of {0}", ""},
                                                {"abs", "absolute {0}"},
                                                {"log", "log of {0}", ""},
                                                {"log10", "log10 of {0}", ""},
                                                {"sqrt", "square root of {0}", ""},
                                                {"when", "{0} where {1}"},
                                                {"roll_mean", "{0}, mean of {1} rows"},
                                                {"roll_min", "{0}, minimum of {1} rows"},
                                                {"roll_max", "{0}, maximum of {1} rows"},
                                                {"roll_median", "{0}, median of {1} rows"},
                                                {"roll_sd", "{0}, standard deviation of {1} rows"},
                                                {"roll_rms", "{0}, RMS of {1} rows"},
                                                {"roll_slope", "{0}, slope over {1} rows", "{0} per row"},
                                                {"ewm", "{0}, smoothed over {1} rows"},
                                                {"lag", "{0} at lag {1}"},
                                                {"diff", "{0}, change over lag {1}"},
                                                {"cumsum", "{0}, running total"},
                                                {"drift", "{0}, change since first {1} rows"},
                                                {"baseline", "{0} in first {1} rows"},
                                                {"drift_ratio", "{0}, ratio to first {1} rows", ""},
                                                {"time_since", "time since {0} was reported", ""},
                                                {"time_slope", "{0}, rate of change", ""}}};

constexpr std::array<std::pair<std::string_view, std::string_view>, 9> kOperatorWords{{{"<", "below"},
                                                                                       {"<=", "at most"},
                                                                                       {">", "above"},
                                                                                       {">=", "at least"},
                                                                                       {"==", "="},
                                                                                       {"!=", "other than"},
                                                                                       {"&", "and"},
                                                                                       {"*", "×"},
                                                                                       {":", "×"}}};

/// Round brackets often hold something else, and so do square ones without a space before them, as in x[3].
Quantity split_off_unit(const std::string& name) {
  const bool is_square = name.ends_with(']');
  const std::size_t open = is_square || name.ends_with(')') ? name.rfind(is_square ? '[' : '(') : 0;
  if (open == 0 || open == std::string::npos) return {name};
  const std::size_t last = name.find_last_not_of(" _", open - 1);
  const std::string unit = name.substr(open + 1, name.size() - open - 2);
  const bool is_set_apart =
      is_square && name[open - 1] == ' ' && unit.find_first_not_of("0123456789") != std::string::npos;
  if (last == std::string::npos || !(io::is_unit(unit) || is_set_apart)) return {name};
  return {name.substr(0, last + 1), io::is_dashes(unit) ? "" : unit};
}

bool is_compound(const Expression& expression) {
  return expression.kind == Expression::Kind::sum || expression.kind == Expression::Kind::operation;
}

/// The x of `pmin(x, constant)`, or else the expression itself.
const Expression& without_cap(const Expression& expression) {
  if (!cap_of(expression)) return expression;
  return expression.arguments[expression.arguments[0].kind == Expression::Kind::number ? 1 : 0];
}

}  // namespace

std::string Quantity::axis(std::string_view prefix) const {
  // "cycle (cycles)" would say nothing more.
  const bool needs_unit = !unit.empty() && !same_name(name, unit) && !same_name(name + 's', unit);
  return fmt::format("{}{}{}", prefix, name, needs_unit ? " (" + unit + ')' : "");
}

std::string Quantity::amount(const std::string& number) const {
  return unit.empty() ? number : number + ' ' + unit;
}

std::string Quantity::per_unit() const {
  for (const auto& [one, several] : kCountedThings) {
    if (unit == several) return fmt::format("per {}", one);
  }
  return unit.empty() ? "per unit of " + name : "per " + unit;
}

Quantities::Quantities(const Problem& problem, DisplayNames given)
    : given_(std::move(given)), time_columns_(problem.time_columns) {
  for (const Expression& term : problem.terms.features) {
    if (!term.is_column()) terms_.emplace(term.to_string(), term);
  }
  const std::vector<std::string> signals = problem.signals();
  const Expression label =
      signals.size() == 1 ? Expression{.name = signals[0]} : without_cap(problem.terms.label);
  const std::string& title = given_.titles.of_label;
  const std::string& unit = given_.units.of_label;
  if (label.is_column() && signals.size() < 2 && !title.empty()) given_.titles.by_column[label.name] = title;
  if (label.is_column() && signals.size() < 2 && !unit.empty()) given_.units.by_column[label.name] = unit;
  // A remaining life is in the unit of the column that it counts down in.
  if (label.is_call("remaining") && label.arguments[0].is_column() && !unit.empty())
    given_.units.by_column.try_emplace(label.arguments[0].name, unit);
  // The errors of several signals are pooled in units of their standard deviations.
  label_ = signals.size() < 2 ? of(label) : Quantity{"all signals", "SD"};
  if (!title.empty()) label_.name = title;
  if (!unit.empty() && signals.size() < 2) label_.unit = unit;
}

Quantity Quantities::column(const std::string& name) const {
  Quantity quantity = split_off_unit(name);
  if (given_.titles.by_column.contains(name)) {
    const Quantity titled = split_off_unit(given_.titles.by_column.at(name));
    quantity = {titled.name, titled.unit.empty() ? quantity.unit : titled.unit};
  }
  if (given_.units.by_column.contains(name)) quantity.unit = given_.units.by_column.at(name);
  return quantity;
}

Quantity Quantities::feature(const std::string& name) const {
  const auto term = terms_.find(name);
  return term != terms_.end() ? of(term->second) : column(name);
}

std::string Quantities::listed(const std::string& name) const {
  if (given_.titles.by_column.contains(name)) return given_.titles.by_column.at(name);
  return terms_.contains(name) ? feature(name).name : name;
}

Quantity Quantities::of(const Expression& expression) const {
  if (expression.is_column()) return column(expression.name);
  if (expression.kind == Expression::Kind::call) return of_call(expression);
  if (expression.kind == Expression::Kind::operation && expression.arguments.size() > 1)
    return of_operation(expression);
  if (expression.kind != Expression::Kind::sum) return {expression.to_string()};
  Quantity sum;
  for (const Expression& term : expression.arguments) {
    const bool is_first = &term == &expression.arguments.front();
    const bool is_subtracted = term.kind == Expression::Kind::negation;
    const Expression& inner = is_subtracted ? term.arguments[0] : term;
    const Quantity own = of(inner);
    sum.name += is_subtracted ? (is_first ? "−" : " − ") : (is_first ? "" : " + ");
    sum.name += inner.kind == Expression::Kind::sum ? '(' + own.name + ')' : own.name;
    sum.unit = is_first || own.unit == sum.unit ? own.unit : "";
  }
  return sum;
}

Quantity Quantities::of_operation(const Expression& operation) const {
  std::string_view word = operation.name == "|" ? "or" : std::string_view(operation.name);
  for (const auto& [symbol, words] : kOperatorWords) word = operation.name == symbol ? words : word;
  const Quantity first = of(operation.arguments[0]);
  std::string name;
  for (const Expression& operand : operation.arguments) {
    std::string own = of(operand).name;
    if (operation.is_logical() && operand.kind == Expression::Kind::number) own = first.amount(own);
    if (!name.empty()) name += fmt::format(" {} ", word);
    name += is_compound(operand) ? '(' + own + ')' : own;
  }
  return {name};
}

Quantity Quantities::of_call(const Expression& call) const {
  if (call.is_call("age") && call.arguments.empty()) return {"tool age", "rows"};
  if (call.arguments.empty()) return {call.to_string()};
  if (call.is_call("remaining")) return {"remaining life", unit_of_durations(call.arguments[0])};
  if (const std::optional<double> cap = cap_of(call)) {
    const Quantity inner = of(without_cap(call));
    return {fmt::format("{}, capped at {}", inner.name, chart::number_text(*cap, 6)), inner.unit};
  }
  const Quantity input = of(call.arguments[0]);
  if (call.is_call("pmin") || call.is_call("pmax")) {
    std::vector<std::string> names;
    std::string unit = input.unit;
    for (const Expression& argument : call.arguments) {
      const Quantity own = of(argument);
      names.push_back(own.name);
      if (own.unit != unit && argument.kind != Expression::Kind::number) unit.clear();
    }
    return {(call.is_call("pmin") ? "smallest of " : "largest of ") + list_names(names, 4), unit};
  }
  const auto* const words = std::ranges::find(kTermWords, call.name, &TermWords::function);
  const bool has_base = call.is_call("log") && call.arguments.size() > 1;
  if (words == kTermWords.end() || has_base || !call.arguments[0].keyword.empty()) return {call.to_string()};
  Expression second = call.arguments.size() > 1 ? call.arguments[1] : Expression{.name = "1"};
  second.keyword.clear();
  return {
      fmt::format(fmt::runtime(words->name),
                  is_compound(call.arguments[0]) && !call.is_call("I") ? '(' + input.name + ')' : input.name,
                  of(second).name),
      input.unit.empty() ? "" : fmt::format(fmt::runtime(words->unit), input.unit)};
}

std::string Quantities::unit_of_durations(const Expression& time) const {
  if (time.is_column() && std::ranges::count(time_columns_, time.name) > 0) return "seconds";
  const Quantity quantity = of(time);
  if (!quantity.unit.empty()) return quantity.unit;
  for (const auto& [one, several] : kCountedThings) {
    if (same_name(quantity.name, one) || same_name(quantity.name, several)) return std::string(several);
  }
  return "";
}

}  // namespace wearcast::report
