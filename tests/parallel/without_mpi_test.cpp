#include <mpi.h>

#include <cmath>
#include <stdexcept>

#include "support/catch.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/parallel/from_mpi.hpp"
#include "wearcast/parallel/job.hpp"

namespace wearcast::test {
namespace {

TEST_CASE("a lone process makes every call without MPI", "[no_mpi]") {
  const double start = wall_seconds();
  const Traffic traffic = Communicator::self().measure([](const Communicator& measured) {
    const Communicator alone = measured.split(3);
    CHECK((alone.size() == 1 && alone.is_root()));
    alone.barrier();
    alone.sleeping_barrier();

    std::vector<std::int64_t> values{3, -1};
    alone.sum(values);
    alone.min(values);
    alone.max(values);
    CHECK(alone.concatenate(values) == std::vector<std::int64_t>{3, -1});
    CHECK(alone.concatenate(std::vector<int>()).empty());
    CHECK_FALSE(std::signbit(alone.max(-0.0)));
    std::vector<std::int64_t> received{7, 7, 7};
    alone.exchange<std::int64_t>({values}, received);
    CHECK(received == values);
    std::string text = "kept";
    alone.broadcast(text);
    CHECK(alone.all_gather(text) == std::vector<std::string>{"kept"});
    CHECK_THROWS_WITH(alone.together([] { throw input_error("bad"); }), "bad");
    CHECK(memory_limit(alone).bytes_per_rank > 0);

    alone.send(0, "first");
    alone.send(0, "second");
    CHECK(alone.receive(0).bytes == "first");
    CHECK(alone.try_receive().value_or(Message()).bytes == "second");
    CHECK_FALSE(alone.try_receive());
    CHECK_THROWS_AS(alone.receive(), std::logic_error);
  });
  CHECK(traffic.bytes_sent == 0);
  CHECK(wall_seconds() >= start);

  int is_started = 0;
  MPI_Initialized(&is_started);
  if (is_started == 0) CHECK_THROWS_WITH(from_mpi(MPI_COMM_WORLD), mentions("MPI is not running"));
}

}  // namespace
}  // namespace wearcast::test
