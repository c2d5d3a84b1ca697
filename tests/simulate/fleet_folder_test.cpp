#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <set>

#include "support/catch.hpp"
#include "support/support.hpp"
#include "wearcast/io/files.hpp"
#include "wearcast/io/read.hpp"
#include "wearcast/simulate/fleet.hpp"

namespace wearcast::test {
namespace {

namespace fs = std::filesystem;
using Names = std::set<std::string>;

FleetSettings fleet_of(std::int64_t machines, const std::string& format) {
  return {.rows = 600, .machines = machines, .format = format};
}

/// Collective, so that no rank changes the folder while another still looks.
Names names_in(const fs::path& folder) {
  Communicator::world().barrier();
  Names names;
  for (const auto& entry : fs::directory_iterator(folder)) names.insert(entry.path().filename().string());
  Communicator::world().barrier();
  return names;
}

TEST_CASE("a fleet's files have the same bytes on any number of ranks", "[ranks]") {
  const Communicator world = Communicator::world();
  const ScratchFolder scratch;
  const std::string format = GENERATE("h5", "csv");
  const FleetSettings fleet{.rows = 600, .machines = 6, .retire_fraction = 0.3, .format = format};
  const auto shared = write_fleet(world, fleet, scratch.path() / "not yet" / "there", false);
  const auto alone =
      write_fleet(Communicator::self(), fleet, scratch.path() / std::to_string(world.rank()), false);
  REQUIRE(shared.size() == 6);
  CHECK(shared.back() == scratch.path() / "not yet" / "there" / ("machine6." + format));
  const auto bytes_of = [](const std::filesystem::path& path) { return read_file(path); };
  CHECK(std::ranges::equal(shared, alone, {}, bytes_of, bytes_of));
}

TEST_CASE("a machine's file reads back as its table") {
  const ScratchFolder scratch;
  const FleetSettings fleet = fleet_of(2, GENERATE("h5", "csv"));
  const auto files = write_fleet(Communicator::self(), fleet, scratch.path(), false);
  const DataFiles data(Communicator::self(), {files.back().string()});
  const Table expected = simulate_machine(fleet, 2);
  CHECK(data.column_names() == expected.names());
  for (const Column& column : expected.columns) {
    CAPTURE(column.name);
    CHECK(std::ranges::equal(data.read({{.name = column.name}}).columns.front().values, column.values));
  }
}

TEST_CASE("an earlier fleet is refused, or replaced whole while other files stay", "[ranks]") {
  const Communicator world = Communicator::world();
  const ScratchFolder scratch;
  Names expected{"machine.csv", "machine01.csv", "machine1.txt", "machine2-old.h5", "notes.csv"};
  for (const std::string& name : expected) scratch.write(name, "mine");
  write_fleet(world, fleet_of(3, "csv"), scratch.path(), false);

  const Names before = names_in(scratch.path());
  CHECK_THROWS_WITH(write_fleet(world, fleet_of(2, "h5"), scratch.path(), false), mentions("Add --force"));
  CHECK(names_in(scratch.path()) == before);

  write_fleet(world, fleet_of(2, "h5"), scratch.path(), true);
  expected.insert({"machine1.h5", "machine2.h5"});
  CHECK(names_in(scratch.path()) == expected);
}

TEST_CASE("a write that fails on one rank leaves the earlier fleet as it was", "[ranks]") {
  const Communicator world = Communicator::world();
  const ScratchFolder scratch;
  const std::string earlier = scratch.write("machine1.csv", "earlier");

  // A limit on the size of files stands in for a full disk.
  rlimit usual{};
  REQUIRE(getrlimit(RLIMIT_FSIZE, &usual) == 0);
  const rlimit tight{.rlim_cur = 1000, .rlim_max = usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  if (world.rank() == world.size() - 1) setrlimit(RLIMIT_FSIZE, &tight);
  std::string message;
  try {
    write_fleet(world, fleet_of(7, "csv"), scratch.path(), true);
  } catch (const std::exception& error) {
    message = error.what();
  }
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);

  CHECK_THAT(message, mentions("File too large"));
  CHECK(names_in(scratch.path()) == Names{"machine1.csv"});
  CHECK(read_file(earlier) == "earlier");
}

TEST_CASE("wrong options and folders stop every rank before anything is written", "[ranks]") {
  const Communicator world = Communicator::world();
  const ScratchFolder scratch;
  const std::string file = scratch.write("file", "");
  if (world.is_root()) fs::create_directory(scratch.path() / "machine1.h5");
  FleetSettings fleet = fleet_of(2, "h5");
  CHECK_THROWS_WITH(write_fleet(world, fleet, file, true), mentions("Cannot make the folder"));
  CHECK_THROWS_WITH(write_fleet(world, fleet, scratch.path(), true), mentions("machine1.h5 is a folder"));
  fleet.tools = 301;
  CHECK_THROWS_WITH(write_fleet(world, fleet, scratch.path() / "new", true),
                    mentions("too few for 301 tools"));
  CHECK(names_in(scratch.path()) == Names{"file", "machine1.h5"});
}

}  // namespace
}  // namespace wearcast::test
