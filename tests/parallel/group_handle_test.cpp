#include <numeric>
#include <stdexcept>

#include "group_handle.hpp"
#include "support/catch.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/parallel/from_mpi.hpp"

namespace wearcast::test {
namespace {

Communicator world_with(const GroupOptions& options) {
  return Communicator(std::make_shared<GroupHandle>(MPI_COMM_WORLD, options));
}

TEST_CASE("ranks in different collectives all get an error that names both calls", "[ranks]") {
  const Communicator group = world_with({.check_calls = true}).split(0);
  if (group.size() == 1) return;
  const bool is_last = group.rank() == group.size() - 1;
  const auto message = [&](std::string_view first, std::string_view last) {
    return mentions(fmt::format("rank 0 in {}, and rank {} in {}.", first, group.size() - 1, last));
  };
  std::vector<std::int64_t> values(is_last ? 3 : 2);
  std::string text;

  CHECK_THROWS_WITH(is_last ? group.barrier() : group.sum(values), message("sum (elements = 2)", "barrier"));
  CHECK_THROWS_WITH(group.sum(values), message("sum (elements = 2)", "sum (elements = 3)"));
  CHECK_THROWS_WITH(group.broadcast(text, is_last ? 1 : 0),
                    message("broadcast (root = 0)", "broadcast (root = 1)"));
  CHECK_THROWS_WITH(is_last ? group.sleeping_barrier() : group.barrier(),
                    message("barrier", "sleeping_barrier"));
  CHECK(group.sum(1) == group.size());
}

/// Values that differ with the position and the rank, so that a misplaced piece shows.
std::vector<std::int64_t> numbers_of(int rank, std::size_t count) {
  std::vector<std::int64_t> values(count);
  std::iota(values.begin(), values.end(), 1000 * rank + 1);
  return values;
}

std::string text_of(int rank, std::size_t count) {
  std::string text;
  for (const std::int64_t number : numbers_of(rank, count)) text += static_cast<char>('a' + number % 23);
  return text;
}

TEST_CASE("arrays longer than one MPI call arrive whole", "[ranks]") {
  // Pieces of 5 bytes also cut through the elements of 8 bytes.
  const Communicator group = world_with({.piece_size = 5});
  const std::size_t count = GENERATE(0, 1, 4, 5, 6, 10, 23);
  const int rank = group.rank();
  const int last = group.size() - 1;
  const std::vector<std::int64_t> own = numbers_of(rank, count);

  SECTION("sum, min and max") {
    std::vector<std::int64_t> values = own;
    group.min(values);
    CHECK(values == numbers_of(0, count));
    values = own;
    group.max(values);
    CHECK(values == numbers_of(last, count));
    values = own;
    group.sum(values);
    for (std::size_t i = 0; i < count; ++i)
      CHECK(values[i] == (numbers_of(0, count)[i] + numbers_of(last, count)[i]) / 2 * group.size());

    std::vector<double> reals(own.begin(), own.end());
    group.max(reals);
    CHECK(std::ranges::equal(reals, numbers_of(last, count)));
    reals.assign(own.begin(), own.end());
    group.min(reals);
    CHECK(std::ranges::equal(reals, numbers_of(0, count)));

    std::vector<ExactSum> sums(count);
    for (std::size_t i = 0; i < count; ++i) sums[i].add(static_cast<double>(own[i]));
    group.sum(sums);
    for (std::size_t i = 0; i < count; ++i) CHECK(sums[i].value() == static_cast<double>(values[i]));
  }
  SECTION("broadcast") {
    std::string text = rank == last ? text_of(last, count) : "old";
    group.broadcast(text, last);
    CHECK(text == text_of(last, count));
  }
  SECTION("concatenate and exchange") {
    std::vector<std::int64_t> joined;
    std::vector<std::string> texts;
    std::vector<std::int64_t> expected;
    std::vector<std::span<const std::int64_t>> parts;
    for (int other = 0; other <= last; ++other) {
      const std::vector<std::int64_t> theirs = numbers_of(other, count);
      joined.insert(joined.end(), theirs.begin(), theirs.end());
      texts.push_back(text_of(other, count));
      // Rank r is sent all but the first r values.
      parts.push_back(std::span(own).subspan(std::min<std::size_t>(other, count)));
      const auto part = std::span(theirs).subspan(std::min<std::size_t>(rank, count));
      expected.insert(expected.end(), part.begin(), part.end());
    }
    CHECK(group.concatenate(own) == joined);
    CHECK(group.all_gather(text_of(rank, count)) == texts);
    std::vector<std::int64_t> received;
    group.exchange(parts, received);
    CHECK(received == expected);
  }
  SECTION("send and receive, from several ranks at once") {
    if (rank > 0) group.send(0, text_of(rank, count));
    for (int received = 0; rank == 0 && received < last; ++received) {
      const Message message = group.receive();
      CHECK(message.bytes == text_of(message.source, count));
    }
    group.barrier();
  }
}

TEST_CASE("a caller's communicator is duplicated, so it can be freed and its messages stay apart",
          "[ranks]") {
  const Communicator world = Communicator::world();
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, world.rank() % 2, world.rank(), &half);
  const Communicator group = from_mpi(half);
  CHECK(group.rank() == world.rank() / 2);

  if (group.rank() == 1) group.send(0, "for the library");
  group.barrier();
  int is_seen = 0;
  MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, half, &is_seen, MPI_STATUS_IGNORE);
  CHECK(is_seen == 0);
  MPI_Comm_free(&half);
  if (group.is_root() && group.size() > 1) CHECK(group.receive(1).bytes == "for the library");
  CHECK(group.sum(1) == (world.size() + 1 - world.rank() % 2) / 2);

  CHECK_THROWS_AS(from_mpi(MPI_COMM_NULL), Error);
}

TEST_CASE("a caller's communicator may outlive MPI", "[ranks]") {
  // It is destroyed after main has returned. An MPI call would then abort the program.
  static const Communicator kept = from_mpi(MPI_COMM_WORLD);
  CHECK(kept.sum(1) == kept.size());
}

}  // namespace
}  // namespace wearcast::test
