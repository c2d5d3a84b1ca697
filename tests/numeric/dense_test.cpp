#include "wearcast/numeric/dense.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "support/catch.hpp"
#include "support/support.hpp"
#include "wearcast/core/random.hpp"
#include "wearcast/numeric/eigensystem.hpp"

namespace wearcast::test {
namespace {

using numeric::Square;

Square square_of(std::size_t size, auto element) {
  Square matrix(size);
  for (std::size_t i = 0; i < size * size; ++i) matrix.values[i] = element(i / size, i % size);
  return matrix;
}

double distance(const Square& a, const Square& b) {
  return numeric::largest_magnitude(numeric::difference({a.values.begin(), a.values.end()}, b.values));
}

Square cholesky_of(const Square& matrix) {
  return numeric::shifted_cholesky(matrix.size, [&](std::size_t i, std::span<double> row) {
    std::ranges::copy(matrix.row(i).subspan(i), row.begin());
  });
}

/// The covariances of a random walk. Their factor is a triangle of ones, whose inverse takes differences.
Square random_walk(std::size_t size) {
  return square_of(size,
                   [](std::size_t i, std::size_t j) { return static_cast<double>(std::min(i, j) + 1); });
}

TEST_CASE("a dot product has the bits of lane_sum on every SIMD target") {
  const Random random(1, Purpose::sensor_noise);
  const std::vector<double> a =
      generate(GENERATE(0, 5, 16, 77), [&](std::size_t i) { return random.normal(0, i); });
  on_each_simd_target([&](const std::string& /*target*/) {
    CHECK(numeric::dot(a, a) == lane_sum(a.size(), [&](std::size_t i) { return a[i] * a[i]; }));
  });
}

TEST_CASE("a random walk's factor, inverse and condition have their closed forms") {
  const std::size_t size = GENERATE(1, 2, 13, 205);
  const Square upper = cholesky_of(random_walk(size));
  CHECK(distance(upper, square_of(size, [](std::size_t i, std::size_t j) { return i <= j ? 1 : 0; })) <
        1e-10);
  CHECK(distance(cross_product(upper), random_walk(size)) < 1e-10);
  CHECK(distance(transposed(solve_transposed(upper, numeric::identity(size))),
                 square_of(size, [](std::size_t i, std::size_t j) {
                   return i == j ? 1 : i + 1 == j ? -1 : 0;
                 })) < 1e-10);
  const std::vector<double> threes(size, 3);
  const double norm = 6 * std::cos(std::numbers::pi / static_cast<double>(2 * size + 1));
  CHECK_THAT(condition(upper, threes), WithinRel(norm, 0.2));
  const std::vector<double> solution =
      solve(upper, solve_transposed(upper, multiply(random_walk(size), threes)));
  CHECK(numeric::largest_magnitude(numeric::difference(solution, threes)) < 1e-8);
}

TEST_CASE("removing a variable from a factor gives the factor without it") {
  Square matrix = random_walk(20);
  Square upper = cholesky_of(matrix);
  remove_variable(upper, 7);
  for (std::size_t j = 0; j < 20; ++j) matrix(7, j) = matrix(j, 7) = j == 7 ? 1 : 0;
  CHECK(distance(upper, cholesky_of(matrix)) < 1e-11);
}

TEST_CASE("a singular matrix has a factor, and one weak direction among many is found") {
  const Square ones = square_of(30, [](std::size_t /*i*/, std::size_t /*j*/) { return 1; });
  CHECK(distance(cross_product(cholesky_of(ones)), ones) < 1e-12);
  Square matrix = numeric::identity(200);
  matrix(GENERATE(0, 33, 198), 199) = 1 - 1e-4;
  CHECK_THAT(condition(cholesky_of(matrix), std::vector<double>(200, 1)), WithinRel(100, 0.01));
}

TEST_CASE("eigenvalues have their closed forms, and eigenvectors are orthonormal") {
  const std::size_t size = GENERATE(1, 2, 3, 70);
  const auto count = static_cast<double>(size);
  const auto check = [&](const Square& matrix, auto value) {
    const numeric::Eigensystem found(
        square_of(size, [&](std::size_t i, std::size_t j) { return i <= j ? matrix(i, j) : 99; }));
    const std::vector<std::vector<double>> vectors = found.vectors(size);
    const double rounding = 1e-14 * value(0);
    for (std::size_t i = 0; i < size; ++i) {
      CHECK_THAT(found.values()[i], WithinAbs(value(static_cast<double>(i)), rounding));
      std::vector<double> residual = multiply(matrix, vectors[i]);
      numeric::add_scaled(residual, -found.values()[i], vectors[i]);
      CHECK(numeric::largest_magnitude(residual) <= rounding);
    }
    CHECK(distance(square_of(size, [&](std::size_t i,
                                       std::size_t j) { return numeric::dot(vectors[i], vectors[j]); }),
                   numeric::identity(size)) < 1e-14);
  };
  check(random_walk(size), [&](double i) {
    return 0.25 / std::pow(std::sin(std::numbers::pi * (2 * i + 1) / (4 * count + 2)), 2);
  });
  check(square_of(size, [](std::size_t /*i*/, std::size_t /*j*/) { return 1; }),
        [&](double i) { return i == 0 ? count : 0; });
  check(square_of(size, [](std::size_t i, std::size_t j) { return i == j ? static_cast<double>(i + 1) : 0; }),
        [&](double i) { return count - i; });
}

}  // namespace
}  // namespace wearcast::test
