// Classification from the label to the study.

#include <algorithm>
#include <map>

#include "pipeline/example.hpp"
#include "support/catch.hpp"
#include "wearcast/pipeline/model_file.hpp"
#include "wearcast/selection/grid.hpp"
#include "wearcast/selection/results.hpp"

namespace wearcast::test {
namespace {

using Texts = std::vector<std::string>;

Texts classes_of(const Column& label, const std::string& formula = "y ~ x", const TaskChoice& choice = {}) {
  const Example example({label, number_column("x", std::vector<double>(label.values.size()))}, formula, {},
                        Communicator::world(), choice);
  return {example.problem.class_names().begin(), example.problem.class_names().end()};
}

TEST_CASE("the label decides whether there are classes, and which is positive", "[ranks]") {
  const TaskChoice classify{Task::classification, "--model logistic"};
  CHECK(classes_of(number_column("y", {1, 0, 1})) == Texts{"0", "1"});
  CHECK(classes_of(number_column("y", {1, 0, 1}), "y ~ x", {Task::regression}).empty());
  CHECK(classes_of(number_column("y", {10, 0, 9})).empty());
  CHECK(classes_of(number_column("y", {10, 0, 9}), "y ~ x", classify) == Texts{"0", "9", "10"});
  CHECK(classes_of(number_column("y", {10, 0, 9}), "y > 5 ~ x") == Texts{"FALSE", "TRUE"});
  CHECK(classes_of(number_column("y", {10, 0, 4}),
                   "cut(y, c(-1, 1, 5, 99), labels = c('new', 'used', 'bad')) ~ x") ==
        Texts{"new", "used", "bad"});
  CHECK(classes_of(text_column("y", {"ok", "fail", "ok"})) == Texts{"ok", "fail"});
  CHECK(classes_of(text_column("y", {"Yes", "no", "Yes"})) == Texts{"no", "Yes"});
  CHECK(classes_of(text_column("y", {"ok", "fail", "ok"}), "y ~ x", {.positive = "OK"}) ==
        Texts{"fail", "ok"});

  CHECK_THROWS_WITH(classes_of(number_column("y", {1, 0.25}), "y ~ x", classify),
                    mentions("--model logistic needs classes") && mentions("0.25"));
  CHECK_THROWS_WITH(classes_of(text_column("y", {"a", "b"}), "y ~ x", {Task::regression, "--model aft"}),
                    mentions("--model aft needs numbers"));
  CHECK_THROWS_WITH(classes_of(text_column("y", {"a", "a"})), mentions("is a in every row"));
  CHECK_THROWS_WITH(classes_of(number_column("y", {1, 0, 3}), "cut(y, c(0, 2, 4)) ~ x"),
                    mentions("row 2: y is 0, which is in none of the classes"));
  CHECK_THROWS_WITH(classes_of(numbers("y", 101, std::identity()), "y ~ x", classify),
                    mentions("limit of 100 classes"));
}

TEST_CASE("thresholds choose the class as in Spark") {
  const auto chosen = [](const Predictions& probabilities, const Texts& classes, const char* name,
                         ParameterValue value) {
    return choose_classes(probabilities, settings_of<ClassSettings>(Parameters().set(name, std::move(value))),
                          classes);
  };
  const Predictions two{{0.2, 0.25, 0.5, 0.6}};
  CHECK(chosen(two, {"a", "b"}, "threshold", 0.5) == Buffer<double>{0, 0, 0, 1});
  CHECK(chosen(two, {"a", "b"}, "thresholds", "0.75,0.25") == Buffer<double>{0, 0, 1, 1});
  const Predictions three{{0.5, 0.7}, {0.3, 0.2}, {0.2, 0.1}};
  CHECK(chosen(three, {"a", "b", "c"}, "thresholds", "c=0.25") == Buffer<double>{2, 0});
  for (const char* wrong : {"1,2", "d=1", "a=0", "a=x"})
    CHECK_THROWS_WITH(chosen(three, {"a", "b", "c"}, "thresholds", wrong),
                      mentions("each of the classes a, b, c"));
}

TEST_CASE("pooled areas are those of counting all pairs, and bins change them little", "[ranks]") {
  constexpr std::size_t kRows = 3000;
  const Communicator world = Communicator::world();
  const Random random(1, Purpose::sensor_noise);
  // Rounded, so that many are tied.
  const auto chance = [&](std::size_t row) {
    return std::round(200 * std::pow(random.uniform(0, row), 3)) / 200;
  };
  const Column label =
      numbers("y", kRows, [&](std::size_t row) { return random.uniform(1, row) < 0.8 * chance(row); });
  const Column chances = numbers("x", kRows, chance);
  double pairs = 0;
  double ordered = 0;
  double precisions = 0;
  for (std::size_t i = 0; i < kRows; ++i) {
    if (label.values[i] == 0) continue;
    double above = 0;
    double right = 0;
    for (std::size_t j = 0; j < kRows; ++j) {
      const double lead = chances.values[i] - chances.values[j];
      pairs += 1 - label.values[j];
      ordered += (1 - label.values[j]) * (lead > 0 ? 1 : lead == 0 ? 0.5 : 0);
      above += lead <= 0 ? 1 : 0;
      right += lead <= 0 ? label.values[j] : 0;
    }
    precisions += right / above;
  }

  const Example example({label, chances}, "y ~ x", {}, world, {});
  const Scoring scoring{.exact_points = GENERATE(10, 100000)};
  Errors pooled;
  for (const std::size_t fold : {0U, 1U}) {
    const RowMask rows =
        generate(kRows, [=](std::size_t row) -> std::uint8_t { return (row < 700 ? 0 : 1) == fold; });
    pooled += measure_errors(world, example.data(), {share_of(chances.values, world)}, {},
                             share_of(rows, world), scoring);
  }
  const Metrics metrics = pooled.metrics(scoring);
  CHECK_THAT(metrics["roc_auc"], WithinRel(ordered / pairs, 1e-12));
  CHECK_THAT(metrics["pr_auc"], WithinRel(precisions / metrics.by_class[1]["support"], 1e-12));
  CHECK(metrics.by_class[1]["support"] == static_cast<double>(std::ranges::count(label.values, 1)));
}

TEST_CASE("each fold and the test set get their share of a rare class", "[ranks]") {
  const Communicator world = Communicator::world();
  // The first 5 of 25 tools hold all of the rare class, in a quarter of their rows.
  std::vector<Column> columns = fleet_columns(25, 80);
  columns[0] = numbers("life", 2000, [](std::size_t row) { return row < 400 && row % 4 == 0; });
  const Example example(columns, "life ~ load", {.group = {"machine", "tool"}}, world, {});
  const std::string by = GENERATE("group", "blocks", "rows");
  const Split split = make_split(world, example.data(),
                                 {.by = by, .folds = 4, .test_fraction = 0.2, .seed = GENERATE(1U, 2U, 3U)});
  CHECK(split.stratified);
  CHECK(split.unseen_tools == (by == "group"));
  const std::vector<double> parts = world.concatenate<double>(split.parts);
  std::map<double, double> rare;
  for (std::size_t row = 0; row < 2000; ++row) rare[parts[row]] += columns[0].values[row];
  CHECK(rare == std::map<double, double>{{Split::kTest, 20}, {0, 20}, {1, 20}, {2, 20}, {3, 20}});
  for (const Fold& fold : split.folds) CHECK(fold.rows == 400);
}

TEST_CASE("a study of classes is the same text on any ranks, and the metric picks the winner", "[ranks]") {
  const std::string formula =
      GENERATE("life > 40 ~ load + heat + alloy", "qcut(life, 3) ~ load + heat + alloy");
  const std::string metric = GENERATE("log_loss", "recall");
  const auto run = [&](const Communicator& comm) {
    const Example example(fleet_columns(12, 100), formula, {.group = {"machine", "tool"}}, comm, {});
    const std::vector<const Family*> chosen{&family_named("logistic"), &family_named("forest"),
                                            &family_named("gbt")};
    const Texts axes{"class-weight=none,balanced", "num-trees=2,4", "max-depth=3"};
    const Split split = make_split(comm, example.data(), {.folds = 2});
    const Study study = run_study(comm, example.data(), split,
                                  settle_grid(expand_grid(chosen, {}, axes), example.problem, {}),
                                  {.metric = &metric_named(metric)});
    if (!comm.is_root()) return std::string();
    std::string text = to_text(study_results(study, example.data(), split));
    for (const FamilyResult& family : study.families) {
      CHECK(model_text(parse_model(family.model, "")) == family.model);
      text += family.model;
      const double won = family.candidates.at(family.winner.value_or(99)).cv[metric];
      for (const CandidateResult& result : family.candidates)
        CHECK((metric == "recall" ? won >= result.cv[metric] : won <= result.cv[metric]));
    }
    return text;
  };
  const std::string shared = run(Communicator::world());
  if (Communicator::world().is_root()) CHECK(shared == run(Communicator::self()));
}

}  // namespace
}  // namespace wearcast::test
