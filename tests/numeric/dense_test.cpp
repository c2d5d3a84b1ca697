#include "wearcast/numeric/dense.hpp"

#include "support/catch.hpp"

namespace wearcast::test {
namespace {

TEST_CASE("each row of an eigendecomposition is an eigenvector of the lower triangle's matrix") {
  numeric::Square whole(3);
  whole.values = {4, 1, -2, 1, 3, 0.5, -2, 0.5, 7};
  numeric::Square vectors = whole;
  vectors(0, 1) = vectors(0, 2) = vectors(1, 2) = 99;
  const std::vector<double> values = eigendecompose(vectors);
  CHECK((values[0] < values[1] && values[1] < values[2]));
  for (std::size_t i = 0; i < 3; ++i) {
    CHECK_THAT(numeric::dot(vectors.row(i), vectors.row(i)), WithinRel(1, 1e-14));
    std::vector<double> residual = multiply(whole, vectors.row(i));
    numeric::add_scaled(residual, -values[i], vectors.row(i));
    CHECK(numeric::largest_magnitude(residual) < 1e-14);
  }
}

}  // namespace
}  // namespace wearcast::test
