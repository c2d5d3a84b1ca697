#pragma once

// The words and symbols of formulas, which the parser, the printer and the evaluator share.

#include <cctype>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "wearcast/features/expression.hpp"

namespace wearcast {

inline bool is_digit(char letter) { return std::isdigit(static_cast<unsigned char>(letter)) != 0; }

/// Whether a name can hold this byte without backquotes. Bytes past ASCII are parts of other alphabets'
/// letters.
inline bool is_name_byte(char letter) {
  const auto byte = static_cast<unsigned char>(letter);
  return std::isalnum(byte) != 0 || letter == '_' || letter == '.' || byte >= 0x80;
}

/// The values of TRUE, FALSE and Inf.
std::optional<double> value_of_word(std::string_view word);

/// R's precedence, from the loosest to the tightest.
enum class Precedence {
  disjunction,
  conjunction,
  logical_not,
  comparison,
  sum,
  product,
  special,
  colon,
  sign,
  power,
  atom
};

using Unary = double (*)(double);
using Binary = double (*)(double, double);

struct Operator {
  std::string_view symbol;
  Precedence precedence;
  /// Null if it is not applied to two numbers.
  Binary apply = nullptr;
};

/// The binary operators other than + and -. A symbol comes before its prefixes, as <= before <.
std::span<const Operator> operators();
const Operator& operator_for(std::string_view symbol);

struct Function {
  std::string_view name;
  /// If empty, it takes any number of arguments.
  std::vector<std::string_view> parameters;
  /// The first so many parameters must be given.
  std::size_t required = 1;
  /// `map` computes a row from one argument, and `fold` from two or more. Functions with neither are special
  /// forms, such as `ifelse` and `poly`.
  Unary map = nullptr;
  Binary fold = nullptr;
};

std::span<const Function> functions();
/// Null if there is none.
const Function* function_named(std::string_view name);

/// A call's argument that must be TRUE or FALSE.
bool logical_argument(const Expression& call, std::string_view parameter, bool otherwise);
/// A call's argument that must be a whole number from `least` to `most`.
std::size_t count_argument(const Expression& call, std::string_view parameter, std::size_t most,
                           std::size_t least = 1);

}  // namespace wearcast
