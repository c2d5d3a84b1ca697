#include <cmath>

#include "support/catch.hpp"
#include "wearcast/numeric/minimize.hpp"

namespace wearcast::test {
namespace {

using numeric::Minimum;
using numeric::Status;
using Point = std::span<const double>;
using Gradient = std::span<double>;

constexpr numeric::StoppingRule kRule{.max_iterations = 500, .tolerance = 1e-11};

Minimum minimize(const numeric::Objective& objective, std::vector<double> start,
                 const numeric::StoppingRule& rule, const Observer& observer = keep_going) {
  return numeric::minimize(objective, numeric::evaluate(objective, std::move(start)), rule, observer);
}

double rosenbrock(Point x, Gradient gradient) {
  const double valley = x[1] - x[0] * x[0];
  gradient[0] = -400 * x[0] * valley - 2 * (1 - x[0]);
  gradient[1] = 200 * valley;
  return 100 * valley * valley + (1 - x[0]) * (1 - x[0]);
}

TEST_CASE("L-BFGS follows Rosenbrock's valley") {
  const Minimum minimum = minimize(rosenbrock, {-1.2, 1}, kRule);
  CHECK(minimum.status == Status::converged);
  CHECK(minimum.iterations < 60);
  CHECK_THAT(minimum.at.point[0], WithinAbs(1, 1e-10));
  CHECK_THAT(minimum.at.point[1], WithinAbs(1, 1e-10));
}

TEST_CASE("L-BFGS reaches the gradient tolerance after values stop differing") {
  const double offset = GENERATE(0.0, 1.0, 1e12);
  const auto quadratic = [&](Point x, Gradient gradient) {
    double value = offset;
    for (std::size_t i = 0; i < x.size(); ++i) {
      const double distance = x[i] - static_cast<double>(i);
      gradient[i] = static_cast<double>(1 + i * i) * distance;
      value += gradient[i] * distance / 2;
    }
    return value;
  };
  const Minimum minimum = minimize(quadratic, std::vector<double>(20), kRule);
  CHECK(minimum.status == Status::converged);
  for (std::size_t i = 0; i < 20; ++i) {
    CHECK_THAT(minimum.at.point[i], WithinAbs(static_cast<double>(i), 1e-11));
  }
}

TEST_CASE("a gradient within its stated noise converges once it stops falling") {
  const auto rough = [](Point x, Gradient gradient) {
    gradient[0] = x[0] + std::copysign(1e-9, x[0]);
    return x[0] * x[0] / 2;
  };
  CHECK(minimize(rough, {1}, kRule).status != Status::converged);
  constexpr numeric::StoppingRule kNoisy{.max_iterations = 500, .tolerance = 1e-11, .noise = 1e-6};
  CHECK(minimize(rough, {1}, kNoisy).status == Status::converged);
  CHECK(numeric::largest_magnitude(minimize(rosenbrock, {-1.2, 1}, kNoisy).at.gradient) <= 1e-11);
}

TEST_CASE("the line search backs off from a barrier") {
  int outside = 0;
  const auto barrier = [&](Point x, Gradient gradient) {
    outside += x[0] <= 0 ? 1 : 0;
    gradient[0] = 1000 - 1 / x[0];
    return 1000 * x[0] - std::log(x[0]);
  };
  const Minimum minimum = minimize(barrier, {5}, kRule);
  CHECK(outside > 0);
  CHECK(minimum.status == Status::converged);
  CHECK_THAT(minimum.at.point[0], WithinRel(1e-3, 1e-12));
  CHECK(minimize(barrier, {-1}, kRule).status == Status::not_finite);
}

TEST_CASE("a step meets the strong Wolfe conditions, however long the direction") {
  const double length = GENERATE(1e-9, 1e-3, 1.0, 1e6);
  const numeric::Evaluation start = numeric::evaluate(rosenbrock, {-1.2, 1});
  const std::vector<double> direction{-length * start.gradient[0], -length * start.gradient[1]};
  const auto result = numeric::search_line(rosenbrock, start, direction);
  REQUIRE(result);
  const numeric::Evaluation found = result.value_or(start);
  const double step = (found.point[0] - start.point[0]) / direction[0];
  const double slope = numeric::dot(start.gradient, direction);
  CHECK(found.value <= start.value + 1e-4 * step * slope);
  CHECK(std::abs(numeric::dot(found.gradient, direction)) <= -0.9 * slope);
}

TEST_CASE("L-BFGS says why it ended") {
  std::vector<std::int64_t> seen;
  const Minimum stopped = minimize(rosenbrock, {-1.2, 1}, kRule, [&](std::int64_t done, std::int64_t limit) {
    CHECK(limit == kRule.max_iterations);
    seen.push_back(done);
    return done < 3;
  });
  CHECK(stopped.status == Status::stopped);
  CHECK(seen == std::vector<std::int64_t>{1, 2, 3});

  const Minimum limited = minimize(rosenbrock, {-1.2, 1}, {.max_iterations = 3});
  CHECK(limited.status == Status::iteration_limit);
  CHECK(limited.at.point == stopped.at.point);

  const auto wrong_gradient = [](Point x, Gradient gradient) {
    gradient[0] = -1;
    return x[0];
  };
  CHECK(minimize(wrong_gradient, {0}, kRule).status == Status::stalled);
}

}  // namespace
}  // namespace wearcast::test
