#pragma once

// The words and symbols of formulas, which the parser, the printer and the evaluator share.

#include <cctype>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace wearcast {

inline bool is_digit(char letter) { return std::isdigit(static_cast<unsigned char>(letter)) != 0; }

/// Whether a name can hold this byte without backquotes. Bytes past ASCII are parts of other alphabets'
/// letters.
inline bool is_name_letter(char letter) {
  const auto byte = static_cast<unsigned char>(letter);
  return std::isalnum(byte) != 0 || letter == '_' || letter == '.' || byte >= 0x80;
}

/// For TRUE, FALSE and Inf.
std::optional<double> value_of_word(std::string_view word);

/// R's, from the loosest to the tightest.
enum class Precedence { either, both, denial, comparison, sum, product, special, colon, sign, power, atom };

using Unary = double (*)(double);
using Binary = double (*)(double, double);

struct Operator {
  std::string_view symbol;
  Precedence precedence;
  /// Null if it is not applied to two numbers.
  Binary apply = nullptr;
};

/// Those between two operands, but for + and -. A symbol stands before those that it starts with.
std::span<const Operator> operators();
const Operator& operator_for(std::string_view symbol);

struct Function {
  std::string_view name;
  /// If empty, it takes any number of arguments.
  std::vector<std::string_view> parameters;
  std::size_t required = 1;
  /// What it does to each row's first argument, and how it folds in further ones. Functions with neither
  /// have code of their own.
  Unary map = nullptr;
  Binary fold = nullptr;
  bool is_history = false;
};

std::span<const Function> functions();
/// Null if there is none.
const Function* function_named(std::string_view name);

}  // namespace wearcast
