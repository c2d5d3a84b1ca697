#include "formula/syntax.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>

#include "history/terms.hpp"
#include "wearcast/core/special.hpp"

namespace wearcast {
namespace {

template <class Compare>
double compare(double a, double b) {
  return is_missing(a) || is_missing(b) ? kMissing : static_cast<double>(Compare()(a, b));
}

// As in R, one operand can settle these although the other is missing.
double both(double a, double b) { return a == 0 || b == 0 ? 0 : compare<std::logical_and<>>(a, b); }
double either(double a, double b) {
  return 1 - both(compare<std::equal_to<>>(a, 0), compare<std::equal_to<>>(b, 0));
}

/// The result is exactly whole for a power of the base, so that it can be rounded or compared.
double log_to_base(double value, double base) {
  const double log = portable_log(value) / portable_log(base);
  return portable_pow(base, std::nearbyint(log)) == value ? std::nearbyint(log) : log;
}

double round_to_digits(double value, double digits) {
  const double scale = portable_pow(10, digits);
  return std::nearbyint(value * scale) / scale;
}

}  // namespace

std::optional<double> value_of_word(std::string_view word) {
  if (word == "TRUE" || word == "FALSE") return word == "TRUE" ? 1 : 0;
  return word == "Inf" ? std::optional(std::numeric_limits<double>::infinity()) : std::nullopt;
}

std::span<const Operator> operators() {
  using enum Precedence;
  static constexpr std::array kOperators{
      Operator{"|", disjunction, either},
      Operator{"&", conjunction, both},
      Operator{"==", comparison, compare<std::equal_to<>>},
      Operator{"!=", comparison, compare<std::not_equal_to<>>},
      Operator{"<=", comparison, compare<std::less_equal<>>},
      Operator{">=", comparison, compare<std::greater_equal<>>},
      Operator{"<", comparison, compare<std::less<>>},
      Operator{">", comparison, compare<std::greater<>>},
      Operator{"*", product, [](double a, double b) { return a * b; }},
      Operator{"/", product, [](double a, double b) { return a / b; }},
      Operator{"%%", special, [](double a, double b) { return a - std::floor(a / b) * b; }},
      Operator{"%/%", special, [](double a, double b) { return std::floor(a / b); }},
      Operator{"%in%", special},
      Operator{":", colon},
      Operator{"^", power, portable_pow}};
  return kOperators;
}

const Operator& operator_for(std::string_view symbol) {
  return *std::ranges::find(operators(), symbol, &Operator::symbol);
}

std::span<const Function> functions() {
  static const std::vector<Function> all = [] {
    std::vector<Function> list{
        {"I", {"x"}, 1, [](double x) { return x; }},
        {"log", {"x", "base"}, 1, [](double x) { return portable_log(x); }, log_to_base},
        {"log2", {"x"}, 1, [](double x) { return log_to_base(x, 2); }},
        {"log10", {"x"}, 1, [](double x) { return log_to_base(x, 10); }},
        {"log1p", {"x"}, 1, [](double x) { return portable_log1p(x); }},
        {"exp", {"x"}, 1, [](double x) { return portable_exp(x); }},
        {"sqrt", {"x"}, 1, [](double x) { return std::sqrt(x); }},
        {"abs", {"x"}, 1, [](double x) { return std::abs(x); }},
        {"floor", {"x"}, 1, [](double x) { return std::floor(x); }},
        {"ceiling", {"x"}, 1, [](double x) { return std::ceil(x); }},
        {"round", {"x", "digits"}, 1, [](double x) { return std::nearbyint(x); }, round_to_digits},
        {"pmin", {}, 1, nullptr, [](double a, double b) { return is_missing(b) ? b : std::min(a, b); }},
        {"pmax", {}, 1, nullptr, [](double a, double b) { return is_missing(b) ? b : std::max(a, b); }},
        {"ifelse", {"test", "yes", "no"}, 3},
        {"when", {"x", "test"}, 2},
        {"is.na", {"x"}},
        {"c"},
        {"factor", {"x"}},
        {"as.factor", {"x"}},
        {"relevel", {"x", "ref"}, 2},
        {"poly", {"x", "degree", "raw"}, 2},
        {"cut", {"x", "breaks", "labels", "include.lowest", "right"}, 2},
        {"qcut", {"x", "q", "labels", "right"}, 2},
        {"offset", {"x"}}};
    for (const HistoryTerm& term : history_terms()) list.push_back(term.signature);
    list.insert(list.end(), {{"history", {"x", "n"}}, {"remaining", {"t", "until"}}});
    return list;
  }();
  return all;
}

const Function* function_named(std::string_view name) {
  const auto found = std::ranges::find(functions(), name, &Function::name);
  return found == functions().end() ? nullptr : &*found;
}

}  // namespace wearcast
