// What holds for all linear learners alike.

#include <algorithm>
#include <limits>
#include <utility>

#include "problem.hpp"
#include "support/catch.hpp"
#include "support/support.hpp"

namespace wearcast::test {
namespace {

Problem either_problem(std::size_t rows, std::size_t features) {
  return GENERATE(aft_problem, gaussian_problem, poisson_problem)(rows, features);
}

/// One of each likelihood and optimiser.
std::vector<Problem> all_kinds(std::size_t rows, std::size_t features) {
  std::vector<Problem> problems;
  for (Problem problem : {gaussian_problem(rows, features), poisson_problem(rows, features),
                          logistic_problem(rows, features, 2), logistic_problem(rows, features, 3)}) {
    problems.push_back(problem);
    problem.shared() = {.reg_param = 0.05, .elastic_net_param = 0.9};
    problems.push_back(problem);
  }
  const auto add = [&](Problem problem, const auto& settings) {
    problem.settings = settings;
    problems.push_back(std::move(problem));
  };
  add(gaussian_problem(rows, features), GaussianSettings{{}, GaussianSettings::Loss::huber});
  GlmSettings tweedie = glm_settings("tweedie", "log");
  tweedie.variance_power = 1.3;
  add(poisson_problem(rows, features), tweedie);
  for (const auto distribution : {Distribution::extreme, Distribution::normal, Distribution::logistic})
    add(aft_problem(rows, features), AftSettings{{}, distribution});
  for (const char* link : {"probit", "cloglog"}) {
    add(logistic_problem(rows, features, 2), glm_settings("binomial", link));
    problems.back().classes = 0;
  }
  return problems;
}

/// All that a fit reports, with missing values as -1 so that they compare.
Values everything(const LinearFit& fit) {
  Values values = estimates(fit);
  for (const auto& entry : fit.statistics) values.push_back(entry.second);
  const auto inference = fit.inference.value_or(linear::Inference());
  for (const Values& errors : {inference.errors, inference.clustered_errors})
    values.insert(values.end(), errors.begin(), errors.end());
  std::ranges::replace_if(values, is_missing, -1);
  return values;
}

TEST_CASE("fits have the same bits on any ranks and SIMD target", "[ranks]") {
  const bool awkward = GENERATE(false, true);
  for (Problem& problem : all_kinds(3001, 4)) {
    CAPTURE(awkward, problem.settings.index(), problem.classes);
    if (awkward) {
      // A duplicate brings in the second Gram pass, and times of 0 the left-censored terms.
      problem.features.push_back(problem.features[1]);
      for (std::size_t row = 0; row < 3001; row += 500) problem.labels[row] = 0;
      problem.weights =
          generate(3001, [](std::size_t row) { return 0.3 + static_cast<double>(row % 11) / 7; });
    }
    problem.mask =
        generate(3001, [](std::size_t row) -> std::uint8_t { return row % 7 != 3 && row / 600 != 2; });

    const WarnedFit alone = problem.fit(Communicator::self());
    CHECK(alone.converged);
    on_each_simd_target([&](const std::string& target) {
      CAPTURE(target);
      const WarnedFit shared = problem.fit();
      CHECK(everything(shared) == everything(alone));
      CHECK(shared.iterations == alone.iterations);
      CHECK(shared.warnings == alone.warnings);
    });
  }
}

TEST_CASE("indicators that are counted give the fit of the same columns as numbers", "[ranks]") {
  constexpr std::size_t kRows = 1500;
  // The first category has one common level, and gaps. The second multiplies a number.
  const Values first = generate(kRows, [](std::size_t row) {
    return row % 97 == 0 ? kMissing : row % 3 == 0 ? 1 : static_cast<double>(row * row / 7 % 19);
  });
  const Values second = generate(kRows, [](std::size_t row) { return static_cast<double>(row / 11 % 17); });
  const Values times = normals(kRows, 77);
  std::vector<Problem> problems = all_kinds(kRows, 2);
  for (const std::size_t kind : {0, 1, 2, 7, 8, 10}) {
    CAPTURE(kind);
    Problem& counted = problems[kind];
    counted.mask = generate(kRows, [](std::size_t row) -> std::uint8_t { return row % 13 != 3; });
    if (kind % 4 == 0)
      counted.weights = generate(kRows, [](std::size_t row) { return 1 + static_cast<double>(row % 5); });
    for (int level = 1; level < 20; ++level)
      counted.indicators.push_back(
          {.source = first, .indicates = level, .fill = level < 19 ? 0.002 * level : 0});
    for (int level = 0; level < 17; ++level)
      counted.indicators.push_back({.source = second, .indicates = level, .times = times, .fill = 0});
    // This makes the last indicator depend on earlier columns.
    if (kind % 2 == 0) counted.features.push_back(times);

    Problem plain = counted;
    for (const Feature& feature : std::exchange(plain.indicators, {}))
      plain.features.push_back(generate(kRows, [&](std::size_t row) { return feature.at(row); }));
    const WarnedFit expected = plain.fit(Communicator::self());
    const WarnedFit fit = counted.fit();
    CHECK(fit.converged);
    CHECK(fit.warnings == expected.warnings);
    CHECK(everything(fit) == everything(counted.fit(Communicator::self())));
    const Values found = estimates(fit);
    CHECK(numeric::largest_magnitude(numeric::difference(found, estimates(expected))) < 1e-9);
    if (fit.inference) {
      const auto errors = [](const LinearFit& own) {
        Values all = own.inference.value_or(linear::Inference()).errors;
        std::ranges::copy(own.inference.value_or(linear::Inference()).clustered_errors,
                          std::back_inserter(all));
        std::ranges::replace_if(all, is_missing, -1);
        return all;
      };
      check_close(errors(fit), errors(expected), 1e-9);
    }
    const linear::LinearPredictor& predictor = fit.predictors[0];
    CHECK((predictor.values(counted.design(Communicator::self())) ==
           predictor.values(plain.design(Communicator::self()))));
  }
}

TEST_CASE("a linear model counts a whole weight as that many rows") {
  for (Problem& weighted : all_kinds(300, 3)) {
    Problem repeated = weighted;
    weighted.weights.assign(300, 1);
    for (std::size_t row = 0; row < 300; row += 3) {
      weighted.weights[row] = 2;
      repeated.labels.push_back(weighted.labels[row]);
      if (!weighted.failed.empty()) repeated.failed.push_back(weighted.failed[row]);
      for (Values& feature : repeated.features) feature.push_back(feature[row]);
    }
    check_close(estimates(weighted.fit()), estimates(repeated.fit()), 1e-8);
  }
}

TEST_CASE("a feature's unit and origin change only its coefficient and the intercept") {
  for (Problem& problem : all_kinds(400, 2)) {
    const WarnedFit plain = problem.fit();
    for (double& value : problem.features[0]) value = (value + 1e4) * 1e9;
    for (double& value : problem.features[1]) value *= 1e-9;
    const WarnedFit moved = problem.fit();
    CHECK(moved.converged);
    const Values& found = moved.predictors.back().coefficients;
    check_close({found[0] * 1e9, found[1] * 1e-9}, plain.predictors.back().coefficients, 1e-8);
  }
}

TEST_CASE("constant, dead, duplicated and dependent columns are named and left out", "[ranks]") {
  constexpr std::size_t kRows = 1500;
  Problem problem = either_problem(kRows, 3);
  problem.mask = generate(kRows, [](std::size_t row) -> std::uint8_t { return row >= 100; });
  Values expected = estimates(problem.fit());
  expected.insert(expected.begin() + 3, 6, 0.0);

  const std::vector<Values> x = problem.features;
  problem.features = {x[0],
                      x[1],
                      generate(kRows, [](std::size_t row) { return row < 100 ? 5.0 : 0.1; }),
                      Values(kRows, 0),
                      generate(kRows, [](std::size_t row) { return row % 2 == 0 ? 0.1 + 0.2 : 0.3; }),
                      x[0],
                      generate(kRows, [&](std::size_t row) { return 3 * x[0][row] - 0.1 * x[1][row] + 7; }),
                      generate(kRows, [&](std::size_t row) { return 1e11 + x[1][row]; }),
                      x[2]};
  const WarnedFit fit = problem.fit();
  CHECK(fit.converged);
  CHECK(fit.left_out == std::vector<std::size_t>{2, 3, 4, 5, 6, 7});
  CHECK_THAT(all_notes(fit), mentions(R"(constant on the training rows: "x2", "x3", "x4".)"));
  CHECK_THAT(all_notes(fit), mentions(R"(earlier ones on the training rows: "x5", "x6", "x7".)"));
  CHECK(fit.warnings[0].kind != fit.warnings[1].kind);
  check_close(estimates(fit), expected, 1e-10);
}

TEST_CASE("a dependence among nearly dependent columns is found", "[ranks]") {
  Problem problem = either_problem(900, 3);
  const double expected = problem.fit().predictors[0].coefficients[2];
  const std::vector<Values> x = problem.features;
  const Values close = generate(900, [&](std::size_t row) { return x[0][row] + 1e-6 * x[1][row]; });
  problem.features = {x[0], close, x[1], x[2]};
  const WarnedFit fit = problem.fit();
  CHECK(fit.converged);
  CHECK(fit.left_out == std::vector<std::size_t>{2});
  CHECK_THAT(fit.predictors[0].coefficients[3], WithinRel(expected, 1e-8));
}

TEST_CASE("masked rows have no effect, whatever they hold", "[ranks]") {
  Problem problem = either_problem(1000, 2);
  problem.mask = generate(1000, [](std::size_t row) -> std::uint8_t { return row % 3 != 0; });
  const WarnedFit clean = problem.fit();
  for (std::size_t row = 0; row < 1000; row += 3) {
    problem.labels[row] = row % 2 == 0 ? kMissing : -1;
    problem.features[0][row] = std::numeric_limits<double>::max();
    problem.features[1][row] = row % 2 == 0 ? kMissing : -std::numeric_limits<double>::infinity();
  }
  CHECK(estimates(problem.fit()) == estimates(clean));
}

TEST_CASE("a model needs no features", "[ranks]") {
  Problem problem = either_problem(600, 0);
  const WarnedFit fit = problem.fit();
  CHECK(fit.converged);
  CHECK_THAT(fit.predictors[0].intercept, WithinAbs(3, 0.1));
}

TEST_CASE("the observer is called on every rank at each step", "[ranks]") {
  std::int64_t calls = 0;
  const WarnedFit fit = GENERATE(aft_problem, poisson_problem)(600, 2).fit(
      Communicator::world(), [&](std::int64_t done, std::int64_t) { return done == ++calls; });
  CHECK(fit.converged);
  CHECK(calls > 0);
  CHECK(calls == fit.iterations);
}

TEST_CASE("unusable input is refused with its cause", "[ranks]") {
  Problem problem = either_problem(600, 2);
  SECTION("overflow") {
    problem.features[1][598] = problem.features[1][599] = 1.7e308;
    CHECK_THROWS_WITH(problem.fit(), mentions("\"x1\"") && mentions("overflow"));
  }
  SECTION("a missing feature") {
    problem.features[1][599] = kMissing;
    CHECK_THROWS_WITH(problem.fit(), mentions("\"x1\" is missing in 1 row"));
  }
  SECTION("too many features") {
    problem.features.resize(kMostLinearFeatures + 1, problem.features[0]);
    CHECK_THROWS_WITH(problem.fit(), mentions("2,001 features") && mentions("identifier"));
  }
  SECTION("no rows") {
    problem.mask.assign(600, 0);
    CHECK_THROWS_WITH(problem.fit(), mentions("no rows") || mentions("no training row"));
  }
}

TEST_CASE("a row's prediction has the same bits wherever it stands") {
  const Problem problem = aft_problem(777, 4);
  const Communicator self = Communicator::self();
  const std::unique_ptr<Model> model = problem.model(self);
  const auto predict = [&](const Design& design) { return model->predict(design, nullptr)[0]; };
  const Buffer<double> together = predict(problem.design(self));
  on_each_simd_target([&](const std::string& target) {
    CAPTURE(target);
    Buffer<double> one_by_one(777);
    for (std::size_t row = 0; row < 777; ++row) {
      Design design = problem.design(self);
      for (Feature& feature : design.features) feature.source = feature.source.subspan(row, 1);
      design.share.rows = 1;
      one_by_one[row] = predict(design)[0];
    }
    CHECK((one_by_one == together));
  });
}

}  // namespace
}  // namespace wearcast::test
