#include "wearcast/features/formula.hpp"

#include "support/catch.hpp"
#include "support/support.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::test {
namespace {

Terms expand(const std::string& formula) {
  return expand_formula(parse_formula(formula), split_list("tool,time,a,b,Torque [Nm],y"),
                        split_list("tool,time"), "data.csv");
}

std::string features_of(const std::string& formula) {
  std::vector<std::string> titles;
  for (const Expression& term : expand(formula).features) titles.push_back(term.title());
  return list_names(titles);
}

TEST_CASE("terms are added and removed from the left, as in R") {
  CHECK(features_of("y ~ .") == "a, b, Torque [Nm]");
  CHECK(features_of("y ~ . - a + time") == "b, Torque [Nm], time");
  CHECK(features_of("y ~ . - (a + `Torque [Nm]`)") == "b");
  CHECK(features_of("y ~ b + a - b + b + a") == "a, b");
  CHECK(features_of("Y ~ A + pmin(B, 2.5)") == "a, pmin(b, 2.5)");
  CHECK(features_of("pmax(a, y) ~ .") == "b, Torque [Nm]");
  CHECK(features_of("pmin(time, 9) ~ a + time") == "a, time");
  CHECK(features_of("y ~ 1").empty());
}

TEST_CASE("a formula records what its dot took and left out") {
  const Terms terms = expand("y ~ . - a + time");
  CHECK(terms.dot_took == split_list("b,Torque [Nm]"));
  CHECK(terms.dot_left_out == split_list("tool,a,y"));
  CHECK(expand("y ~ a").dot_left_out.empty());
}

TEST_CASE("a mistake in a formula is named") {
  CHECK_THROWS_WITH(expand("y ~ a + * b"), mentions("  y ~ a + * b\n          ^"));
  CHECK_THROWS_WITH(expand("y ~ a * b"), mentions("\"*\" is not supported"));
  CHECK_THROWS_WITH(expand("y ~ Torque [Nm]"), mentions("backquotes"));
  CHECK_THROWS_WITH(expand("y + a"), mentions("expected \"~\""));
  CHECK_THROWS_WITH(expand("y ~"), mentions("expected a column"));
  CHECK_THROWS_WITH(expand("y ~ `a"), mentions("not closed"));
  CHECK_THROWS_WITH(expand("y ~ max(a, b)"), mentions("no function \"max\""));
  CHECK_THROWS_WITH(expand("y ~ pmin(., 1)"), mentions("outside functions"));
  CHECK_THROWS_WITH(expand("y ~ a - 1"), mentions("intercept"));
  CHECK_THROWS_WITH(expand("y ~ a + y"), mentions("cannot be a feature"));
  CHECK_THROWS_WITH(expand("y ~ . - tine"), "No column \"tine\" in data.csv. Did you mean \"time\"?");
  CHECK_THROWS_WITH(expand("y ~ " + std::string(100000, '(')), mentions("nesting"));
}

TEST_CASE("an expression prints as text that parses back to it") {
  for (const char* text : {"a - (b + c) - -2", "pmin(`a``b`, `1x`, 1e+30, -(a + b))", "`.` + Größe"}) {
    CHECK(parse_expression(text).to_string() == text);
  }
}

TEST_CASE("expressions work row by row and pass on gaps") {
  const Table table =
      table_of({number_column("a", {1, 5, kMissing, 2}), number_column("b", {4, 2, 1, kMissing}),
                text_column("t", {"x", "x", "x", "x"})},
               Communicator::self());
  ComputedColumns computed;
  const auto values = evaluate(parse_expression("10 - pmin(pmax(a, b), 4.5)"), table, computed);
  CHECK(values[0] == 6);
  CHECK(values[1] == 5.5);
  CHECK(is_missing(values[2]));
  CHECK(is_missing(values[3]));
  CHECK_THROWS_WITH(evaluate(parse_expression("pmin(t, 1)"), table, computed), mentions("\"t\" holds text"));
}

}  // namespace
}  // namespace wearcast::test
