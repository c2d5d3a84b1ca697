#include <algorithm>
#include <charconv>

#include "features/name_syntax.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/features/formula.hpp"

namespace wearcast {
namespace {

using Kind = Expression::Kind;

/// Recursive descent over:  sum = operand {("+" | "-") operand}
///                          operand = "-" operand | "(" sum ")" | number | "." | name ["(" sum {"," sum} ")"]
class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) {}

  Expression sum(bool allow_dot) {
    Expression first = operand(allow_dot);
    if (peek() != '+' && peek() != '-') return first;
    Expression result{.kind = Kind::sum};
    result.arguments.push_back(std::move(first));
    while (accept('+') || peek() == '-') result.arguments.push_back(operand(allow_dot));
    return result;
  }

  void expect(char symbol, std::string_view what) {
    if (accept(symbol)) return;
    if (std::string_view("*:^/|").find(peek()) != std::string_view::npos) {
      fail(fmt::format("\"{}\" is not supported; terms are joined by + and -", peek()));
    }
    const bool in_name = is_name_letter(peek()) || peek() == '[';
    fail(fmt::format("expected {}{}", what,
                     in_name ? "; write a name with spaces or symbols in `backquotes`" : ""));
  }

  void expect_end() {
    if (peek(); position_ < text_.size()) expect('+', "+, - or the end");
  }

 private:
  static constexpr int kDeepest = 100;

  char peek() {
    while (position_ < text_.size() && std::isspace(static_cast<unsigned char>(text_[position_])) != 0)
      ++position_;
    return position_ < text_.size() ? text_[position_] : '\0';
  }

  bool accept(char symbol) {
    if (peek() != symbol) return false;
    ++position_;
    return true;
  }

  [[noreturn]] void fail(std::string_view problem) const {
    constexpr std::size_t kContext = 60;
    const std::size_t start = position_ - std::min(position_, kContext);
    const auto starts_letter = [](char byte) { return (static_cast<unsigned char>(byte) & 0xc0) != 0x80; };
    const auto indent = std::ranges::count_if(text_.substr(start, position_ - start), starts_letter);
    throw input_error("In the formula, {}:\n  {}\n  {}^", problem, text_.substr(start, 2 * kContext),
                      std::string(static_cast<std::size_t>(indent), ' '));
  }

  Expression operand(bool allow_dot) {
    if (++depth_ > kDeepest) fail(fmt::format("nesting goes past the limit of {} levels", kDeepest));
    Expression result;
    if (accept('-')) {
      result = {.kind = Kind::negation};
      result.arguments.push_back(operand(allow_dot));
    } else if (accept('(')) {
      result = sum(allow_dot);
      expect(')', "\")\"");
    } else if (accept('`')) {
      result = {.name = quoted_name()};
    } else {
      result = word(allow_dot);
    }
    --depth_;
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

  Expression word(bool allow_dot) {
    const std::string_view rest = text_.substr(position_);
    const std::string_view name(rest.begin(), std::ranges::find_if_not(rest, is_name_letter));
    if (name.empty()) fail("expected a column, a number or a function");
    if (name == ".") {
      if (!allow_dot) fail("\".\" stands for terms, so it belongs after \"~\" and outside functions");
      ++position_;
      return {.kind = Kind::dot};
    }
    if (is_digit(name[0]) || (name[0] == '.' && is_digit(name[1]))) {
      Expression number{.kind = Kind::number};
      const auto [end, problem] = std::from_chars(rest.data(), rest.data() + rest.size(), number.number);
      if (problem != std::errc()) fail("this number is out of range");
      position_ += static_cast<std::size_t>(end - rest.data());
      return number;
    }
    const std::size_t start = position_;
    position_ += name.size();
    return accept('(') ? call(name, start) : Expression{.name = std::string(name)};
  }

  Expression call(std::string_view name, std::size_t start) {
    std::vector<std::string> known;
    for (const Function& function : formula_functions()) known.emplace_back(function.name);
    if (std::ranges::find(known, name) == known.end()) {
      position_ = start;
      fail(fmt::format("there is no function \"{}\" (there are {})", name, list_names(known)));
    }
    Expression result{.kind = Kind::call, .name = std::string(name)};
    do {
      result.arguments.push_back(sum(false));
    } while (accept(','));
    expect(')', "\",\" or \")\"");
    return result;
  }

  std::string_view text_;
  std::size_t position_ = 0;
  int depth_ = 0;
};

}  // namespace

Formula parse_formula(std::string_view text) {
  Parser parser(text);
  Formula formula;
  formula.label = parser.sum(false);
  parser.expect('~', "\"~\" between the label and the features");
  formula.terms = parser.sum(true);
  parser.expect_end();
  return formula;
}

Expression parse_expression(std::string_view text) {
  Parser parser(text);
  Expression expression = parser.sum(false);
  parser.expect_end();
  return expression;
}

}  // namespace wearcast
