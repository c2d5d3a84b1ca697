#include <sys/resource.h>

#include <limits>

#include "group_handle.hpp"
#include "short_integers.hpp"
#include "support/catch.hpp"
#include "wearcast/core/random.hpp"

namespace wearcast::test {
namespace {

/// Of either sign and of every length up to `64 - spare_bits` bits.
std::vector<std::int64_t> random_integers(int rank, std::size_t count, int spare_bits) {
  const Random random(static_cast<std::uint32_t>(rank), Purpose::benchmark);
  std::vector<std::int64_t> values(count);
  for (std::size_t i = 0; i < count; ++i)
    values[i] = static_cast<std::int64_t>(random.bits(count, i)) >> spare_bits >> random.below(64, 0, i);
  return values;
}

void check_sum(const Communicator& group, std::size_t count) {
  constexpr int kSpareBits = 7;
  std::vector<std::int64_t> expected(count);
  for (int rank = 0; rank < group.size(); ++rank)
    std::ranges::transform(expected, random_integers(rank, count, kSpareBits), expected.begin(), std::plus());
  std::vector<std::int64_t> values = random_integers(group.rank(), count, kSpareBits);
  group.sum(values);
  CAPTURE(count);
  CHECK((values == expected));
}

TEST_CASE("shortened integers take only the bytes that they need") {
  using Limits = std::numeric_limits<std::int64_t>;
  const auto [value, length] = GENERATE(table<std::int64_t, std::size_t>(
      {{0, 0}, {-1, 1}, {127, 1}, {-128, 1}, {128, 2}, {-129, 2}, {Limits::max(), 8}, {Limits::min(), 8}}));
  const std::vector values(3, value);
  std::vector<std::uint8_t> bytes(room_for_shortened(3));
  CHECK(shorten(values, bytes.data()) == 2 + 3 * length);
  std::vector<std::int64_t> totals(3);
  add_shortened(bytes.data(), totals);
  CHECK(totals == values);
}

TEST_CASE("shortened integers come back unchanged") {
  for (const std::size_t count : {0, 1, 2, 1001}) {
    const std::vector<std::int64_t> values = random_integers(0, count, 0);
    std::vector<std::uint8_t> bytes(room_for_shortened(count));
    shorten(values, bytes.data());
    std::vector<std::int64_t> totals(count);
    add_shortened(bytes.data(), totals);
    CHECK(totals == values);
  }
}

TEST_CASE("sums are right however the ranks are spread over nodes", "[ranks]") {
  const int rank = Communicator::world().rank();
  // One node, nodes of three, of two and of one, ranks dealt out in turn, and all but two ranks alone.
  for (const int node : {0, rank / 3, rank / 2, rank, rank % 2, std::max(rank, 1)}) {
    const GroupOptions options{.piece_size = 5000, .long_sum = 1, .pretended_node = node};
    const Communicator all(std::make_shared<GroupHandle>(MPI_COMM_WORLD, options));
    for (const Communicator& group : {all, all.split(rank == 2 ? 1 : 0)}) {
      for (const std::size_t count : {1, 5, 333, 5000, 14'003}) check_sum(group, count);
    }
  }
}

TEST_CASE("a sum may be longer than the shared memory", "[ranks]") {
  check_sum(Communicator::world(), 140'000);
}

TEST_CASE("sums between nodes are right in one step and in several", "[ranks]") {
  MPI_Comm comm = MPI_COMM_NULL;
  const Communicator world = Communicator::world();
  // Without its last rank, a group of seven has two factors.
  MPI_Comm_split(MPI_COMM_WORLD, world.rank() < 6 ? 0 : 1, 0, &comm);
  for (const int largest_team : {1, 2, 3, 8}) {
    NetworkSum network(comm, largest_team);
    for (const std::size_t count : {0, 1, 7, 500}) {
      std::vector<std::int64_t> values = random_integers(world.rank(), count, 7);
      std::vector<std::int64_t> expected = values;
      MPI_Allreduce(MPI_IN_PLACE, expected.data(), static_cast<int>(count), MPI_INT64_T, MPI_SUM, comm);
      network.sum(values);
      CHECK(values == expected);
    }
  }
  MPI_Comm_free(&comm);
}

TEST_CASE("sums do without shared memory if one node gets none", "[ranks]") {
  const int rank = Communicator::world().rank();
  const GroupOptions options{.pretended_node = rank / 2};
  const auto handle = std::make_shared<GroupHandle>(MPI_COMM_WORLD, options);
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{.rlim_cur = 1000, .rlim_max = usual.rlim_max};
  if (rank == 0) setrlimit(RLIMIT_FSIZE, &tight);
  const bool is_usable = handle->node_sum().is_usable();
  setrlimit(RLIMIT_FSIZE, &usual);
  CHECK_FALSE(is_usable);
  check_sum(Communicator(handle), 1000);
  CHECK(GroupHandle(MPI_COMM_WORLD, options).node_sum().is_usable() == (handle->size() > 1));
}

}  // namespace
}  // namespace wearcast::test
