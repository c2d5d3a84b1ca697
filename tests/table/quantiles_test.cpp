#include "wearcast/table/quantiles.hpp"

#include <algorithm>

#include "support/catch.hpp"
#include "support/support.hpp"
#include "wearcast/core/random.hpp"

namespace wearcast::test {
namespace {

TEST_CASE("quantiles are those of the sorted values, with ties, gaps and any sizes", "[ranks]") {
  const Communicator world = Communicator::world();
  const Random random(1, Purpose::sensor_noise);
  const std::size_t rows = GENERATE(2, 5, 3000);
  const std::vector<double> values = generate(rows, [&](std::size_t row) {
    const double draw = random.normal(0, row);
    return row % 11 == 4  ? kMissing
           : row % 5 == 0 ? std::round(draw)
                          : draw * std::pow(10.0, 90 * random.normal(1, row) / 2);
  });
  const RowMask mask = generate(rows, [](std::size_t row) -> std::uint8_t { return row % 7 != 3; });
  std::vector<double> sorted;
  for (std::size_t row = 0; row < rows; ++row) {
    if (mask[row] != 0 && !is_missing(values[row])) sorted.push_back(values[row]);
  }
  std::ranges::sort(sorted);

  // Few and many are searched in different ways.
  const std::size_t steps = GENERATE(4, 200);
  const auto probabilities =
      generate(steps + 1, [&](std::size_t i) { return static_cast<double>(i) / static_cast<double>(steps); });
  const auto found =
      quantiles(world, read_from(share_of(values, world)), share_of(mask, world), probabilities);
  for (std::size_t i = 0; i <= steps; ++i) {
    const double position = probabilities[i] * static_cast<double>(sorted.size() - 1);
    const double low = sorted[static_cast<std::size_t>(position)];
    const double high = sorted[static_cast<std::size_t>(std::ceil(position))];
    CHECK_THAT(found[i], WithinRel(std::lerp(low, high, position - std::floor(position)), 1e-13));
  }
  CHECK(is_missing(quantiles(world, read_from(share_of(values, world)), share_of(RowMask(rows), world),
                             probabilities)[0]));
}

}  // namespace
}  // namespace wearcast::test
