#include "wearcast/parallel/communicator.hpp"

#include <thread>

#include "support/catch.hpp"
#include "wearcast/core/error.hpp"

namespace wearcast::test {
namespace {

TEST_CASE("exact sums reduce without loss", "[ranks]") {
  const Communicator world = Communicator::world();
  ExactSum sum;
  sum.add(-0.25);
  if (world.is_root()) sum.add(1e300);
  if (world.rank() == world.size() - 1) sum.add(-1e300);
  CHECK(world.sum(sum) == -0.25 * world.size());
}

TEST_CASE("a late rank makes the others wait, also in a group split from the measured one", "[ranks]") {
  const Communicator world = Communicator::world();
  const Traffic traffic = world.measure([](const Communicator& measured) {
    const Communicator group = measured.split(0);
    if (group.is_root()) std::this_thread::sleep_for(std::chrono::milliseconds(300));
    group.sum(1);
  });
  CHECK(traffic.bytes_sent == (world.size() == 1 ? 0 : 8));
  if (!world.is_root()) CHECK(traffic.waiting_seconds > 0.1);
}

TEST_CASE("values arrive in rank order", "[ranks]") {
  const Communicator world = Communicator::world();
  const auto rank = static_cast<std::size_t>(world.rank());
  std::vector<std::string> texts;
  std::vector<int> expected;
  for (int other = 0; other < world.size(); ++other) {
    texts.emplace_back(static_cast<std::size_t>(other), 'x');
    expected.insert(expected.end(), rank, other);
  }
  CHECK(world.all_gather(texts[rank]) == texts);

  const std::vector<int> mine(texts.size(), world.rank());
  std::vector<std::span<const int>> pieces;
  pieces.reserve(mine.size());
  for (std::size_t other = 0; other < mine.size(); ++other) pieces.emplace_back(mine.data(), other);
  std::vector<int> received;
  world.exchange(pieces, received);
  CHECK(received == expected);
}

TEST_CASE("an error on some ranks becomes the earliest one's on all", "[ranks]") {
  const Communicator world = Communicator::world();
  const int first = world.size() / 2;
  const auto work = [&] {
    if (world.rank() >= first) throw input_error("bad on {}", world.rank());
  };
  CHECK_THROWS_WITH(world.together(work), "bad on " + std::to_string(first));
}

}  // namespace
}  // namespace wearcast::test
