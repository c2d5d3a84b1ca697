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

// The expected terms are those of R's terms().
TEST_CASE("terms are crossed and nested as in R") {
  CHECK(features_of("y ~ a * b * time") == "a, b, time, a:b, a:time, b:time, a:b:time");
  CHECK(features_of("y ~ (a + b + time)^2 - b:a") == "a, b, time, a:time, b:time");
  CHECK(features_of("y ~ b:a + a + a:a") == "a, b:a");
  CHECK(features_of("y ~ (a + b):(time + tool)") == "a:time, a:tool, b:time, b:tool");
  CHECK(features_of("y ~ (a + b)/time") == "a, b, a:b:time");
  CHECK(features_of("y ~ .^9 - a") ==
        "b, Torque [Nm], a:b, a:`Torque [Nm]`, b:`Torque [Nm]`, a:b:`Torque [Nm]`");
  CHECK(features_of("y ~ . + offset(log(a))") == "b, Torque [Nm]");
  for (const char* formula : {"y ~ a - 1", "y ~ -1 + a", "y ~ 0 + a", "y ~ a + 1 - 1"})
    CHECK_FALSE(expand(formula).intercept);
  CHECK(expand("y ~ a - 1 + 1").intercept);
}

TEST_CASE("a formula with too many interactions is refused at once") {
  const auto columns = generate(3000, [](std::size_t i) { return "x" + std::to_string(i); });
  CHECK_THROWS_WITH(expand_formula(parse_formula("x0 ~ .^20"), columns, {}, ""),
                    mentions("limit of 5,000 interactions"));
}

TEST_CASE("a formula records what its dot took and left out") {
  const Terms terms = expand("y ~ . - a + time");
  CHECK(terms.dot_took == split_list("b,Torque [Nm]"));
  CHECK(terms.dot_left_out == split_list("tool,a,y"));
  CHECK(expand("y ~ a").dot_left_out.empty());
}

TEST_CASE("a mistake in a formula is named") {
  CHECK_THROWS_WITH(expand("y ~ a + * b"), mentions("  y ~ a + * b\n          ^"));
  CHECK_THROWS_WITH(expand("y ~ 2 * b"), mentions("inside I()"));
  CHECK_THROWS_WITH(expand("y ~ a^2"), mentions("write I(a^2)"));
  CHECK_THROWS_WITH(expand("y ~ a + (1 | tool)"), mentions("random effect"));
  CHECK_THROWS_WITH(expand("y = 1 ~ a"), mentions("write \"==\":\n  y = 1 ~ a\n    ^"));
  CHECK_THROWS_WITH(expand("y ~ (1 < a < 2)"), mentions("cannot be chained"));
  CHECK_THROWS_WITH(expand("y ~ b + poly(a)"),
                    mentions("poly(x, degree, [raw]):\n  y ~ b + poly(a)\n          ^"));
  CHECK_THROWS_WITH(expand("y ~ log(a, bass = 2)"), mentions("log(x, [base])"));
  CHECK_THROWS_WITH(expand("y ~ (a == 'x)"), mentions("quote is not closed"));
  CHECK_THROWS_WITH(expand("y ~ a:offset(b)"), mentions("part of an interaction"));
  CHECK_THROWS_WITH(expand("y ~ Torque [Nm]"), mentions("backquotes"));
  CHECK_THROWS_WITH(expand("y + a"), mentions("expected \"~\""));
  CHECK_THROWS_WITH(expand("y ~"), mentions("expected a column"));
  CHECK_THROWS_WITH(expand("y ~ `a"), mentions("not closed"));
  CHECK_THROWS_WITH(expand("y ~ max(a, b)"), mentions("no function \"max\""));
  CHECK_THROWS_WITH(expand("y ~ pmin(., 1)"), mentions("outside functions"));
  CHECK_THROWS_WITH(expand("y ~ a + y"), mentions("cannot be a feature"));
  CHECK_THROWS_WITH(expand("y ~ . - tine"), "No column \"tine\" in data.csv. Did you mean \"time\"?");
  CHECK_THROWS_WITH(expand("y ~ " + std::string(100000, '(')), mentions("nesting"));
}

TEST_CASE("an expression prints as text that parses back to it") {
  for (const char* text : {"a - (b + c) - -2", "pmin(`a``b`, `1x`, 1e+30, -(a + b))", "`.` + Größe",
                           "(-a)^2 * -b^-c/(a/b)", "(a^b)^c", "!(a > 1) & (b | `TRUE`) == TRUE",
                           R"(t %in% c("a\"\\", 1:3))", "cut(a, c(-Inf, 0), right = FALSE)"}) {
    CHECK(parse_expression(text).to_string() == text);
  }
}

TEST_CASE("a formula is refused if a model could not read it back") {
  CHECK_NOTHROW(parse_formula("y ~ " + std::string(40, '!') + "a"));
  CHECK_THROWS_WITH(parse_formula("y ~ " + std::string(72, '!') + "a"), mentions("limit of 100 levels"));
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

// The expected values are R's.
TEST_CASE("operators bind and treat gaps as in R") {
  CHECK(constants_of(parse_expression("c(-2^2, 2^-1, 2^3^2, 1 - 2 - 3, 8/4/2, -7 %% 3, 7 %/% 2 * 2, !1 > 2, "
                                      "round(2.5), log(1000, 10), log2(8), 2:4)")) ==
        std::vector<double>{-4, 0.5, 512, -4, 1, 2, 6, 1, 2, 3, 3, 2, 3, 4});
  const Table table =
      table_of({number_column("a", {0, 5, kMissing, 2}), text_column("t", {"x", "10", "z", ""})},
               Communicator::self());
  const auto rows = [&](const char* condition) { return rows_where(parse_expression(condition), table); };
  CHECK(rows("a > 1") == RowMask{0, 1, 0, 1});
  CHECK(rows("!(a > 1)") == RowMask{1, 0, 0, 0});
  CHECK(rows("a > 3 || t == 'z'") == RowMask{0, 1, 1, 0});
  CHECK(rows("!(a > 3 & t == 'x')") == RowMask{1, 1, 1, 1});
  CHECK(rows("t != \"x\"") == RowMask{0, 1, 1, 0});
  CHECK(rows("!t %in% c('x', 10)") == RowMask{0, 0, 1, 1});
  CHECK(rows("'y' > t") == RowMask{1, 1, 0, 0});
  CHECK(rows("is.na(t) | a == '5'") == RowMask{0, 1, 0, 1});
  CHECK(rows("log(a) < 1") == RowMask{1, 0, 0, 1});
  CHECK(undefined_rows(parse_expression("1/a"), table) == RowMask{1, 0, 0, 0});
  CHECK_THROWS_WITH(rows("a + 1"), mentions("not a condition"));
  CHECK_THROWS_WITH(rows("t > 9"), mentions("holds text"));
  CHECK_THROWS_WITH(rows("a == 'x'"), mentions("where a number is needed"));
}

}  // namespace
}  // namespace wearcast::test
