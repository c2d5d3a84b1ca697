#include <cmath>
#include <map>

#include "pipeline/example.hpp"
#include "support/catch.hpp"
#include "wearcast/dataset/preparation.hpp"
#include "wearcast/selection/comparison.hpp"
#include "wearcast/selection/grid.hpp"

namespace wearcast::test {
namespace {

constexpr const char* kFormula = "life ~ load + heat + alloy";

TEST_CASE("a winner's diagnostics are those of separate fits on each fold", "[ranks]") {
  const Communicator world = Communicator::world();
  const Communicator self = Communicator::self();
  const Example example(fleet_columns(10, 400), kFormula, {.group = {"machine", "tool"}});
  const ReportColumns report;
  const std::vector families{&family_named("linear"), &family_named("forest"), &family_named("gbt")};
  const std::vector<std::string> axes{"reg-param=1,0", "num-trees=9,3", "max-depth=3,1"};
  const Study study = run_study(world, example.data(), make_split(world, example.data(), {}),
                                expand_grid(families, {}, axes), {.report = &report});
  if (!world.is_root()) return;

  const Example whole(fleet_columns(10, 400), kFormula, {.group = {"machine", "tool"}}, self);
  const Split split = make_split(self, whole.data(), {});
  const Column tools = required_tools(self, whole.table, whole.problem.roles);
  for (const FamilyResult& family : study.families) {
    const ModelDiagnostics& diagnostics = family.best().diagnostics.value();
    const Buffer<double> predictions =
        held_out_predictions(self, whole.data(), split, family.best().candidate)[0];

    std::vector<double> expected;
    for (const std::int64_t row : study.sample.value().rows)
      expected.push_back(predictions[static_cast<std::size_t>(row)]);
    CHECK(diagnostics.predictions == expected);

    std::map<std::int64_t, double> squares;
    double worst = 0;
    for (std::size_t row = 0; row < predictions.size(); ++row) {
      if (!(split.parts[row] >= 0)) continue;
      const double error = predictions[row] - whole.labels.values[row];
      squares[std::llround(tools.values[row])] += error * error;
      worst = std::max(worst, std::abs(error));
    }
    REQUIRE(diagnostics.tools.size() == squares.size());
    for (const ToolSums& sums : diagnostics.tools)
      CHECK_THAT(sums.squares, WithinRel(squares[sums.tool], 1e-12));
    CHECK(std::ranges::any_of(diagnostics.extremes, [&](const LabelledPrediction& row) {
      return std::abs(row.prediction - row.label) == worst;
    }));
    CHECK(std::ranges::count_if(family.candidates, [](const CandidateResult& result) {
            return result.diagnostics.has_value();
          }) == 1);
  }
}

TEST_CASE("the runner-up is compared fold by fold") {
  const auto result_of = [](const std::vector<double>& scores) {
    CandidateResult result;
    for (const double score : scores) result.folds.push_back({{{"rmse", score}, {"r2", -score}}});
    return result;
  };
  const CandidateResult first = result_of({10, 50, 30});
  // The gaps 1, 2 and 3 give t^2 = 4 / (1/3 + 1/2), and with two degrees of freedom p = 1 - t / sqrt(2 +
  // t^2).
  for (const char* name : {"rmse", "r2"}) {
    const Comparison comparison = compare(first, result_of({11, 52, 33}), metric_named(name));
    CHECK_THAT(comparison.p_value, WithinRel(1 - std::sqrt(4.8 / 6.8), 1e-12));
    CHECK((comparison.folds_worse == 3 && !comparison.is_really_worse()));
    CHECK(compare(first, result_of({12, 52.1, 32.2}), metric_named(name)).is_really_worse());
    CHECK(!compare(first, first, metric_named(name)).is_really_worse());
  }
  CHECK(is_missing(compare(result_of({1}), result_of({9}), metric_named("rmse")).p_value));
}

}  // namespace
}  // namespace wearcast::test
