#include "wearcast/selection/study.hpp"

#include <algorithm>

#include "pipeline/example.hpp"
#include "support/catch.hpp"
#include "wearcast/pipeline/model_file.hpp"
#include "wearcast/selection/grid.hpp"
#include "wearcast/selection/results.hpp"

namespace wearcast::test {
namespace {

constexpr const char* kStudyFormula = "life ~ load + heat + alloy";

Roles split_by_tool(const std::string& event = "") { return {.group = {"machine", "tool"}, .event = event}; }

std::vector<Candidate> grid(const std::vector<std::string>& models, const std::vector<std::string>& axes) {
  std::vector<const Family*> chosen;
  chosen.reserve(models.size());
  for (const std::string& model : models) chosen.push_back(&family_named(model));
  return expand_grid(chosen, {}, axes);
}

std::vector<Candidate> small_grid() {
  return grid({"linear", "tree", "forest", "gbt", "aft"}, {"reg-param=0,1", "max-depth=1,3", "num-trees=5,2",
                                                           "step-size=1", "early-stopping-rounds=0,1"});
}

/// Rank 0's, on every rank.
Json results_of(const Example& example, const std::vector<Candidate>& candidates,
                const SplitOptions& options) {
  const Communicator world = Communicator::world();
  const Split split = make_split(world, example.data(), options);
  const Study study = run_study(world, example.data(), split, candidates);
  std::string text = world.is_root() ? to_text(study_results(study, example.data(), split)) : "";
  world.broadcast(text);
  return Json::parse(text);
}

TEST_CASE("a study's results and models are the same text for any ranks and memory budget", "[ranks]") {
  const auto files = [](const Communicator& comm, double bytes_per_rank, int expected_groups) {
    const Example example(fleet_columns(15, 130), kStudyFormula, split_by_tool("failed"), comm);
    const Split split = make_split(comm, example.data(), {.folds = 3});
    const Study study =
        run_study(comm, example.data(), split, small_grid(), {.bytes_per_rank = bytes_per_rank});
    CHECK(study.rank_groups == expected_groups);
    if (!comm.is_root()) return std::string();
    std::string text = to_text(study_results(study, example.data(), split));
    for (const FamilyResult& family : study.families) text += family.model;
    return text;
  };
  const Communicator world = Communicator::world();
  const std::string alone = world.is_root() ? files(Communicator::self(), 1e9, 1) : "";
  CHECK(files(world, 1, 1) == alone);
  // The data then needs two ranks.
  CHECK(files(world, 150e3, std::max(1, world.size() / 2)) == alone);
  CHECK(files(world, 1e9, world.size()) == alone);
}

TEST_CASE("scores, winners and refits equal those of separate fits", "[ranks]") {
  const Communicator world = Communicator::world();
  const Communicator self = Communicator::self();
  const Example example(fleet_columns(10, 100), kStudyFormula, split_by_tool());
  const Study study = run_study(world, example.data(), make_split(world, example.data(), {}), small_grid());
  if (!world.is_root()) return;

  const Example whole(fleet_columns(10, 100), kStudyFormula, split_by_tool(), self);
  const Split split = make_split(self, whole.data(), {});
  const auto rmse = [&](const Candidate& candidate, bool on_test) {
    const Buffer<double> predictions = held_out_predictions(self, whole.data(), split, candidate)[0];
    double squares = 0;
    for (std::size_t row = 0; row < predictions.size(); ++row) {
      if ((split.parts[row] == Split::kTest) == on_test)
        squares += std::pow(predictions[row] - whole.labels.values[row], 2);
    }
    return std::sqrt(squares / (on_test ? 200 : 800));
  };
  REQUIRE(study.families.size() == 5);
  for (const FamilyResult& family : study.families) {
    CAPTURE(family.family->name);
    const CandidateResult& winner = family.candidates.at(family.winner.value_or(99));
    for (const CandidateResult& result : family.candidates) {
      CHECK_THAT(result.cv["rmse"], WithinRel(rmse(result.candidate, false), 1e-13));
      CHECK(winner.cv["rmse"] <= result.cv["rmse"]);
    }
    CHECK(rmse(study.best, false) <= rmse(winner.candidate, false));
    CHECK_THAT(family.test.value_or(Metrics{})["rmse"], WithinRel(rmse(winner.candidate, true), 1e-13));
    CHECK(family.model == model_text(fit_pipeline(self, whole.data(), RowMask(1000, 1), winner.candidate,
                                                  {.summarize = true})));
  }
}

TEST_CASE("the test set's labels change no validation score", "[ranks]") {
  std::vector<Column> columns = fleet_columns(12, 100);
  const auto results = [&] {
    return results_of(Example(columns, kStudyFormula, split_by_tool("failed")),
                      grid({"tree"}, {"max-depth=2,5"}), {.folds = 2, .test_groups = {"0/0"}});
  };
  const Json before = results();
  std::fill_n(columns[0].values.begin(), 100, 1000);
  const Json after = results();
  CHECK(after["models"]["tree"]["candidates"].dump() == before["models"]["tree"]["candidates"].dump());
  CHECK(after["baseline"]["cv"].dump() == before["baseline"]["cv"].dump());
  CHECK(after["models"]["tree"]["test"]["rmse"].get<double>() > 900);
  CHECK(after["ranked_by"].get<std::string>() == "censored_mae");
}

TEST_CASE("a fingerprint and a random label per tool show no skill", "[ranks]") {
  const Random random(1, Purpose::tool_wear);
  std::vector<Column> columns = fleet_columns(60, 20);
  columns[0] = numbers("life", 1200, [&](std::size_t row) { return random.normal(0, row / 20); });
  columns[1] = numbers("load", 1200, [&](std::size_t row) { return random.normal(1, row / 20); });
  const Example example(columns, "life ~ load", split_by_tool());
  const auto r2 = [&](const std::string& by) {
    const Json results = results_of(example, grid({"tree"}, {"max-depth=20"}), {.by = by});
    CHECK(results["validation"]["unseen_tools"].get<bool>() == by.empty());
    return results["models"]["tree"]["cv"]["r2"].get<double>();
  };
  CHECK(r2("") < 0);
  // Shuffled rows leak, which shows that the fingerprint can be learned.
  CHECK(r2("rows") > 0.99);
}

TEST_CASE("a failed candidate is listed and cannot win", "[ranks]") {
  std::vector<Column> columns = fleet_columns(12, 100);
  const std::vector<Candidate> candidates = grid({"aft", "tree"}, {"max-depth=0", "reg-param=0"});
  const auto results = [&](const std::vector<Candidate>& entrants) {
    return results_of(Example(columns, kStudyFormula, split_by_tool()), entrants, {.fold_column = "machine"});
  };
  CHECK(results(candidates)["best"].get<std::string>() == "aft");

  std::string reason = "cannot be negative";
  if (GENERATE(true, false)) {
    columns[0].values.back() = -1;
  } else {
    // Only the model that has not seen this row overflows.
    columns[1].values.back() = -1e5;
    reason = "Fold 2: Its predictions for held-out rows overflow";
  }
  const Json failed = results(candidates);
  CHECK(failed["best"].get<std::string>() == "tree");
  CHECK(failed["models"]["aft"]["status"].get<std::string>() == "failed");
  CHECK_THAT(failed["models"]["aft"]["candidates"][0]["error"].get<std::string>(), mentions(reason));
  CHECK_THROWS_WITH(results({candidates[0]}), mentions("No candidate could be fitted") && mentions(reason));
}

TEST_CASE("a Poisson fit of mostly zeros has a status in every fold, and one that runs off cannot win",
          "[ranks]") {
  std::vector<Column> columns = fleet_columns(12, 100);
  // One alloy never has an event.
  columns[0] =
      numbers("life", 1200, [](std::size_t row) { return row % 3 != 2 && row % 41 == 0 ? 1 + row % 2 : 0; });
  const Json results = results_of(Example(columns, kStudyFormula, split_by_tool()),
                                  grid({"glm"}, {"family=poisson", "reg-param=0,10"}), {});
  const Json& candidates = results["models"]["glm"]["candidates"];
  CHECK(candidates[0]["status"].get<std::string>() == "not converged");
  CHECK_THAT(candidates[0]["notes"].dump(), mentions("alloyé2") && mentions("labels are all 0"));
  CHECK(candidates[0]["cv"]["rmse"].get<double>() < candidates[1]["cv"]["rmse"].get<double>());
  CHECK(results["models"]["glm"]["parameters"]["reg-param"].get<double>() == 10);
}

TEST_CASE("a column that is constant in one fold only is named there, and the rest is fitted", "[ranks]") {
  std::vector<Column> columns = fleet_columns(12, 100);
  columns.push_back(numbers("spare", 1200, [](std::size_t row) { return row < 800 ? 0 : row % 5; }));
  const Json results =
      results_of(Example(columns, "life ~ load + spare", split_by_tool()),
                 grid({"linear", "glm", "aft"}, {"reg-param=0"}), {.fold_column = "machine"});
  for (const Json& model : results["models"]) {
    CHECK(model["status"].get<std::string>() == "ok");
    CHECK(model["candidates"][0]["notes"].dump() ==
          R"(["Fold 2: Left out 1 feature that is constant on the training rows: \"spare\"."])");
  }
}

TEST_CASE("a category that only one fold holds is counted, and the study goes on", "[ranks]") {
  std::vector<Column> columns = fleet_columns(12, 100);
  columns[3].levels.emplace_back("ü");
  std::fill_n(columns[3].values.begin() + 1100, 30, 3);
  const Json results =
      results_of(Example(columns, kStudyFormula, split_by_tool()),
                 grid({"linear", "tree"}, {"max-depth=3", "reg-param=0"}), {.fold_column = "machine"});
  CHECK(results["models"]["linear"]["unseen_categories"].get<int>() == 30);
  CHECK(results["models"]["tree"]["unseen_categories"].get<int>() == 30);
}

}  // namespace
}  // namespace wearcast::test
