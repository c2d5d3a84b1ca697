#include "problem.hpp"

#include <algorithm>

#include "support/catch.hpp"
#include "support/support.hpp"
#include "wearcast/core/portable_math.hpp"
#include "wearcast/core/random.hpp"

namespace wearcast::test {
namespace {

const Random draws(7, Purpose::sensor_noise);

/// The labels hold the linear predictor.
Problem noiseless_problem(std::size_t rows, std::size_t features) {
  Problem problem{.labels = Values(rows, 3)};
  for (std::size_t j = 0; j < features; ++j) {
    problem.features.push_back(normals(rows, j));
    for (std::size_t row = 0; row < rows; ++row) {
      problem.labels[row] += problem.features[j][row] / static_cast<double>(j + 1);
    }
  }
  return problem;
}

}  // namespace

Design Problem::design(const Communicator& comm) const {
  Design result{.share = Share::of(static_cast<std::int64_t>(labels.size()), comm)};
  for (const Values& values : features) {
    result.features.push_back({.name = "x" + std::to_string(result.features.size()),
                               .source = std::span(values).subspan(
                                   static_cast<std::size_t>(result.share.first_row), result.share.rows)});
  }
  return result;
}

LinearFit Problem::fit(const Communicator& comm, const Observer& observer) const {
  const RowMask rows = share_of(mask.empty() ? RowMask(labels.size(), 1) : mask, comm);
  const Design my_design = design(comm);
  const Values my_labels = share_of(labels, comm);
  const Values my_weights = share_of(weights, comm);
  const RowMask my_failed = share_of(failed, comm);
  const Examples examples{my_design, {my_labels}, rows, weights.empty() ? OptionalColumn() : my_weights,
                          classes,   &my_failed};
  // Rows take turns in short runs, so that every cluster is on several ranks.
  Buffer<double> cluster_of_row(labels.size());
  for (std::size_t row = 0; row < labels.size(); ++row)
    cluster_of_row[row] = static_cast<double>(row / 70 % 5);
  const Column clusters{.values = share_of(cluster_of_row, comm), .levels = {"a", "b", "c", "d", "e"}};
  const LinearOptions options{true, &clusters, observer};
  if (!failed.empty()) {
    const Parameters own =
        parameters.has("distribution") ? parameters : Parameters(parameters).set("distribution", "weibull");
    return fit_aft(comm, examples, own, options);
  }
  return (classes > 0              ? fit_logistic
          : parameters.has("link") ? fit_glm
                                   : fit_gaussian)(comm, examples, parameters, options);
}

Values normals(std::size_t rows, std::uint64_t stream) {
  return generate(rows, [&](std::size_t row) { return draws.normal(stream, row); });
}

Problem gaussian_problem(std::size_t rows, std::size_t features) {
  Problem problem = noiseless_problem(rows, features);
  for (std::size_t row = 0; row < rows; ++row) problem.labels[row] += 0.5 * draws.normal(10000, row);
  return problem;
}

Problem aft_problem(std::size_t rows, std::size_t features) {
  Problem problem = noiseless_problem(rows, features);
  for (std::size_t row = 0; row < rows; ++row) {
    const double life = problem.labels[row] + 0.5 * portable_log(-portable_log(draws.uniform(10000, row)));
    const double retirement = 3.4 + draws.normal(10001, row);
    problem.labels[row] = portable_exp(std::min(life, retirement));
    problem.failed.push_back(life <= retirement);
  }
  problem.parameters = Parameters(aft_parameters());
  return problem;
}

Problem poisson_problem(std::size_t rows, std::size_t features) {
  Problem problem = noiseless_problem(rows, features);
  for (std::size_t row = 0; row < rows; ++row) {
    // The events of a Poisson process within one unit of time.
    double time = portable_exp(problem.labels[row]);
    std::uint64_t events = 0;
    while ((time += portable_log(draws.uniform(20000 + events, row))) > 0) ++events;
    problem.labels[row] = static_cast<double>(events);
  }
  problem.parameters = Parameters(glm_parameters()).set("family", "poisson");
  return problem;
}

Problem logistic_problem(std::size_t rows, std::size_t features, std::size_t classes) {
  Problem problem = noiseless_problem(rows, features);
  for (std::size_t row = 0; row < rows; ++row) {
    const double score = problem.labels[row] - 2 + 1.5 * draws.normal(10000, row);
    problem.labels[row] = std::clamp(std::floor(score), 0.0, static_cast<double>(classes - 1));
  }
  problem.parameters = Parameters(logistic_parameters());
  problem.classes = classes;
  return problem;
}

Values estimates(const LinearFit& fit) {
  Values values;
  for (const LinearPredictor& predictor : fit.predictors) {
    values.push_back(predictor.intercept);
    values.insert(values.end(), predictor.coefficients.begin(), predictor.coefficients.end());
  }
  if (fit.scale) values.push_back(*fit.scale);
  return values;
}

std::string all_notes(const LinearFit& fit) {
  std::string text;
  for (const std::string& note : fit.notes) text += note + "\n";
  return text;
}

void check_close(const Values& found, const Values& expected, double relative) {
  REQUIRE(found.size() == expected.size());
  for (std::size_t i = 0; i < found.size(); ++i) {
    CAPTURE(i, found[i] / expected[i] - 1);
    CHECK_THAT(found[i], WithinRel(expected[i], relative));
  }
}

}  // namespace wearcast::test
