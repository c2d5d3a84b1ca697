#include "wearcast/features/feature_map.hpp"

#include "support/catch.hpp"
#include "support/support.hpp"
#include "wearcast/core/random.hpp"
#include "wearcast/features/screening.hpp"

namespace wearcast::test {
namespace {

FeatureMap fit_column(const Table& table, const RowMask& rows, Encoding encoding, const std::string& scaler,
                      const Communicator& comm = Communicator::self()) {
  return fit_features(comm, table, {.features = {{.name = table.columns.front().name}}}, rows, encoding,
                      settings_of<FeatureSettings>(Parameters().set("scaler", scaler)));
}

/// For a linear model, on all rows.
FeatureMap fit_formula(const Table& table, const std::string& terms, const Parameters::Values& changes = {},
                       const Communicator& comm = Communicator::self()) {
  Parameters parameters;
  for (const auto& [name, value] : changes) parameters.set(name, value);
  const std::string label = table.columns.back().name;
  return fit_features(
      comm, table, expand_formula(parse_formula(label + " ~ " + terms), table.names(), {}, ""),
      RowMask(table.share.rows, 1), Encoding::indicators, settings_of<FeatureSettings>(parameters));
}

std::vector<double> values_of(const Feature& feature) {
  return generate(feature.source.size(), [&](std::size_t row) { return feature.at(row); });
}

TEST_CASE("scalers and means come from the training rows alone") {
  const Table table = table_of({number_column("x", {2, 4, 6, kMissing, 102})}, Communicator::self());
  const auto scaled = [&](const std::string& scaler) {
    return values_of(
        fit_column(table, {1, 1, 1, 1, 0}, Encoding::indicators, scaler).apply(table).features[0]);
  };
  CHECK(scaled("none") == std::vector<double>{2, 4, 6, 4, 102});
  CHECK(scaled("minmax") == std::vector<double>{0, 0.5, 1, 0.5, 25});
  // The gap is filled first, so the spreads are those of 2, 4, 4 and 6.
  CHECK_THAT(scaled("standard")[4], WithinRel(98 / std::sqrt(8.0 / 3), 1e-15));
  CHECK(scaled("robust") == std::vector<double>{-2, 0, 2, 0, 98});
  CHECK_THAT(scaled("maxabs")[4], WithinRel(17, 1e-15));
  CHECK(is_missing(
      fit_column(table, {1, 1, 1, 1, 0}, Encoding::categories, "minmax").apply(table).features[0].at(3)));
}

TEST_CASE("clipping leaves room around the training range, which a wild training row does not widen",
          "[ranks]") {
  const Communicator world = Communicator::world();
  const auto value = [](std::size_t row) { return row == 700 ? 1e9 : static_cast<double>(row % 11); };
  const Table table =
      table_of({number_column("x", generate(1000, value)), number_column("y", generate(1000, value))}, world);
  const FeatureMap map = fit_formula(table, "x", {{"clip-margin", 1.0}}, world);
  const Table later = table_of({number_column("x", {-1e6, 15, 1e6})}, Communicator::self());
  CHECK(values_of(map.apply(later).features[0]) == std::vector<double>{-10, 15, 20});
}

TEST_CASE("a category unseen in training is a missing value, and is counted") {
  const Table table = table_of({text_column("t", {"c", "b", "d", "d", "a", ""})}, Communicator::self());
  const RowMask training{1, 1, 1, 1, 0, 0};

  const FeatureMap for_linear = fit_column(table, training, Encoding::indicators, "minmax");
  const Design design = for_linear.apply(table);
  REQUIRE(design.features.size() == 2);
  CHECK(design.features[0].name == "tc");
  CHECK(values_of(design.features[0]) == std::vector<double>{1, 0, 0, 0, 0.25, 0.25});
  CHECK(values_of(design.features[1]) == std::vector<double>{0, 0, 1, 1, 0.5, 0.5});
  CHECK(count_unusable(Communicator::self(), for_linear, table, RowMask(6, 1)).at(0).rows == 1);

  const Design for_trees = fit_column(table, training, Encoding::categories, "minmax").apply(table);
  CHECK(for_trees.features[0].categories == 3);
  CHECK(for_trees.features[0].at(2) == 2);
  CHECK(is_missing(for_trees.features[0].at(4)));
}

TEST_CASE("trees keep the most frequent levels of all ranks, and linear models refuse too many", "[ranks]") {
  const Communicator world = Communicator::world();
  const auto texts = generate(2000, [](std::size_t row) { return row < 1900 ? std::to_string(row) : "z"; });
  const Table table = table_of({text_column("t", texts)}, world);
  const RowMask rows(table.share.rows, 1);
  const auto levels = fit_column(table, rows, Encoding::categories, "none", world).levels_of(0);
  CHECK(levels.size() == 255);
  CHECK(levels.back() == "z");
  CHECK_THROWS_WITH(fit_column(table, rows, Encoding::indicators, "none", world),
                    mentions("1,901 different values"));
}

TEST_CASE("a gap is filled before it is multiplied or raised to a power") {
  const Table table = table_of({number_column("a", {1, 2, 9, kMissing}), number_column("b", {1, 1, 1, 10}),
                                text_column("t", {"x", "z", "x", "z"}), number_column("y", {0, 0, 0, 0})},
                               Communicator::self());
  const auto last_row = [&](const std::string& terms, const char* impute) {
    return fit_formula(table, terms, {{"impute", impute}}).apply(table).features.back().at(3);
  };
  CHECK(last_row("a:b", "mean") == 40);
  CHECK(last_row("a:b", "median") == 20);
  CHECK(last_row("I(a * b)", "mean") == 40);
  CHECK(last_row("I(log(x = a, 2) + is.na(a) * (t == 'z'))", "median") == 2);
  CHECK(last_row("a:t", "median") == 2);
  CHECK(last_row("poly(a, 2, raw = TRUE)", "mean") == 16);
}

TEST_CASE("new values beyond fitted breaks take the nearest interval, and beyond listed ones none") {
  const Communicator self = Communicator::self();
  const Table training = table_of({number_column("a", {1, 2, 3, 4}), number_column("y", {0, 0, 0, 0})}, self);
  const Table fresh = table_of({number_column("a", {-50, 50, 0})}, self);
  for (const char* term : {"cut(a, 2)", "qcut(a, 2)"})
    CHECK(values_of(fit_formula(training, term).apply(fresh).features.at(0)) == std::vector<double>{0, 1, 0});
  const auto unusable = [&](const char* term) {
    return count_unusable(self, fit_formula(training, term), fresh, RowMask(3, 1)).at(0).rows;
  };
  CHECK(unusable("cut(a, c(0, 2, 4))") == 3);
  CHECK(unusable("cut(a, c(0, 2, 4), include.lowest = TRUE)") == 2);
  CHECK(unusable("factor(a)") == 3);
  CHECK(unusable("log(a)") == 2);
}

TEST_CASE("a term that cannot be fitted is refused with its cause", "[ranks]") {
  const Communicator world = Communicator::world();
  const Table table = table_of(
      {number_column("a", generate(12000, [](std::size_t row) { return static_cast<double>(row); })),
       number_column("b", generate(12000, [](std::size_t row) { return static_cast<double>(row % 3); })),
       number_column("y", std::vector<double>(12000))},
      world);
  const auto check = [&](const char* terms, const char* cause, const Parameters::Values& changes = {}) {
    CHECK_THROWS_WITH(fit_formula(table, terms, changes, world), mentions(cause));
  };
  check("poly(b, 3)", "more than 3 distinct values");
  check("poly(a, 26)", "from 1 to 25");
  check("poly(a, b)", "names a column");
  check("factor(a)", "limit of 10,000 levels");
  check("qcut(a, 500):cut(a, 500)", "limit of 10,000 features");
  check("cut(a, c(1, 1))", "must all differ");
  check("cut(a, 2, labels = c('x'))", "as many different labels");
  check("log(factor(b))", "not one number for each row");
  check("a + b", "more components than the formula's 2 numeric features", {{"pca", 3.0}});
  check("a + b", "whole number", {{"pca", 1.5}});
}

TEST_CASE("screening finds counters, identifiers and giveaways, and nothing else", "[ranks]") {
  const Communicator world = Communicator::world();
  const Random random(1, Purpose::sensor_noise);
  const auto column = [](const std::string& name, auto value) {
    return number_column(name, generate(2000, value));
  };
  const Table table = table_of(
      {column("y", [&](std::size_t row) { return random.normal(0, row); }),
       column("index", [](std::size_t row) { return static_cast<double>(row % 700); }),
       column("cycle", [](std::size_t row) { return static_cast<double>(row % 700); }),
       column("sensor", [&](std::size_t row) { return random.normal(0, row) + random.normal(1, row); }),
       column("copy", [&](std::size_t row) { return 1e9 - 3 * random.normal(0, row); }),
       text_column("id", generate(2000, [](std::size_t row) { return "p" + std::to_string(row); }))},
      world);
  const std::vector<Expression> terms{
      {.name = "index"}, {.name = "cycle"}, {.name = "sensor"}, {.name = "copy"}, {.name = "id"}};
  const auto warnings =
      screen_terms(world, table, terms, table.column("y").values, RowMask(table.share.rows, 1), "cycle");
  REQUIRE(warnings.size() == 3);
  CHECK_THAT(warnings[0], mentions("\"index\" looks like a row counter"));
  CHECK_THAT(warnings[1], mentions("\"copy\" alone predicts the label almost exactly (correlation -1.000)"));
  CHECK_THAT(warnings[2], mentions("\"id\" looks like an identifier"));
}

TEST_CASE("levels that differ in letter case alone are pointed out", "[ranks]") {
  const Communicator world = Communicator::world();
  const Table table =
      table_of({text_column("tool", {"T1", "T2", "t1"}), text_column("alloy", {"a", "B", "a"})}, world);
  const auto warnings = screen_terms(world, table, {}, {}, RowMask(table.share.rows, 1), "");
  REQUIRE(warnings.size() == 1);
  CHECK_THAT(warnings[0], mentions(R"("tool" has both "T1" and "t1")"));
}

}  // namespace
}  // namespace wearcast::test
