#include <algorithm>

#include "support/catch.hpp"
#include "support/support.hpp"
#include "wearcast/scaling/measurement.hpp"

namespace wearcast::test {
namespace {

TEST_CASE("rank counts double, and end with all ranks") {
  CHECK(doubling_up_to(1) == std::vector{1});
  CHECK(doubling_up_to(4) == std::vector{1, 2, 4});
  CHECK(doubling_up_to(7) == std::vector{1, 2, 4, 7});
}

TEST_CASE("a model that depends on the ranks is noticed, and bytes are counted", "[ranks]") {
  const Communicator world = Communicator::world();
  const BenchWorkload faulty{.name = "faulty",
                             .run = [](const Communicator& comm, const Dataset& /*data*/, double /*share*/) {
                               return std::to_string(comm.sum(1));
                             }};
  const ScalingPlan plan{.workloads = {&faulty},
                         .rank_counts = doubling_up_to(world.size()),
                         .rows = 1000,
                         .rows_per_rank = 300};
  const std::vector<Measurement> all = measure_scaling(world, plan, [](const Measurement& /*found*/) {});
  CHECK(all.size() == (world.is_root() ? 2 * plan.rank_counts.size() : 0));
  for (const Measurement& found : all) {
    CAPTURE(found.ranks, found.is_weak);
    CHECK(found.same_model == (found.is_weak || found.ranks == 1));
    CHECK(found.rows == (found.is_weak ? 300 * found.ranks : 1000));
    CHECK(found.bytes_sent == (found.ranks == 1 ? 0 : 8 * found.ranks));
  }
}

TEST_CASE("the control fits one rank's rows alone, with a barrier for each collective", "[ranks]") {
  const Communicator world = Communicator::world();
  static std::vector<std::pair<int, std::int64_t>> ranks_and_rows;
  ranks_and_rows.clear();
  const BenchWorkload counting{.name = "counting",
                               .run = [](const Communicator& comm, const Dataset& data, double /*share*/) {
                                 ranks_and_rows.emplace_back(comm.size(), data.table.share.total_rows);
                                 comm.barrier();
                                 return std::to_string(comm.sum(1) + comm.sum(ExactSum()));
                               }};
  const ScalingPlan plan{
      .workloads = {&counting}, .rank_counts = {world.size()}, .rows_per_rank = 300, .has_control = true};
  measure_scaling(world, plan, [](const Measurement& found) {
    const Control control = found.control.value();
    CHECK(control.barriers == 3);
    CHECK(control.computing_seconds <= control.seconds);
  });
  CHECK(ranks_and_rows == decltype(ranks_and_rows){{world.size(), 300 * world.size()}, {1, 300}});
}

}  // namespace
}  // namespace wearcast::test
