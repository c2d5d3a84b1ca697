#include "problem.hpp"
#include "support/catch.hpp"
#include "support/support.hpp"
#include "wearcast/table/statistics.hpp"

namespace wearcast::test {
namespace {

Values residuals(const Problem& problem, const LinearFit& fit) {
  const Buffer<double> fitted = fit.predictors[0].values(problem.design(Communicator::self()));
  Values values(fitted.begin(), fitted.end());
  for (std::size_t row = 0; row < values.size(); ++row) values[row] = problem.labels[row] - values[row];
  return values;
}

double variance(const Values& values) {
  const Moments found = moments(Communicator::self(), values, RowMask(values.size(), 1));
  return found.squares / static_cast<double>(found.count);
}

TEST_CASE("a constant label is the intercept", "[ranks]") {
  Problem problem = gaussian_problem(700, 2);
  const double label = GENERATE(0.0, 0.1, -3e100);
  problem.labels.assign(700, label);
  problem.shared().reg_param = GENERATE(0.0, 0.5);
  const WarnedFit fit = problem.fit();
  CHECK(fit.converged);
  CHECK(estimates(fit) == Values{label, 0, 0});
}

TEST_CASE("an exact fit is recovered, with coefficients of any size", "[ranks]") {
  Problem problem = gaussian_problem(700, 2);
  const double unit = GENERATE(1e-200, 1.0, 1e100);
  for (std::size_t row = 0; row < 700; ++row) {
    problem.labels[row] = unit * (2 + 3 * problem.features[0][row] + 1e-7 * problem.features[1][row]);
  }
  const WarnedFit fit = problem.fit();
  CHECK(fit.converged);
  check_close(estimates(fit), {2 * unit, 3 * unit, 1e-7 * unit}, 1e-8);
}

TEST_CASE("rows of a tiny weight decide a coefficient that no others bear on", "[ranks]") {
  Problem problem = gaussian_problem(700, 1);
  const double tiny = GENERATE(1e-12, 1e-18, 1e-20);
  CAPTURE(tiny);
  problem.features[0].assign(700, 0);
  problem.labels.assign(700, 2);
  problem.weights.assign(700, 1);
  for (std::size_t row = 0; row < 700; ++row) {
    // The feature's mean is 0, so that centring leaves it 0 in the heavy rows.
    const double sign = row % 2 == 0 ? 1 : -1;
    problem.features[0][row] = row < 20 ? sign : 0;
    problem.labels[row] += row < 20 ? 3 * sign : sign;
    problem.weights[row] = row < 20 ? tiny : 1;
  }
  check_close(estimates(problem.fit()), {2, 3}, 1e-6);
}

TEST_CASE("a feature is kept where the heavy rows lie far from its plain mean", "[ranks]") {
  Problem problem = gaussian_problem(700, 1);
  for (std::size_t row = 0; row < 700; ++row) {
    const double x = problem.features[0][row] = std::pow(10, static_cast<double>(row) / 63);
    problem.labels[row] = 5 + 2 * x;
    problem.weights.push_back(1 / (x * x));
  }
  const WarnedFit fit = problem.fit();
  CHECK(fit.converged);
  check_close(estimates(fit), {5, 2}, 1e-4);
}

TEST_CASE("least squares takes fewer rows than ranks", "[ranks]") {
  const WarnedFit three = Problem{.features = {{0, 1, 2}}, .labels = {1, 2, 6}}.fit();
  check_close(estimates(three), {0.5, 2.5}, 1e-14);
  const WarnedFit one = Problem{.features = {{4}}, .labels = {7}}.fit();
  CHECK(estimates(one) == Values{7, 0});
}

TEST_CASE("with more features than rows, the first ones fit exactly", "[ranks]") {
  const Problem problem = gaussian_problem(20, 50);
  const WarnedFit fit = problem.fit();
  CHECK(fit.converged);
  CHECK(fit.left_out == generate(31, [](std::size_t i) { return 19 + i; }));
  for (const double residual : residuals(problem, fit)) CHECK_THAT(residual, WithinAbs(0, 1e-11));
}

TEST_CASE("ridge solves its normal equations with more features than rows", "[ranks]") {
  Problem problem = gaussian_problem(20, 50);
  problem.shared().reg_param = 0.2;
  const WarnedFit fit = problem.fit();
  CHECK(fit.converged);
  CHECK(fit.left_out.empty());
  const Values errors = residuals(problem, fit);
  for (std::size_t j = 0; j < 50; ++j) {
    const Values& x = problem.features[j];
    const double pull = lane_sum(20, [&](std::size_t row) { return x[row] * errors[row]; }) / 20;
    CHECK_THAT(pull, WithinRel(0.2 / std::sqrt(variance(problem.labels)) * variance(x) *
                                   fit.predictors[0].coefficients[j],
                               1e-9));
  }
}

TEST_CASE("an elastic net of many features meets the conditions of its minimum", "[ranks]") {
  constexpr std::size_t kRows = 600;
  Problem problem = gaussian_problem(kRows, 420);
  // The last feature has no slope at first. It matters once the fit has taken in the first, whose noise it
  // is.
  for (std::size_t row = 0; row < kRows; ++row) problem.features[0][row] += problem.features[419][row];
  const double strength = problem.shared().reg_param = GENERATE(0.1, 0.01);
  const double share = problem.shared().elastic_net_param = GENERATE(1.0, 0.7);
  if (share < 1) problem.weights.assign(kRows, 3);
  const WarnedFit fit = problem.fit();
  CHECK(fit.converged);
  CHECK(estimates(fit) == estimates(problem.fit(Communicator::self())));
  CHECK(fit.predictors[0].coefficients[419] < 0);
  const Values errors = residuals(problem, fit);
  double worst = 0;
  for (std::size_t j = 0; j < problem.features.size(); ++j) {
    const Values& x = problem.features[j];
    const double spread = std::sqrt(variance(x));
    const double size = fit.predictors[0].coefficients[j] * spread;
    const double pull =
        lane_sum(kRows, [&](std::size_t row) { return x[row] * errors[row]; }) / kRows / spread -
        strength * (1 - share) * size / std::sqrt(variance(problem.labels));
    worst = std::max(worst, size == 0 ? std::abs(pull) - strength * share
                                      : std::abs(pull - std::copysign(strength * share, size)));
  }
  CHECK(worst < 1e-11);
}

TEST_CASE("labels whose sums overflow are refused", "[ranks]") {
  Problem problem = gaussian_problem(700, 1);
  for (double& label : problem.labels) label *= 1e307;
  CHECK_THROWS_WITH(problem.fit(), mentions("The label") && mentions("overflow"));
}

}  // namespace
}  // namespace wearcast::test
