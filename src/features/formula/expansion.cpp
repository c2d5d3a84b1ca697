#include "wearcast/features/formula.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "history/terms.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/name_index.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast {
namespace {

using Kind = Expression::Kind;

bool has_dot(const Expression& expression) {
  return expression.kind == Kind::dot || std::ranges::any_of(expression.arguments, has_dot);
}

void collect_offset_columns(const Expression& expression, std::vector<std::string>& names) {
  if (expression.is_call("offset")) expression.collect_columns(names);
  for (const Expression& part : expression.arguments) collect_offset_columns(part, names);
}

/// A set of variables, which are numbered in order of first appearance.
using Term = std::set<std::size_t>;

/// Distinct terms, in the order in which they came.
class TermList {
 public:
  const std::vector<Term>& all() const { return terms_; }

  void add(const Term& term) {
    if (!known_.insert(term).second) return;
    terms_.push_back(term);
    if (term.size() > 1 && ++interactions_ > kMostInteractions) {
      throw input_error("The formula gives more than the limit of {}.",
                        counted(kMostInteractions, "interaction"));
    }
  }
  void add(const TermList& others) {
    for (const Term& term : others.terms_) add(term);
  }
  void remove(const TermList& others) {
    std::erase_if(terms_, [&](const Term& term) { return others.known_.contains(term); });
    for (const Term& term : others.terms_) known_.erase(term);
  }

  /// The interactions of each of these terms with each of the others.
  TermList crossed(const TermList& others) const {
    TermList result;
    for (const Term& first : terms_) {
      for (Term second : others.terms_) {
        second.insert(first.begin(), first.end());
        result.add(second);
      }
    }
    return result;
  }

  /// The single interaction of all variables in these terms.
  TermList joined() const {
    Term whole;
    for (const Term& term : terms_) whole.insert(term.begin(), term.end());
    TermList result;
    result.add(whole);
    return result;
  }

 private:
  std::vector<Term> terms_;
  std::set<Term> known_;
  std::size_t interactions_ = 0;
};

/// Wilkinson and Rogers' notation, as R reads it.
class Expansion {
 public:
  explicit Expansion(std::vector<Expression> dot) : dot_(std::move(dot)) {}

  const Expression& variable(std::size_t index) const { return variables_[index]; }
  const std::set<std::string>& removed() const { return removed_; }
  bool intercept() const { return intercept_; }
  const std::set<std::string>& for_numbers_only() const { return for_numbers_only_; }

  TermList expand(const Expression& expression) {
    TermList terms;
    if (expression.kind == Kind::dot) {
      for (const Expression& column : dot_) terms.add(single(column));
    } else if (expression.kind == Kind::sum) {
      for (const Expression& part : expression.arguments) add_or_remove(part, terms);
    } else if (expression.kind == Kind::number || expression.kind == Kind::negation) {
      add_or_remove(expression, terms);
    } else if (expression.is_call("history") || (expression.takes_dot() && has_dot(expression))) {
      terms = for_each_input(expression);
    } else if (expression.is_operation("^")) {
      terms = power(expression);
    } else if (joins_terms(expression)) {
      terms = operand(expression.arguments.front());
      for (const Expression& next : std::span(expression.arguments).subspan(1))
        join(expression.name, terms, operand(next));
    } else {
      terms.add(single(expression));
    }
    return terms;
  }

 private:
  static bool joins_terms(const Expression& expression) {
    if (expression.is_operation("%in%")) return !expression.arguments[1].is_call("c");
    return expression.is_operation(":") || expression.is_operation("*") || expression.is_operation("/");
  }

  [[noreturn]] static void refuse(const Expression& expression) {
    throw input_error(
        "The formula's \"{}\" is not a feature. After \"~\", operators join terms: put arithmetic inside "
        "I().",
        expression.to_string());
  }

  Term single(const Expression& expression) {
    if (!expression.contains(&Expression::is_stored) || has_dot(expression)) refuse(expression);
    if (expression.is_operation("|") && !expression.arguments[0].is_logical()) {
      throw input_error("The formula's \"{}\" looks like a random effect, which no model here has.",
                        expression.to_string());
    }
    const auto [entry, is_new] = indices_.try_emplace(expression.to_string(), variables_.size());
    if (is_new) variables_.push_back(expression);
    return {entry->second};
  }

  /// Turns a history call, or a `when`, into one call for each variable in its first argument.
  TermList for_each_input(const Expression& call) {
    const auto place = static_cast<std::size_t>(call.argument("x") - call.arguments.data());
    Expression inner = call.arguments[place];
    inner.keyword.clear();
    const auto is_negation = [](const Expression& part) { return part.kind == Kind::negation; };
    if (!has_dot(inner) && std::ranges::any_of(inner.arguments, is_negation) && inner.kind == Kind::sum)
      refuse(inner);
    TermList terms;
    // A minus inside the call does not remove terms outside it.
    std::set<std::string> outer = std::exchange(removed_, {});
    const TermList inputs = operand(inner);
    removed_ = std::move(outer);
    for (const Term& input : inputs.all()) {
      if (input.size() > 1 || variables_[*input.begin()].is_call("history")) refuse(call);
      Expression own = call;
      own.arguments[place] = variables_[*input.begin()];
      own.arguments[place].keyword = call.arguments[place].keyword;
      for_numbers_only_.insert(own.to_string());
      terms.add(single(own));
      if (has_dot(inner)) dot_history_[*single(own).begin()] = innermost_input(own).to_string();
    }
    return terms;
  }

  TermList operand(const Expression& expression) {
    if (expression.kind == Kind::number) refuse(expression);
    return expand(expression);
  }

  void add_or_remove(const Expression& part, TermList& terms) {
    const bool removes = part.kind == Kind::negation;
    const Expression& subject = removes ? part.arguments.front() : part;
    if (subject.kind == Kind::number) {
      if (subject.number != 0 && subject.number != 1) refuse(subject);
      intercept_ = (subject.number == 1) != removes;
    } else if (!removes) {
      terms.add(expand(subject));
    } else if (terms.all().empty()) {
      throw input_error(
          "The formula's \"{}\" removes a term, but no terms come before it. Did you mean \". {}\"?",
          part.to_string(), part.to_string());
    } else {
      TermList gone = expand(subject);
      for (const Term& term : gone.all()) {
        if (term.size() == 1) removed_.insert(variables_[*term.begin()].to_string());
      }
      // Removing a column also removes the history terms that "." made of it.
      for (const auto& [index, column] : dot_history_) {
        if (removed_.contains(column)) gone.add(Term{index});
      }
      terms.remove(gone);
    }
  }

  static void join(const std::string& symbol, TermList& left, const TermList& right) {
    if (symbol == "/") {
      left.add(left.joined().crossed(right));
    } else if (symbol == "*") {
      const TermList products = left.crossed(right);
      left.add(right);
      left.add(products);
    } else {
      left = left.crossed(symbol == ":" ? right : right.joined());
    }
  }

  TermList power(const Expression& expression) {
    const Expression& exponent = expression.arguments[1];
    if (exponent.kind != Kind::number || exponent.number < 1 ||
        exponent.number != std::floor(exponent.number))
      refuse(expression);
    const TermList base = operand(expression.arguments[0]);
    // R would quietly take it for the variable itself.
    if (base.all().size() == 1 && expression.arguments[0].kind != Kind::dot) {
      throw input_error(
          "After \"~\", \"^\" makes interactions, so {} is not a power. For a power, write I({}) or use "
          "poly().",
          expression.to_string(), expression.to_string());
    }
    TermList terms = base;
    for (int order = 2; order <= exponent.number; ++order) {
      const std::size_t before = terms.all().size();
      terms = base.crossed(terms);
      if (terms.all().size() == before) break;
    }
    return terms;
  }

  std::vector<Expression> dot_;
  std::set<std::string> for_numbers_only_;
  std::set<std::string> removed_;
  /// For each history term that came from ".", its variable number and its column.
  std::map<std::size_t, std::string> dot_history_;
  std::vector<Expression> variables_;
  std::map<std::string, std::size_t> indices_;
  bool intercept_ = true;
};

/// The columns whose current values the label depends on. A remaining life has none.
void collect_label_columns(const Expression& part, std::set<std::string>& names, bool in_history = false) {
  if (part.is_call("remaining") && in_history)
    throw input_error("{} cannot be inside a history term.", part.to_string());
  if (part.is_call("remaining")) return;
  if (part.is_column()) names.insert(part.name);
  for (const Expression& inner : part.arguments)
    collect_label_columns(inner, names, in_history || part.is_history());
}

/// Refuses a feature that contains the value to predict.
void check_no_leak(const Expression& part, const std::set<std::string>& labels, bool in_history = false) {
  if (part.is_call("remaining"))
    throw input_error("{} uses future rows, so it can be the label but not a feature.", part.to_string());
  if (in_history && part.is_column() && labels.contains(part.name)) {
    throw input_error(
        "A history term of the label's {0} includes the current row, which is the value to be predicted. To "
        "use only "
        "earlier rows, write lag({0}) in it.",
        part.to_string());
  }
  if (const HistoryTerm* term = history_term(part); term != nullptr && term->skips_current_row)
    return check_no_leak(*part.argument("x"), {});
  for (const Expression& inner : part.arguments)
    check_no_leak(inner, labels, in_history || part.is_history_or_shorthand());
}

void list_terms(const Expression& right, std::vector<Expression> dot, std::span<const std::string> reserved,
                Terms& terms) {
  std::set<std::string> label_columns;
  collect_label_columns(terms.label, label_columns);
  // Reserved columns, such as the order, are known when predicting.
  for (const std::string& name : reserved) label_columns.erase(name);
  Expansion expansion(std::move(dot));
  std::vector<Term> all = expansion.expand(right).all();
  terms.intercept = expansion.intercept();
  terms.removed = expansion.removed();
  terms.for_numbers_only = expansion.for_numbers_only();
  std::ranges::stable_sort(all, {}, &Term::size);
  const std::string label = terms.label.to_string();
  for (const Term& term : all) {
    Expression interaction{.kind = Kind::operation, .name = ":"};
    for (const std::size_t index : term) {
      const Expression& variable = interaction.arguments.emplace_back(expansion.variable(index));
      if (variable.to_string() == label)
        throw input_error("The label, {}, cannot be a feature too.", terms.label.title());
      check_no_leak(variable, label_columns);
      if ((variable.is_call("offset") || variable.is_call("history")) && term.size() > 1)
        throw input_error("{} cannot be part of an interaction.", variable.to_string());
    }
    const Expression& first = interaction.arguments.front();
    if (first.is_call("offset")) {
      terms.offsets.push_back(first.arguments.front());
    } else {
      terms.features.push_back(term.size() == 1 ? first : interaction);
    }
  }
}

/// The terms of one side of a formula. The label's columns are resolved already.
Terms expand_side(Expression label, Expression right, std::span<const std::string> columns,
                  std::span<const std::string> reserved, std::string_view source) {
  Terms terms{.label = std::move(label)};
  resolve_columns(right, columns, source);
  std::vector<std::string> used;
  terms.label.collect_columns(used);
  collect_offset_columns(right, used);
  std::set<std::string> excluded(reserved.begin(), reserved.end());
  excluded.insert(used.begin(), used.end());
  std::vector<Expression> dot;
  for (const std::string& name : columns) {
    if (!excluded.contains(name)) dot.push_back({.name = name});
  }
  list_terms(right, std::move(dot), reserved, terms);
  if (!has_dot(right)) return terms;

  std::set<std::string> taken;
  for (const Expression& term : terms.features) {
    for (const Expression& variable : variables_of(term)) {
      const Expression& input = innermost_input(variable);
      if (input.is_column()) taken.insert(input.name);
    }
  }
  for (const std::string& name : columns) {
    if (!taken.contains(name)) {
      terms.dot_left_out.push_back(name);
    } else if (!excluded.contains(name)) {
      terms.dot_took.push_back(name);
    }
  }
  return terms;
}

}  // namespace

const std::string& resolve_column(std::span<const std::string> columns, std::string_view wanted,
                                  std::string_view source) {
  if (const auto position = find_name(columns, wanted)) return columns[*position];
  const std::string hint = suggestion(columns, wanted);
  throw input_error("No column \"{}\" in {}.{}", wanted, source,
                    hint.empty() ? " It has " + list_names(columns, 20) + "." : hint);
}

void resolve_columns(Expression& expression, std::span<const std::string> columns, std::string_view source) {
  const NameIndex index(columns);
  const auto resolve = [&](const auto& self, Expression& part) -> void {
    if (part.is_column()) {
      const auto position = index.find(part.name);
      part.name = position ? columns[*position] : resolve_column(columns, part.name, source);
    }
    for (Expression& inner : part.arguments) self(self, inner);
  };
  resolve(resolve, expression);
}

std::span<const Expression> variables_of(const Expression& term) {
  return term.is_operation(":") ? std::span(term.arguments) : std::span(&term, 1);
}

const Expression& innermost_input(const Expression& variable) {
  return variable.takes_dot() ? innermost_input(variable.input()) : variable;
}

Terms expand_formula(const Formula& formula, std::span<const std::string> columns,
                     std::span<const std::string> reserved, std::string_view source) {
  Expression label = formula.label;
  resolve_columns(label, columns, source);
  if (columns_in({&label, 1}).empty() && !label.contains(&Expression::is_history))
    throw input_error("The formula's label, {}, names no column.", label.title());
  return expand_side(std::move(label), formula.terms, columns, reserved, source);
}

Terms expand_forecast_formula(const Formula& formula, std::span<const std::string> columns,
                              std::span<const std::string> reserved, std::span<const std::string> not_numbers,
                              std::string_view source) {
  // Without a label, "." takes the signals too, and history terms may work on them.
  const Expression no_label{.kind = Kind::number};
  std::vector<std::string> no_signals(reserved.begin(), reserved.end());
  no_signals.insert(no_signals.end(), not_numbers.begin(), not_numbers.end());
  Terms left = expand_side(no_label, formula.label, columns, no_signals, source);
  std::vector<Expression>& signals = left.features;
  if (signals.empty() || !left.offsets.empty() || !std::ranges::all_of(signals, &Expression::is_column))
    throw input_error(
        "The left side of a forecast's formula lists columns of numbers, as in a + b, unlike {}.",
        formula.label.to_string());

  Terms terms = expand_side(no_label, formula.terms, columns, reserved, source);
  if (!terms.offsets.empty()) throw input_error("A forecast takes no offset().");
  std::vector<Expression> features;
  std::set<std::string> known;
  for (const Expression& signal : signals) {
    features.push_back({.kind = Kind::call, .name = "ffill", .arguments = {signal}});
    known.insert({signal.to_string(), features.back().to_string()});
  }
  std::ranges::copy_if(terms.features, std::back_inserter(features),
                       [&](const Expression& term) { return !known.contains(term.to_string()); });
  terms.features = std::move(features);
  terms.label = signals.size() == 1 ? signals[0] : Expression{.kind = Kind::sum, .arguments = signals};
  return terms;
}

Terms expand_anomaly_formula(const Formula& formula, std::span<const std::string> columns,
                             std::span<const std::string> reserved, std::span<const std::string> not_numbers,
                             std::string_view source) {
  std::vector<std::string> left_out(reserved.begin(), reserved.end());
  left_out.insert(left_out.end(), not_numbers.begin(), not_numbers.end());
  Terms terms = expand_side(formula.label, formula.terms, columns, left_out, source);
  if (!terms.offsets.empty()) throw input_error("A detector takes no offset().");
  if (terms.features.empty()) throw input_error("The formula leaves no signal for the detector to monitor.");
  for (Expression& term : terms.features) {
    if (term.is_column() && std::ranges::count(not_numbers, term.name) == 0)
      term = {.kind = Kind::call, .name = "ffill", .arguments = {term}};
  }
  return terms;
}

}  // namespace wearcast
