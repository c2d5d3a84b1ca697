#include "problem.hpp"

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
  if (failed.empty()) {
    return fit_gaussian(comm, design(comm), share_of(labels, comm), rows, parameters, observer);
  }
  return fit_aft(comm, design(comm), {share_of(labels, comm), share_of(failed, comm)}, rows, parameters,
                 observer);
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
  return problem;
}

Values estimates(const LinearFit& fit) {
  Values values{fit.intercept};
  for (const double coefficient : fit.coefficients) values.push_back(coefficient);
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
