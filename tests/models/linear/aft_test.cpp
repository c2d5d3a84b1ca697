#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "built_in.hpp"
#include "linear/life_likelihood.hpp"
#include "problem.hpp"
#include "support/catch.hpp"
#include "support/support.hpp"
#include "wearcast/core/json.hpp"

namespace wearcast::test {
namespace {

TEST_CASE("the likelihood's gradient matches finite differences, for every kind of row") {
  const Communicator self = Communicator::self();
  Problem problem = aft_problem(300, 2);
  for (std::size_t row = 0; row < 300; row += 4) problem.labels[row] = 0;
  const Design design = problem.design(self);
  const linear::ObservedLives lives =
      linear::observe_lives(self, {design, {problem.labels}, RowMask(300, 1)}, problem.failed);
  const linear::Columns columns(self, {design, {problem.labels}, lives.informative},
                                read_from(lives.log_times), true);
  const linear::LifeLikelihood likelihood(
      columns, lives, GENERATE(Distribution::extreme, Distribution::normal, Distribution::logistic));
  const linear::Objective objective = likelihood.objective({GENERATE(0.0, 0.7), 0, {0, 0.3, 0.2, 0}});

  const linear::Evaluation at = linear::evaluate(objective, {-0.4, -3, 1.5, 9});
  constexpr double kStep = 1e-4;
  for (std::size_t j = 0; j < at.point.size(); ++j) {
    const auto moved = [&](double step) {
      Values point = at.point;
      point[j] += step;
      return linear::evaluate(objective, point).value;
    };
    CHECK_THAT(at.gradient[j], WithinRel((moved(kStep) - moved(-kStep)) / (2 * kStep), 1e-7));
  }
}

TEST_CASE("the median life is that of the Weibull distribution") {
  const Json saved{{"intercept", std::log(100.0)},
                   {"coefficients", Json::array()},
                   {"scale", 0.5},
                   {"left_out", Json::array()},
                   {"converged", true},
                   {"iterations", 1}};
  const Values offsets{0, std::log(3.0)};
  const Design design{.share = Share::of(2, Communicator::self()), .offsets = offsets};
  const Buffer<double> lives = aft_family().make()->load(saved, {FeatureMap()})->predict(design, nullptr)[0];
  const Values medians(lives.begin(), lives.end());
  check_close(medians, {83.25546111576977, 3 * 83.25546111576977}, 1e-14);
}

TEST_CASE("times of 0 are counted, and a censored one adds nothing", "[ranks]") {
  Problem problem = aft_problem(900, 2);
  problem.shared().reg_param = 0.1;
  problem.mask.assign(900, 1);
  for (const std::size_t row : {5, 400, 401, 402, 899}) {
    problem.labels[row] = 0;
    problem.failed[row] = row == 5 || row == 899;
  }
  problem.labels[600] = 0.015625;
  problem.labels[601] = 0.001;
  problem.mask[601] = 0;
  const WarnedFit fit = problem.fit();
  CHECK(fit.converged);
  CHECK_THAT(all_notes(fit), mentions("0 in 2 rows") && mentions("somewhere below 0.015625"));
  CHECK_THAT(all_notes(fit), mentions("3 rows censored at time 0"));
  problem.mask[400] = problem.mask[401] = problem.mask[402] = 0;
  CHECK(estimates(problem.fit()) == estimates(fit));
}

TEST_CASE("AFT says when no finite estimate exists", "[ranks]") {
  Problem problem = aft_problem(900, 2);
  problem.shared().reg_param = GENERATE(0.0, 0.1);
  SECTION("no failure") { problem.failed.assign(900, 0); }
  SECTION("failures only at time 0") {
    for (std::size_t row = 0; row < 900; ++row) problem.labels[row] *= 1 - problem.failed[row];
  }
  SECTION("the only failure is the longest time") {
    problem.features.resize(GENERATE(0, 2));
    problem.failed.assign(900, 0);
    problem.failed[700] = 1;
    problem.labels[700] = std::ranges::max(problem.labels) * GENERATE(1.0, 1.001, 10.0);
  }
  SECTION("all times are equal") { problem.labels.assign(900, 12); }
  SECTION("the features give each failure's time, and censored rows end earlier") {
    for (std::size_t row = 0; row < 900; ++row) {
      problem.labels[row] = std::exp(1 + problem.features[0][row]) * (problem.failed[row] != 0 ? 1 : 0.9);
    }
  }
  SECTION("more features than rows") {
    const auto settings = problem.settings;
    problem = aft_problem(20, 50);
    problem.settings = settings;
  }
  CHECK_THROWS_WITH(problem.fit(), mentions("No finite estimate exists"));
}

TEST_CASE("one failure is enough if a censored row outlives it", "[ranks]") {
  // The likelihood equation for the shape k is 1 / k = sum(t^k log t) / sum(t^k) - log 2.
  const WarnedFit fit = Problem{.labels = {1, 2, 4}, .failed = {0, 1, 0}, .settings = AftSettings()}.fit();
  CHECK(fit.converged);
  const double scale = fit.scale.value_or(0);
  const double power = std::pow(2, 1 / scale);
  const double total = 1 + power + power * power;
  CHECK_THAT(scale, WithinRel(std::log(2) * ((power + 2 * power * power) / total - 1), 1e-10));
  CHECK_THAT(fit.predictors[0].intercept, WithinRel(scale * std::log(total), 1e-10));
}

TEST_CASE("a category with no failures is named, and ridge gives it an estimate", "[ranks]") {
  Problem problem = aft_problem(900, 2);
  const std::size_t members = GENERATE(1, 200);
  problem.features.insert(problem.features.begin() + 1, Values(900, 0));
  for (std::size_t row = 900 - members; row < 900; ++row) {
    problem.features[1][row] = 1;
    problem.failed[row] = 0;
  }
  problem.shared().tol = GENERATE(1e-12, 1e-3);
  const WarnedFit fit = problem.fit();
  CHECK_FALSE(fit.converged);
  CHECK_THAT(all_notes(fit), mentions("No finite estimate exists for \"x1\":"));
  CHECK_THAT(fit.predictors[0].coefficients[0], WithinAbs(1, 0.1));

  problem.shared().reg_param = 0.01;
  CHECK(problem.fit().converged);
}

TEST_CASE("censored rows on both sides determine a feature that is constant on the failures", "[ranks]") {
  Problem problem = aft_problem(900, 3);
  for (std::size_t row = 0; row < 900; ++row) problem.features[2][row] *= 1 - problem.failed[row];
  const WarnedFit fit = problem.fit();
  CHECK(fit.converged);
  CHECK(fit.warnings.empty());
}

TEST_CASE("a rank may hold only censored rows", "[ranks]") {
  Problem problem = aft_problem(2000, 2);
  std::fill(problem.failed.begin(), problem.failed.begin() + 1024, 0);
  const WarnedFit fit = problem.fit();
  CHECK(fit.converged);
  CHECK(estimates(fit) == estimates(problem.fit(Communicator::self())));
}

TEST_CASE("AFT converges with hardly more failures than features", "[ranks]") {
  // The failures are the shortest lives, all at one end of the features' range.
  Problem problem = aft_problem(800, 45);
  problem.shared().reg_param = GENERATE(0.0, 0.01);
  Values sorted = problem.labels;
  std::ranges::sort(sorted);
  for (std::size_t row = 0; row < 800; ++row) {
    problem.features[1][row] *= problem.labels[row] * problem.labels[row];
    problem.failed[row] = problem.labels[row] < sorted[48];
    problem.labels[row] = std::min(problem.labels[row], sorted[48]);
  }
  const WarnedFit alone = problem.fit(Communicator::self());
  CHECK(alone.converged);
  // Past the first round, so that the weighted whitening takes part.
  CHECK(alone.iterations > 12 + 47 / 4);
  on_each_simd_target([&](const std::string& target) {
    CAPTURE(target);
    CHECK(estimates(problem.fit()) == estimates(alone));
  });
}

TEST_CASE("AFT converges past one extreme time", "[ranks]") {
  Problem problem = aft_problem(5000, 2);
  problem.labels[77] = GENERATE(1e-300, 1e12, 1e300);
  problem.failed[77] = GENERATE(0, 1);
  CHECK(problem.fit().converged);
}

TEST_CASE("an AFT fit that ends early says so", "[ranks]") {
  Problem problem = aft_problem(900, 2);
  const WarnedFit stopped =
      problem.fit(Communicator::world(), [](std::int64_t done, std::int64_t) { return done < 2; });
  CHECK_FALSE(stopped.converged);
  CHECK_THAT(all_notes(stopped), mentions("stopped after 2 iterations"));
  problem.shared().max_iter = 2;
  const WarnedFit limited = problem.fit();
  CHECK_FALSE(limited.converged);
  CHECK_THAT(all_notes(limited), mentions("--max-iter"));
  CHECK(estimates(limited) == estimates(stopped));
}

}  // namespace
}  // namespace wearcast::test
