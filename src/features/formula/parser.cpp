#include <algorithm>
#include <charconv>
#include <utility>

#include "formula/syntax.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/features/formula.hpp"

namespace wearcast {
namespace {

using Kind = Expression::Kind;

Precedence tighter(Precedence precedence) {
  return static_cast<Precedence>(static_cast<int>(precedence) + 1);
}

Expression node(Kind kind, std::string_view name, Expression first) {
  Expression result{.kind = kind, .name = std::string(name)};
  result.arguments.push_back(std::move(first));
  return result;
}

/// R's grammar of expressions, by precedence climbing.
class Parser {
 public:
  /// `subject` names the text in messages.
  Parser(std::string_view text, std::string_view subject) : text_(text), subject_(subject) {
    if (text.size() > kLongest)
      throw input_error("In {}, the text goes past the limit of {}.", subject, counted(kLongest, "byte"));
  }

  Expression parse(bool allow_dot) {
    allow_dot_ = allow_dot;
    return expression(Precedence::disjunction);
  }

  bool accept(char symbol) {
    if (peek() != symbol) return false;
    ++position_;
    return true;
  }

  void expect(char symbol, std::string_view what) {
    if (accept(symbol)) return;
    if (peek() == '=') fail("\"=\" does not compare; write \"==\"");
    const std::string word = lower_case(next_word());
    if (word == "and" || word == "or") fail("write & for \"and\", and | for \"or\"");
    const bool in_name = is_name_byte(peek()) || peek() == '[';
    fail(fmt::format("expected {}{}", what,
                     in_name ? "; write a name with spaces or symbols in `backquotes`" : ""));
  }

  void expect_end() {
    if (peek(); position_ < text_.size()) expect('+', "an operator or the end");
  }

 private:
  static constexpr int kDeepest = 100;
  static constexpr std::size_t kLongest = 250'000;

  char peek() {
    while (position_ < text_.size() && std::isspace(static_cast<unsigned char>(text_[position_])) != 0)
      ++position_;
    return position_ < text_.size() ? text_[position_] : '\0';
  }

  std::string_view next_word() {
    peek();
    const std::string_view rest = text_.substr(position_);
    return {rest.begin(), std::ranges::find_if_not(rest, is_name_byte)};
  }

  const Operator* next_operator() {
    peek();
    const auto found = std::ranges::find_if(operators(), [&](const Operator& known) {
      return text_.substr(position_).starts_with(known.symbol);
    });
    return found == operators().end() ? nullptr : &*found;
  }

  [[noreturn]] void fail(std::string_view problem) const {
    constexpr std::size_t kContext = 60;
    const std::size_t start = position_ - std::min(position_, kContext);
    const auto starts_character = [](char byte) { return (static_cast<unsigned char>(byte) & 0xc0) != 0x80; };
    const auto indent = std::ranges::count_if(text_.substr(start, position_ - start), starts_character);
    throw input_error("In {}, {}:\n  {}\n  {}^", subject_, problem, text_.substr(start, 2 * kContext),
                      std::string(static_cast<std::size_t>(indent), ' '));
  }

  [[noreturn]] void fail_at(std::size_t position, std::string_view problem) {
    position_ = position;
    fail(problem);
  }

  void descend() {
    if (++depth_ > kDeepest) fail(fmt::format("nesting goes past the limit of {} levels", kDeepest));
  }

  /// Parses as far as the operators bind at least as tightly as `least`.
  Expression expression(Precedence least) {
    const int depth = depth_;
    descend();
    Expression result = operand();
    for (;; descend()) {
      const Operator* next = next_operator();
      if ((peek() == '+' || peek() == '-') && least <= Precedence::sum) {
        result = sum(std::move(result));
      } else if (next != nullptr && least <= next->precedence) {
        result = operation(*next, std::move(result));
      } else {
        break;
      }
    }
    depth_ = depth;
    return result;
  }

  Expression sum(Expression first) {
    Expression result = node(Kind::sum, "", std::move(first));
    while (peek() == '+' || peek() == '-') {
      const bool subtracts = text_[position_++] == '-';
      Expression next = expression(tighter(Precedence::sum));
      result.arguments.push_back(subtracts ? node(Kind::negation, "", std::move(next)) : std::move(next));
    }
    return result;
  }

  /// A run of one operator is one node, so that its length does not count as nesting.
  Expression operation(const Operator& known, Expression first) {
    Expression result = node(Kind::operation, known.symbol, std::move(first));
    const bool compares = known.precedence == Precedence::comparison;
    do {
      position_ += known.symbol.size();
      if (known.precedence <= Precedence::conjunction) accept(known.symbol[0]);
      result.arguments.push_back(
          expression(known.precedence == Precedence::power ? Precedence::sign : tighter(known.precedence)));
    } while (next_operator() == &known && !compares && known.symbol != "%in%");
    if (compares && next_operator() != nullptr && next_operator()->precedence == Precedence::comparison)
      fail("comparisons cannot be chained; join them with &");
    return result;
  }

  Expression operand() {
    if (accept('-')) return node(Kind::negation, "", expression(Precedence::sign));
    if (accept('!')) return node(Kind::operation, "!", expression(Precedence::logical_not));
    if (accept('`')) return {.name = quoted_name()};
    if (peek() == '"' || peek() == '\'') return {.kind = Kind::text, .name = quoted_text()};
    if (!accept('(')) return word();
    Expression result = expression(Precedence::disjunction);
    expect(')', "\")\"");
    return result;
  }

  /// A backquote inside is written twice.
  std::string quoted_name() {
    std::string name;
    for (;; name += text_[position_++]) {
      const std::size_t end = text_.find('`', position_);
      if (end == std::string_view::npos) fail("a backquote is not closed");
      name += text_.substr(position_, end - position_);
      position_ = end + 1;
      if (!text_.substr(position_).starts_with('`')) return name;
    }
  }

  std::string quoted_text() {
    const std::size_t start = position_++;
    std::string content;
    for (; position_ < text_.size() && text_[position_] != text_[start]; content += text_[position_++]) {
      if (text_[position_] == '\\' && position_ + 1 < text_.size()) ++position_;
    }
    if (position_++ == text_.size()) fail_at(start, "a quote is not closed");
    return content;
  }

  Expression word() {
    const std::string_view name = next_word();
    if (name.empty()) fail("expected a column, a number or a function");
    if (name == ".") {
      if (!allow_dot_)
        fail(
            "\".\" stands for terms, so it belongs after \"~\" and outside functions other than history "
            "terms");
      ++position_;
      return {.kind = Kind::dot};
    }
    if (is_digit(name[0]) || (name[0] == '.' && is_digit(name[1]))) {
      Expression number{.kind = Kind::number};
      const auto [end, problem] = std::from_chars(name.data(), text_.data() + text_.size(), number.number);
      if (problem != std::errc()) fail("this number is out of range");
      position_ += static_cast<std::size_t>(end - name.data());
      return number;
    }
    if (name == "NA") fail("nothing compares with NA; write is.na(x), or `NA` for a column of that name");
    const std::size_t start = position_;
    position_ += name.size();
    if (const auto value = value_of_word(name)) return {Kind::number, std::string(name), *value};
    return accept('(') ? call(name, start) : Expression{.name = std::string(name)};
  }

  Expression call(std::string_view name, std::size_t start) {
    const Function* function = function_named(name);
    if (function == nullptr) {
      std::vector<std::string> known;
      for (const Function& other : functions()) known.emplace_back(other.name);
      fail_at(start, fmt::format("there is no function \"{}\" (there are {})", name,
                                 list_names(known, known.size())));
    }
    Expression result{.kind = Kind::call, .name = std::string(name)};
    const bool allowed_dot = std::exchange(allow_dot_, allow_dot_ && result.takes_dot());
    for (bool more = function->required > 0 || peek() != ')'; more; more = accept(',')) {
      std::string keyword = argument_name(*function, result);
      result.arguments.push_back(expression(Precedence::disjunction));
      result.arguments.back().keyword = std::move(keyword);
    }
    expect(')', "\",\" or \")\"");
    allow_dot_ = allowed_dot;

    const std::vector<std::string_view>& parameters = function->parameters;
    const auto is_given = [&](std::string_view parameter) { return result.argument(parameter) != nullptr; };
    if (!parameters.empty() &&
        (result.arguments.size() > parameters.size() ||
         !std::ranges::all_of(std::span(parameters).first(function->required), is_given)))
      fail_at(start, usage_of(*function));
    return result;
  }

  /// Takes `name =` before an argument. Empty if there is none.
  std::string argument_name(const Function& function, const Expression& call) {
    std::string name(next_word());
    const std::size_t start = position_;
    position_ += name.size();
    if (name.empty() || next_operator() != nullptr || !accept('=')) {
      position_ = start;
      return {};
    }
    if (std::ranges::count(function.parameters, name) == 0 ||
        std::ranges::count(call.arguments, name, &Expression::keyword) > 0)
      fail_at(start, usage_of(function) + "; to compare, write \"==\"");
    return name;
  }

  static std::string usage_of(const Function& function) {
    std::vector<std::string> names;
    names.reserve(function.parameters.size());
    for (const std::string_view name : function.parameters)
      names.push_back(names.size() < function.required ? std::string(name) : fmt::format("[{}]", name));
    return fmt::format("the arguments are {}({})", function.name, names.empty() ? "..." : list_names(names));
  }

  std::string_view text_;
  std::string_view subject_;
  std::size_t position_ = 0;
  int depth_ = 0;
  bool allow_dot_ = false;
};

/// Model files hold printed expressions, whose added parentheses must stay within the limits too.
void check_printed(const Expression& expression, std::string_view subject) {
  const std::string text = expression.to_string();
  Parser(text, subject).parse(true);
}

}  // namespace

bool lacks_label(std::string_view formula) { return Parser(formula, "the formula").accept('~'); }

Formula parse_formula(std::string_view text, Task task) {
  Parser parser(text, "the formula");
  Formula formula;
  if (lacks_label(text) != (task == Task::anomaly)) {
    throw task == Task::anomaly
        ? input_error(
              "A detector learns without a label, so its formula starts with \"~\", as in '~ . - label'.")
        : input_error("The formula has no label before \"~\". Name one, or add [[task anomaly]].");
  }
  formula.label = task == Task::anomaly ? Expression{.kind = Expression::Kind::number}
                                        : parser.parse(task == Task::forecast);
  parser.expect('~', "\"~\" between the label and the features");
  formula.terms = parser.parse(true);
  parser.expect_end();
  check_printed(formula.label, "the formula");
  check_printed(formula.terms, "the formula");
  return formula;
}

Expression parse_expression(std::string_view text, std::string_view subject) {
  Parser parser(text, subject);
  Expression expression = parser.parse(false);
  parser.expect_end();
  check_printed(expression, subject);
  return expression;
}

}  // namespace wearcast
