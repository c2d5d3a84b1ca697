#include "wearcast/features/formula.hpp"

#include "fuzzing.hpp"

void wearcast::fuzz::try_input(std::string_view bytes) {
  const std::vector<std::string> columns{"y", "t", "a", "b", "c d"};
  const Terms terms =
      expand_formula(parse_formula(bytes), columns, std::span(columns).subspan(1, 1), "the data");
  // Models hold their terms as text.
  for (const Expression& term : terms.features) {
    for (const Expression& variable : variables_of(term)) {
      const std::string text = variable.to_string();
      try {
        require(parse_expression(text).to_string() == text);
      } catch (const Error&) {
        require(false);
      }
    }
  }
}
