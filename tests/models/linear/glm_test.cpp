// What the comparisons with R in tests/cli leave out: fits without an answer, and hard ones.

#include <algorithm>
#include <numeric>

#include "built_in.hpp"
#include "problem.hpp"
#include "support/catch.hpp"
#include "support/support.hpp"

namespace wearcast::test {
namespace {

double mean_of(const Values& values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

TEST_CASE("perfect separation is named at any tolerance, and a penalty cures it", "[ranks]") {
  Problem problem = logistic_problem(900, 2, GENERATE(2, 3));
  // For all rows, or just for a few.
  const bool complete = GENERATE(true, false);
  problem.features.push_back(generate(900, [&](std::size_t row) {
    return complete                                    ? problem.labels[row] + problem.features[0][row] / 100
           : problem.labels[row] == 0 && row % 50 == 0 ? 1.0
                                                       : 0.0;
  }));
  problem.shared().tol = GENERATE(1e-12, 1e-4);
  const WarnedFit fit = problem.fit();
  CHECK_FALSE(fit.converged);
  CHECK_FALSE(fit.inference);
  CHECK_THAT(all_notes(fit), mentions("perfect separation") && mentions(complete ? "\"x2\"" : "for \"x2\":"));
  problem.shared().reg_param = 0.001;
  CHECK(problem.fit().converged);
}

TEST_CASE("one row against the separation is enough for an estimate", "[ranks]") {
  Problem problem = logistic_problem(900, 1, 2);
  std::ranges::transform(problem.features[0], problem.labels.begin(), [](double x) { return x > 0 ? 1 : 0; });
  problem.features[0].back() = problem.labels.back() == 1 ? -0.05 : 0.05;
  const WarnedFit fit = problem.fit();
  CHECK(fit.converged);
  CHECK(fit.predictors[0].coefficients[0] > 30);
}

TEST_CASE("a fit that does not converge says why", "[ranks]") {
  Problem problem = poisson_problem(700, 1);
  SECTION("too few steps") {
    problem.shared().max_iter = 1;
    CHECK_THAT(all_notes(problem.fit()), mentions("did not converge in 1 iteration. Raise --max-iter"));
  }
  SECTION("means at the edge of the family") {
    problem.settings = glm_settings("poisson", "identity");
    for (std::size_t row = 0; row < 700; ++row) problem.labels[row] *= problem.features[0][row] > 0 ? 1 : 0;
    CHECK_THAT(all_notes(problem.fit()), mentions("drives the mean of some rows to 0"));
  }
  SECTION("no event at all") {
    problem.labels.assign(700, 0);
    CHECK_THROWS_WITH(problem.fit(), mentions("No finite estimate") && mentions("same label, 0"));
  }
}

TEST_CASE("a GLM of two groups gives their means, at any size of label") {
  const auto [family, link] = GENERATE(table<std::string, std::string>({{"gaussian", "log"},
                                                                        {"gaussian", "inverse"},
                                                                        {"poisson", "log"},
                                                                        {"poisson", "sqrt"},
                                                                        {"gamma", "inverse"},
                                                                        {"gamma", "identity"},
                                                                        {"gamma", "log"}}));
  const double unit = GENERATE(1e-12, 1.0, 1e12);
  const auto [ratio, noise] = GENERATE(table<double, double>({{1000, 0.5}, {1.001, 1e-6}, {2, 0}, {1, 0}}));
  CAPTURE(family, link, unit, ratio, noise);
  Problem problem{.features = {generate(400, [](std::size_t row) { return row < 300 ? 0.0 : 1.0; })},
                  .settings = glm_settings(family, link)};
  for (std::size_t row = 0; row < 400; ++row)
    problem.labels.push_back(unit * (row < 300 ? 1 : ratio) * (row % 2 == 0 ? 1 + noise : 1 - noise));
  const WarnedFit fit = problem.fit();
  CHECK(fit.converged);
  const Buffer<double> means = problem.model()->predict(problem.design(Communicator::self()), nullptr)[0];
  check_close({means.front(), means.back()}, {unit, unit * ratio}, 1e-6);
}

TEST_CASE("the lasso meets its optimality conditions, with twins and more features than rows") {
  const auto [rows, features] = GENERATE(table<std::size_t, std::size_t>({{500, 12}, {40, 120}}));
  Problem problem =
      GENERATE(true, false) ? gaussian_problem(rows, features) : logistic_problem(rows, features, 2);
  problem.features[5] = problem.features[0];
  for (std::size_t row = 0; row < rows; ++row)
    problem.features[6][row] = problem.features[1][row] + 1e-4 * problem.features[6][row];
  const double lambda = GENERATE(0.1, 0.003);
  CAPTURE(rows, problem.classes, lambda);
  problem.shared() = {.reg_param = lambda, .elastic_net_param = 1, .standardization = false};
  const WarnedFit fit = problem.fit();
  CHECK(fit.converged);
  const Design design = problem.design(Communicator::self());
  const Buffer<double> fitted = problem.model()->predict(design, nullptr)[0];
  const Values& coefficients = fit.predictors[0].coefficients;
  CHECK(std::ranges::count(coefficients, 0) > 0);
  for (std::size_t j = 0; j < features; ++j) {
    const double pull = mean_of(generate(rows, [&](std::size_t row) {
      return (problem.labels[row] - fitted[row]) * problem.features[j][row];
    }));
    CHECK_THAT(pull, coefficients[j] == 0 ? WithinAbs(0, lambda * (1 + 1e-7))
                                          : WithinAbs(std::copysign(lambda, coefficients[j]), 1e-9));
  }
}

TEST_CASE("Huber's fit does not depend on how far out the outliers are") {
  Problem problem = gaussian_problem(1000, 2);
  std::get<GaussianSettings>(problem.settings).loss = GaussianSettings::Loss::huber;
  const auto with_outliers = [&](double size) {
    for (std::size_t row = 0; row < 1000; row += 97) problem.labels[row] = size;
    const WarnedFit fit = problem.fit();
    CHECK(fit.converged);
    return estimates(fit);
  };
  const Values near = with_outliers(100);
  check_close(with_outliers(GENERATE(1e5, 1e9)), near, 1e-6);
}

TEST_CASE("Huber's fit of a line with a few wrong rows is that line") {
  Problem problem = gaussian_problem(300, 1);
  std::get<GaussianSettings>(problem.settings).loss = GaussianSettings::Loss::huber;
  const std::size_t wrong = GENERATE(0, 5);
  for (std::size_t row = 0; row < 300; ++row)
    problem.labels[row] = 2 + 3 * problem.features[0][row] + (row < wrong ? 50 : 0);
  const WarnedFit fit = problem.fit();
  CHECK(fit.converged);
  check_close({fit.predictors[0].intercept, fit.predictors[0].coefficients[0]}, {2, 3}, 1e-7);
}

TEST_CASE("a class that the training rows lack gets no probability, and the others are fitted", "[ranks]") {
  Problem problem = logistic_problem(800, 2, 2);
  const Design design = problem.design(Communicator::self());
  const double expected = problem.model()->predict(design, nullptr)[0][0];
  for (double& label : problem.labels) label *= 2;
  problem.classes = 3;
  const Predictions found = problem.model()->predict(design, nullptr);
  CHECK(found[1][0] == 0);
  CHECK_THAT(found[2][0], WithinRel(expected, 1e-9));
}

TEST_CASE("every GLM family settles on a link of its own, and refuses one of the other kind") {
  for (const linear::GlmFamily& family : linear::glm_families()) {
    CAPTURE(family.name);
    GlmSettings settings = glm_settings(family.name);
    settings.settle(false);
    CHECK(settings.shape().binomial.has_value() == family.is_binomial);
    CHECK_THROWS_WITH(glm_settings(family.name, family.is_binomial ? "log" : "logit").settle(false),
                      mentions(family.is_binomial ? "takes logit, probit or cloglog."
                                                  : "takes identity, log, inverse or sqrt."));
  }
  CHECK_THROWS_WITH(glm_settings("gama"), mentions("must be one of"));
}

TEST_CASE("a GLM has traits before its parameters are checked") {
  const std::unique_ptr<Learner> learner = glm_family().make();
  CHECK_FALSE(learner->traits().takes_classes_as_numbers);
  learner->bind(ParameterBinder::reading(Parameters().set("family", "binomial").set("link", "log")));
  CHECK(learner->traits().takes_classes_as_numbers);
  CHECK(learner->traits().label_range.most == 1);
}

}  // namespace
}  // namespace wearcast::test
