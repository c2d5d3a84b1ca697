#include <algorithm>

#include "example.hpp"
#include "support/catch.hpp"
#include "wearcast/pipeline/json.hpp"
#include "wearcast/pipeline/model_file.hpp"

namespace wearcast::test {
namespace {

constexpr std::size_t kRows = 1200;
constexpr const char* kFormula = "life ~ load + heat + alloy";
constexpr const char* kRichFormula =
    "life ~ poly(heat, 2) * alloy + pmin(load, 0.3) + qcut(load, 3) + cut(heat, 2) + factor(round(load)) + "
    "(alloy == 'é1'):load";

Candidate small(const Family& family, const std::string& scaler = "none") {
  Candidate candidate{&family, Parameters(family.parameters)};
  candidate.parameters.set("scaler", scaler);
  if (scaler == "robust") candidate.parameters.set("impute", "median").set("pca", 0.9);
  if (family.parameter("num-trees") != nullptr) candidate.parameters.set("num-trees", std::int64_t{4});
  if (family.parameter("epochs") != nullptr)
    candidate.parameters.set("epochs", std::int64_t{2}).set("hidden-size", std::int64_t{8});
  return candidate;
}

/// The families that predict a number from one row.
std::vector<std::reference_wrapper<const Family>> regressors() {
  std::vector<std::reference_wrapper<const Family>> all(families().begin(), families().end());
  std::erase_if(all, [](const Family& family) {
    return family.only_task.value_or(Task::regression) != Task::regression || small(family).has_windows();
  });
  return all;
}

Pipeline fit(const Example& example, const Candidate& candidate, const RowMask& rows = RowMask(kRows, 1)) {
  const Communicator world = Communicator::world();
  return fit_pipeline(world, example.data(), share_of(rows, world), candidate, {.summarize = true});
}

RowMask first_rows(std::size_t count) {
  RowMask rows(kRows, 0);
  std::fill_n(rows.begin(), count, 1);
  return rows;
}

TEST_CASE("a saved model loads to the same text and predictions", "[ranks]") {
  const std::string formula = kRichFormula;
  const Roles roles{.group = {"machine", "tool"}, .event = "failed", .weight = GENERATE("", "load")};
  const Example example(fleet_columns(12, 100), formula, roles);
  const Example whole(fleet_columns(12, 100), formula, roles, Communicator::self());
  const ScratchFolder folder;
  const std::string scaler = GENERATE("none", "robust", "normalizer");
  for (const Family& family : regressors()) {
    CAPTURE(family.name, scaler);
    const Pipeline fitted = fit(example, small(family, scaler));
    const std::string text = model_text(fitted);
    folder.write("model.json", text);
    const Pipeline loaded = load_model(Communicator::world(), folder.path());
    CHECK(model_text(loaded) == text);
    CHECK(to_text(describe(loaded)) == to_text(describe(fitted)));
    CHECK(predict(loaded, example.table) == predict(fitted, example.table));

    const Pipeline alone = fit_pipeline(Communicator::self(), whole.data(), RowMask(kRows, 1),
                                        fitted.candidate, {.summarize = true});
    CHECK(model_text(alone) == text);
    CHECK(share_of(predict(alone, whole.table)[0], Communicator::world()) ==
          predict(loaded, example.table)[0]);
  }
}

TEST_CASE("no fitted step sees a row outside the training rows", "[ranks]") {
  const Example plain(fleet_columns(12, 100), kRichFormula);
  std::vector<Column> columns = fleet_columns(12, 100);
  columns[3].levels.emplace_back("ü");
  for (std::size_t row = 700; row < kRows; ++row) {
    columns[0].values[row] = columns[1].values[row] = columns[2].values[row] = 1e6;
    columns[3].values[row] = 3;
  }
  const Example spoiled(columns, kRichFormula);
  const std::string scaler = GENERATE("minmax", "standard", "robust", "maxabs");
  for (const Family& family : regressors()) {
    CAPTURE(family.name, scaler);
    CHECK(model_text(fit(spoiled, small(family, scaler), first_rows(700))) ==
          model_text(fit(plain, small(family, scaler), first_rows(700))));
  }
}

TEST_CASE("rows with no label are left out and counted, and all models learn from censored rows", "[ranks]") {
  std::vector<Column> columns = fleet_columns(12, 100);
  const Example complete(columns, kFormula, {.event = "failed"});
  std::fill_n(columns[0].values.begin() + 1000, 150, kMissing);
  std::fill_n(columns[6].values.begin() + 1150, 50, kMissing);
  const Example gappy(columns, kFormula, {.event = "failed"});
  CHECK(gappy.labels.counts.unlabelled == 200);
  CHECK(gappy.labels.counts.censored == 200);
  CHECK(gappy.labels.counts.failed == 800);
  for (const Family& family : regressors()) {
    CAPTURE(family.name);
    const Pipeline fitted = fit(gappy, small(family));
    CHECK(fitted.training_rows == (fitted.candidate.traits().early_stopping ? 850 : 1000));
    CHECK(model_text(fitted) == model_text(fit(complete, small(family), first_rows(1000))));
    CHECK_THROWS_WITH(fit(gappy, small(family), first_rows(0)), mentions("no row to learn from"));
  }
}

TEST_CASE("fits with the same rows and features share one model of the censored lives", "[ranks]") {
  const Example example(fleet_columns(12, 100), kFormula, {.event = "failed"});
  KnownLifeModels known;
  const auto models_after = [&](const char* family, const RowMask& rows) {
    const Candidate candidate = small(family_named(family));
    CHECK(model_text(fit_pipeline(Communicator::world(), example.data(),
                                  share_of(rows, Communicator::world()), candidate, {.summarize = true},
                                  &known)) == model_text(fit(example, candidate, rows)));
    return known.by_sample.size();
  };
  CHECK(models_after("tree", first_rows(1000)) == 1);
  CHECK(models_after("forest", first_rows(1000)) == 1);
  CHECK(models_after("linear", first_rows(1000)) == 2);
  CHECK(models_after("tree", first_rows(900)) == 3);
}

TEST_CASE("a bad label on the last rank is refused on all, with its row", "[ranks]") {
  std::vector<Column> columns = fleet_columns(12, 100);
  columns[0].values.back() = -1;
  columns[6].values.back() = 2;
  CHECK_THROWS_WITH(Example(columns, kFormula, {.event = "failed"}),
                    mentions("fleet.h5, row 1200") && mentions("the event is 2"));
  CHECK_THROWS_WITH(fit(Example(columns, kFormula), small(family_named("aft"))),
                    mentions("fleet.h5, row 1200") && mentions("cannot be negative"));
  columns[0].values.back() = 1e200;
  CHECK_THROWS_WITH(Example(columns, kFormula), mentions("past the limit"));
  columns[0].values.back() = 0;
  CHECK_THROWS_WITH(Example(columns, "log(life) ~ load"),
                    mentions("row 1200: log(life) has no finite value where life is 0"));
  Candidate gamma = small(family_named("glm"));
  gamma.parameters.set("family", "gamma");
  CHECK_THROWS_WITH(fit(Example(columns, kFormula), gamma),
                    mentions("row 1200: the label is 0, but the gamma family takes only labels above 0"));
  columns[1].values.back() = -1;
  CHECK_THROWS_WITH(Example(columns, "life ~ heat", {.weight = "load"}),
                    mentions("row 1200") && mentions("the weight is -1"));
}

TEST_CASE("an unseen category is scored as missing and counted", "[ranks]") {
  const Communicator world = Communicator::world();
  std::vector<Column> columns = fleet_columns(12, 100);
  const Example example(columns, kFormula);
  const auto with_every_fourth = [&](const std::string& alloy) {
    columns[3] =
        text_column("alloy", generate(kRows, [&](std::size_t row) { return row % 4 == 0 ? alloy : "é1"; }));
    return table_of(columns, world);
  };
  const Table unseen = with_every_fourth("brass");
  const Table missing = with_every_fourth("");
  for (const Family& family : regressors()) {
    CAPTURE(family.name);
    const Pipeline fitted = fit(example, small(family));
    CHECK(predict(fitted, unseen) == predict(fitted, missing));
    for (const Warning& warning : input_warnings(world, fitted, missing, RowMask(missing.share.rows, 1)))
      CHECK(warning ==
            Warning{WarningKind::filled_gaps, "Filled the gaps in heat (71 rows), alloy (300 rows)."});
    CHECK_THAT(input_warnings(world, fitted, unseen, RowMask(unseen.share.rows, 1)).at(0).text,
               mentions("\"alloy\": 300 rows"));
  }
}

TEST_CASE("a constant or duplicated column is named and left out", "[ranks]") {
  std::vector<Column> columns = fleet_columns(12, 100);
  columns.push_back(numbers("dead", kRows, [](std::size_t /*row*/) { return 0.1; }));
  columns.push_back({"twin", columns[1].values});
  const Candidate candidate = small(family_named(GENERATE("linear", "glm", "aft")), "standard");
  const Json with = describe(fit(Example(columns, "life ~ load + dead + twin + heat"), candidate));
  const Json without = describe(fit(Example(columns, "life ~ load + heat"), candidate));
  CHECK(with.at("left_out").dump() == R"(["dead","twin"])");
  CHECK_THAT(with.at("notes").dump(), mentions("dead") && mentions("twin"));
  for (const char* term : {"(Intercept)", "load", "heat"}) {
    CHECK_THAT(with.at("coefficients").at(term).get<double>(),
               WithinRel(without.at("coefficients").at(term).get<double>(), 1e-9));
    CHECK_THAT(with.at("std_errors").at(term).get<double>(),
               WithinRel(without.at("std_errors").at(term).get<double>(), 1e-9));
  }
}

TEST_CASE("coefficients are shown in the data's own units, whatever the scaler") {
  std::vector<Column> columns = fleet_columns(12, 100);
  columns[0] = numbers("life", kRows, [&](std::size_t row) {
    return 7 - 3 * columns[1].values[row] + (row % 3 == 2 ? 5 : 0);
  });
  const Candidate candidate = small(family_named("linear"), GENERATE("none", "minmax", "standard"));
  const Json shown = describe(fit(Example(columns, "life ~ load + alloy"), candidate)).at("coefficients");
  CHECK_THAT(shown.at("(Intercept)").get<double>(), WithinAbs(7, 1e-12));
  CHECK_THAT(shown.at("load").get<double>(), WithinAbs(-3, 1e-12));
  CHECK_THAT(shown.at("alloyé1").get<double>(), WithinAbs(0, 1e-12));
  CHECK_THAT(shown.at("alloyé2").get<double>(), WithinAbs(5, 1e-12));
}

TEST_CASE("standard errors are in the data's own units too") {
  const Example example(fleet_columns(12, 100), kFormula, {.group = {"machine", "tool"}});
  const Family& family = family_named(GENERATE("linear", "glm", "aft"));
  const Json plain = describe(fit(example, small(family)));
  const Json scaled = describe(fit(example, small(family, "minmax")));
  for (const char* key : {"std_errors", "clustered_std_errors"}) {
    for (const auto& entry : plain.at(key).items())
      CHECK_THAT(scaled.at(key).at(entry.key()).get<double>(), WithinRel(entry.value().get<double>(), 1e-9));
  }
}

TEST_CASE("early stopping holds out whole tools, and keeps the round that suits them best", "[ranks]") {
  const Communicator world = Communicator::world();
  const Example example(fleet_columns(12, 100), kFormula, {.group = {"machine", "tool"}});
  Candidate candidate = small(family_named("gbt"));
  candidate.parameters.set("num-trees", std::int64_t{500})
      .set("step-size", 0.5)
      .set("early-stopping-rounds", std::int64_t{4});
  const Pipeline stopped = fit(example, candidate);
  const std::size_t trees = stopped.model->tree_count();
  const std::vector<double> errors = stopped.model->details().held_out_errors;
  REQUIRE(errors.size() == trees + 4);
  CHECK(std::ranges::min(errors) == errors[trees - 1]);
  CHECK(model_text(parse_model(model_text(stopped), "")) == model_text(stopped));

  REQUIRE(stopped.held_out.size() == 2);
  const RowMask training = generate(kRows, [&](std::size_t row) -> std::uint8_t {
    return std::ranges::count(stopped.held_out, fmt::format("{}/{}", row / 400, row / 100 % 4)) == 0;
  });
  candidate.parameters.set("num-trees", static_cast<std::int64_t>(trees))
      .set("early-stopping-rounds", std::int64_t{0});
  const Pipeline plain = fit(example, candidate, training);
  for (const char* key : {"trees", "gains"})
    CHECK(Json::parse(model_text(plain)).at(key) == Json::parse(model_text(stopped)).at(key));
  const std::vector<double> predicted = world.concatenate<double>(predict(plain, example.table)[0]);
  const std::vector<double> lives = world.concatenate(example.labels.values);
  double squares = 0;
  for (std::size_t row = 0; row < kRows; ++row)
    squares += training[row] != 0 ? 0 : std::pow(predicted[row] - lives[row], 2);
  CHECK_THAT(std::ranges::min(errors), WithinRel(std::sqrt(squares / 200), 1e-12));
}

TEST_CASE("machine and tool are the default group, and the dot leaves out the roles", "[ranks]") {
  const ScratchFolder folder;
  const DataFiles files(Communicator::world(),
                        {folder.write("fleet.csv", "Machine,tool,time,load,failed,life\n1,1,0,0.5,1,9\n")});
  const Problem problem = define_problem(files, "life ~ .", {.order = "time", .event = "failed"});
  CHECK(problem.roles.group == std::vector<std::string>{"Machine", "tool"});
  CHECK(problem.terms.dot_took == std::vector<std::string>{"load"});
  CHECK_THROWS_WITH(define_problem(files, "life ~ .", {.order = "tme"}), mentions("\"time\""));
}

}  // namespace
}  // namespace wearcast::test
