// Metrics, grids and the coordinator, each on its own.

#include <algorithm>
#include <numeric>

#include "pipeline/example.hpp"
#include "support/catch.hpp"
#include "wearcast/metrics/metrics.hpp"
#include "wearcast/selection/coordinator.hpp"
#include "wearcast/selection/grid.hpp"

namespace wearcast::test {
namespace {

using Values = std::vector<double>;
using Texts = std::vector<std::string>;

Example lives(const Values& life, const Values& failed) {
  return {
      {number_column("life", life), number_column("failed", failed)}, "life ~ failed", {.event = "failed"}};
}

Errors errors_of(const Values& truth, const Values& predictions, const RowMask& rows) {
  const Communicator world = Communicator::world();
  const Example example = lives(truth, Values(truth.size(), 1));
  return measure_errors(world, example.data(),
                        {share_of(Buffer<double>(predictions.begin(), predictions.end()), world)}, {},
                        share_of(rows, world), {});
}

TEST_CASE("a constant bias spoils r2 and not the explained variance", "[ranks]") {
  const Metrics biased = errors_of({1, 2, 3, 4}, {11, 12, 13, 14}, {1, 1, 1, 1}).metrics({});
  CHECK(biased["explained_variance"] == 1);
  CHECK(biased["r2"] == -79);
  CHECK(biased["mse"] == 100);
  CHECK(biased["rmse"] == 10);
  CHECK(biased["mae"] == 10);
}

TEST_CASE("a constant label scores 1 or 0, and a prediction that is no number spoils the score") {
  CHECK(errors_of({2, 2}, {2, 2}, {1, 1}).metrics({})["r2"] == 1);
  CHECK(errors_of({2, 2}, {2, 3}, {1, 1}).metrics({})["r2"] == 0);
  CHECK_FALSE(errors_of({1, 2}, {1, kMissing}, {1, 1}).finite());
  CHECK(errors_of({1, 2}, {1, kMissing}, {1, 0}).finite());
}

TEST_CASE("pooled folds score as all their rows together", "[ranks]") {
  // Truth 1 to n against a prediction of 0.
  constexpr double kCount = 2000;
  const Values truth = generate(2000, [](std::size_t row) { return static_cast<double>(row + 1); });
  Errors pooled;
  for (const auto& [first, count] : {std::pair(0, 0), {0, 100}, {100, 1400}, {1500, 0}, {1500, 500}}) {
    RowMask fold(2000, 0);
    std::fill_n(fold.begin() + first, count, 1);
    pooled += errors_of(truth, Values(2000, 0), fold);
  }
  const Metrics metrics = pooled.metrics({});
  const double mse = (kCount + 1) * (2 * kCount + 1) / 6;
  CHECK(metrics.rows == 2000);
  CHECK_THAT(metrics["mse"], WithinRel(mse, 1e-14));
  CHECK_THAT(metrics["mae"], WithinRel((kCount + 1) / 2, 1e-14));
  CHECK_THAT(metrics["r2"], WithinRel(1 - mse / ((kCount * kCount - 1) / 12), 1e-14));
  CHECK_THAT(metrics["explained_variance"], WithinAbs(0, 1e-14));
}

TEST_CASE("censoring weights are one over Kaplan and Meier's chance of staying uncensored", "[ranks]") {
  const Communicator world = Communicator::world();
  // At time 2, after the failure, 1 of 5 is censored; at time 4, 1 of 3. So the chances are 4/5 and 8/15.
  const Values life{1, 2, 2, 3, 4, 5, 6};
  const Values failed{1, 1, 0, 1, 0, 1, 1};
  const auto repeated = [](const Values& values) {
    return generate(1400, [&](std::size_t row) { return values[row / 200]; });
  };
  const Example example = lives(repeated(life), repeated(failed));
  const RowMask all(example.table.share.rows, 1);
  const CensoringCurve curve(world, example.table.share, example.labels, all);
  const Scoring scoring{curve};
  CHECK(curve.followed(2) == 1);
  CHECK_THAT(curve.followed(3), WithinRel(4.0 / 5, 1e-15));
  CHECK_THAT(curve.followed(5), WithinRel(8.0 / 15, 1e-15));

  const Metrics metrics =
      measure_errors(world, example.data(), {Buffer<double>(all.size(), 0)}, {}, all, scoring)
          .metrics(scoring);
  CHECK(metrics.rows == 1000);
  CHECK_THAT(metrics["mse"], WithinRel((1 + 4 + 9 + 25 + 36) / 5.0, 1e-14));
  CHECK_THAT(metrics["weighted_rmse"],
             WithinRel(std::sqrt((1 + 4 + 9 * 1.25 + (25 + 36) * 1.875) / 7), 1e-14));

  // A prediction of 4.5 falls short of 5 and 6. It exceeds the failures at 1, 2 and 3 by the area under the
  // curve from there to 4.5, over the curve's height there.
  const Metrics later =
      measure_errors(world, example.data(), {Buffer<double>(all.size(), 4.5)}, {}, all, scoring)
          .metrics(scoring);
  const double from_3 = 0.8 + 0.5 * 8 / 15;
  CHECK_THAT(later["censored_mae"],
             WithinRel((0.5 + 1.5 + (1.8 + from_3) + (0.8 + from_3) + from_3 / 0.8) / 7, 1e-14));
}

std::vector<Candidate> grid(const Texts& models, const FixedParameters& fixed, const Texts& axes) {
  std::vector<const Family*> chosen;
  chosen.reserve(models.size());
  for (const std::string& model : models) chosen.push_back(&family_named(model));
  return expand_grid(chosen, fixed, axes);
}

std::string values_of(const std::vector<Candidate>& candidates, const char* name) {
  std::string text;
  for (const Candidate& candidate : candidates) text += to_string(candidate.parameters.at(name)) + " ";
  return text;
}

TEST_CASE("a grid holds each combination once") {
  const auto crossed = grid({"gbt"}, {{"max-bins", "32"}}, {"num-trees=20,10,20", "max-depth=2,3"});
  CHECK(values_of(crossed, "num-trees") == "20 20 10 10 ");
  CHECK(values_of(crossed, "max-depth") == "2 3 2 3 ");
  CHECK(values_of(crossed, "max-bins") == "32 32 32 32 ");
  CHECK(group_into_series(crossed) == std::vector<CandidateSeries>{{2, 0}, {3, 1}});
  CHECK(values_of(grid({"tree", "gbt"}, {}, {"gbt.max-depth=7", "max-depth=1,2"}), "max-depth") == "1 2 7 ");
}

TEST_CASE("a family that no axis applies to has its default grid, less what is fixed") {
  CHECK(values_of(grid({"tree", "gbt"}, {}, {"num-trees=5"}), "max-depth") == "3 6 9 12 6 ");
  CHECK(values_of(grid({"tree"}, {{"max-depth", "4"}}, {}), "max-depth") == "4 ");
  for (const Family& family : families()) {
    if (!has_no_label(family.only_task) && family.name != kBlend)
      CHECK((grid({family.name}, {}, {}).size() > 1) == (family.parameter("epochs") == nullptr));
  }
}

TEST_CASE("a mistake in a grid is named") {
  CHECK_THROWS_WITH(grid({"tree"}, {}, {"max-depth"}), mentions("NAME=V1,V2"));
  CHECK_THROWS_WITH(grid({"tree"}, {}, {"max-depth="}), mentions("max-depth"));
  CHECK_THROWS_WITH(grid({"tree"}, {}, {"max-depth=31"}), mentions("max-depth"));
  CHECK_THROWS_WITH(grid({"tree"}, {}, {"depth=3"}), mentions("\"depth\" is not a parameter"));
  CHECK_THROWS_WITH(grid({"tree"}, {{"step-size", "1"}}, {}), mentions("\"step-size\" is not a parameter"));
  CHECK_THROWS_WITH(grid({"tree"}, {}, {"gbt.max-depth=3"}), mentions("Add --model gbt"));
  CHECK_THROWS_WITH(grid({"tree"}, {}, {"max-depth=3", "max-depth=4"}), mentions("twice"));
}

TEST_CASE("a word that only some models know is left to those") {
  CHECK(values_of(grid({"linear", "gbt"}, {}, {"loss=huber,absolute"}), "loss") == "huber huber absolute ");
  CHECK(values_of(grid({"linear", "gbt"}, {{"loss", "absolute"}}, {"seed=1", "tol=0"}), "loss") ==
        "squared absolute ");
  CHECK_THROWS_WITH(grid({"linear"}, {{"loss", "absolute"}}, {}), mentions("squared, huber"));
  CHECK_THROWS_WITH(grid({"linear", "gbt"}, {}, {"linear.loss=absolute"}), mentions("squared, huber"));
}

TEST_CASE("a parameter without effect neither multiplies the grid nor passes unnoticed") {
  const auto settled = [](const Texts& axes) {
    return settle_grid(grid({"glm"}, {}, axes), {}, Texts{"variance-power"});
  };
  CHECK(values_of(settled({"family=gamma,tweedie", "variance-power=1.2,1.5"}), "family") ==
        "gamma tweedie tweedie ");
  CHECK_THROWS_WITH(settled({"family=gamma", "variance-power=1.2"}), mentions("only with --family tweedie"));
  CHECK_THROWS_WITH(settled({"link=logit"}), mentions("cannot have the logit link"));
}

TEST_CASE("groups are as small as the memory allows") {
  CHECK(count_groups(8, 100, 100, 50) == 8);
  CHECK(count_groups(8, 101, 100, 50) == 4);
  CHECK(count_groups(8, 300, 100, 50) == 2);
  CHECK(count_groups(8, 5000, 100, 50) == 1);
  CHECK(count_groups(8, 100, 100, 3) == 3);
}

TEST_CASE("tasks run on all ranks where that ends sooner") {
  using Costs = std::vector<double>;
  // Two rounds of four groups take 2. One task on all ranks and then one round take 1 / 3.2 + 1.
  CHECK(count_shared_tasks(Costs(5, 1), 4, 3.2) == 1);
  CHECK(count_shared_tasks(Costs(4, 1), 4, 3.2) == 0);
  CHECK(count_shared_tasks(Costs{10, 1, 1}, 2, 1.6) == 1);
  CHECK(count_shared_tasks(Costs{10, 1, 1}, 2, 0.5) == 0);
}

TEST_CASE("every task runs exactly once, on all ranks of one group", "[ranks]") {
  const Communicator world = Communicator::world();
  for (int count = 1; count <= world.size(); ++count) {
    const RankGroups groups(world, count);
    for (const std::size_t task_count : {0U, 1U, 3U, 40U}) {
      CAPTURE(count, task_count);
      // Results are long enough that sending one waits for the receiver.
      const auto result_of = [](std::size_t task) { return std::string(5000 * task, 'x'); };
      std::vector<std::int64_t> runs(task_count);
      const auto tasks = generate(task_count, [&](std::size_t task) {
        return GroupTask{static_cast<double>(task % 4 + 1), [&, task](const Observer& observer) {
                           observer(1, 2);
                           if (groups.mine.sum(1) == groups.mine.size() && groups.mine.is_root())
                             ++runs[task];
                           return result_of(task);
                         }};
      });
      double done = 0;
      Texts results(tasks.size());
      const auto keep = [&](std::size_t task, std::string_view result) { results[task] = result; };
      CHECK(run_tasks(groups, tasks, keep, [&](double cost) {
        done = cost;
        return true;
      }));
      world.sum(runs);
      CHECK(runs == std::vector<std::int64_t>(task_count, 1));
      if (!world.is_root()) continue;
      CHECK((results == generate(task_count, result_of)));
      CHECK(done == std::transform_reduce(tasks.begin(), tasks.end(), 0.0, std::plus(),
                                          std::mem_fn(&GroupTask::cost)));
    }
  }
}

}  // namespace
}  // namespace wearcast::test
