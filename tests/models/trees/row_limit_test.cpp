// The limit on rows that keeps sums within 64 bits, tested without a table of that size.

#include <cmath>
#include <numeric>

#include "reference.hpp"
#include "support/catch.hpp"
#include "trees/training_set.hpp"

namespace wearcast::test {
namespace {

TEST_CASE("the rows of all ranks are limited, and not only each rank's", "[ranks]") {
  const Communicator world = Communicator::world();
  constexpr std::size_t kShare = 2'000'000'000;
  check_row_counts(world, kShare, kMostTrainingRows);
  CHECK_THROWS_WITH(check_row_counts(world, kShare, kMostTrainingRows + 1),
                    mentions("at most 8,000,000,000 training rows"));
  CHECK_THROWS_WITH(check_row_counts(world, world.is_root() ? 2 * kShare : 0, 1000),
                    mentions("Use more ranks"));
}

TEST_CASE("the largest targets of that many rows fit a histogram, however a forest draws them") {
  constexpr std::size_t kRows = 1 << 20;
  Bagging bagging = Bagging::with_replacement(1, 1);
  const Communicator self = Communicator::self();
  const std::uint8_t* drawn = bagging.draw(self, Share::of(kRows, self), RowMask(kRows, 1), 0);
  const double draws_per_row = std::accumulate(drawn, drawn + kRows, 0.0) / kRows;
  CHECK(std::ldexp(draws_per_row * static_cast<double>(kMostTrainingRows), Targets::kBits) < 0x1p63);
}

}  // namespace
}  // namespace wearcast::test
