#include "wearcast/features/feature_map.hpp"

#include "support/catch.hpp"
#include "support/support.hpp"
#include "wearcast/core/random.hpp"
#include "wearcast/features/screening.hpp"

namespace wearcast::test {
namespace {

FeatureMap fit_column(const Table& table, const RowMask& rows, Encoding encoding, const std::string& scaler,
                      const Communicator& comm = Communicator::self()) {
  const std::vector<Expression> terms{{.name = table.columns.front().name}};
  return fit_features(comm, table, terms, rows, encoding, Parameters().set("scaler", scaler));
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
  CHECK(scaled("standard") == std::vector<double>{-1, 0, 1, 0, 49});
  CHECK(is_missing(
      fit_column(table, {1, 1, 1, 1, 0}, Encoding::categories, "minmax").apply(table).features[0].at(3)));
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
  CHECK(for_linear.count_unseen(Communicator::self(), table, RowMask(6, 1)).front() == 1);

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
  const auto levels = fit_column(table, rows, Encoding::categories, "none", world).terms[0].levels;
  CHECK(levels.size() == 255);
  CHECK(levels.back() == "z");
  CHECK_THROWS_WITH(fit_column(table, rows, Encoding::indicators, "none", world),
                    mentions("1,901 different texts"));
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
  CHECK_THAT(warnings[1], mentions("\"copy\" alone all but gives the label (correlation -1.000)"));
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
