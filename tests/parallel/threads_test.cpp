#include "wearcast/parallel/threads.hpp"

#include <numeric>
#include <stdexcept>

#include "support/catch.hpp"
#include "wearcast/core/error.hpp"

namespace wearcast::test {
namespace {

/// Catch2's checks are for one thread, so the ranks return what they saw.
template <class Work>
auto results_of_threads(int ranks, Work work) {
  std::vector<decltype(work(Communicator::self()))> results(static_cast<std::size_t>(ranks));
  run_on_threads(
      ranks, [&](const Communicator& comm) { results[static_cast<std::size_t>(comm.rank())] = work(comm); });
  return results;
}

TEST_CASE("threads add up, join and exchange values as ranks do", "[no_mpi]") {
  using Numbers = std::vector<std::int64_t>;
  const int ranks = GENERATE(1, 2, 3, 7);
  const auto results = results_of_threads(ranks, [](const Communicator& comm) {
    const Numbers own{comm.rank()};
    const Numbers same{comm.sum(own[0] + 1), comm.split(comm.rank() % 2).sum(std::int64_t{1})};
    Numbers received;
    comm.exchange(std::vector(static_cast<std::size_t>(comm.size()), std::span(own)), received);
    return std::array{same, comm.concatenate(own), received};
  });
  Numbers in_order(results.size());
  std::iota(in_order.begin(), in_order.end(), 0);
  for (int rank = 0; rank < ranks; ++rank) {
    const auto& [sums, joined, received] = results[static_cast<std::size_t>(rank)];
    CHECK(sums == Numbers{ranks * (ranks + 1) / 2, (ranks + 1 - rank % 2) / 2});
    CHECK(joined == in_order);
    CHECK(received == in_order);
  }
}

TEST_CASE("an exception in one thread stops the others and reaches the caller", "[no_mpi]") {
  const int failing = GENERATE(0, 2);
  const auto work = [&](const Communicator& comm) {
    if (comm.rank() == failing) throw std::domain_error("from one rank");
    comm.barrier();
  };
  CHECK_THROWS_AS(run_on_threads(3, work), std::domain_error);
}

TEST_CASE("an exception from the poll stops endless work", "[no_mpi]") {
  const auto work = [](const Communicator& comm) {
    while (comm.sum(std::int64_t{1}) > 0) comm.barrier();
  };
  CHECK_THROWS_AS(run_on_threads(GENERATE(1, 2), work, [] { throw std::domain_error("stop"); }),
                  std::domain_error);
}

}  // namespace
}  // namespace wearcast::test
