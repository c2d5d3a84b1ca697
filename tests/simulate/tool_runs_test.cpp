#include "tool_runs.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "support/catch.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/simulate/fleet.hpp"

namespace wearcast::test {
namespace {

FleetSettings runs_of(std::int64_t rows, std::int64_t tools, double retire_fraction = 0) {
  return {.rows = rows, .tools = tools, .retire_fraction = retire_fraction};
}

TEST_CASE("a machine's table has the documented columns") {
  const Table table = simulate_machine(runs_of(100, 4), 3);
  CHECK(table.names() == split_list("voltage,current,contact_force,angular_velocity,linear_velocity,"
                                    "cutter_position,F1,F2,beta,usurage,machine,tool,time,rul,failed"));
  CHECK(table.share.total_rows == 100);
  CHECK(table.share.rows == 100);
  CHECK(std::ranges::count(table.column("machine").values, 3) == 100);
}

TEST_CASE("every tool runs from new until it is worn out or retired, and the rows add up") {
  const std::int64_t rows = GENERATE(14, 15, 1000);
  const double fraction = GENERATE(0.0, 0.5, 1.0);
  CAPTURE(rows, fraction);
  const Table table = simulate_machine(runs_of(rows, 7, fraction), 1);
  for (const Column& column : table.columns) REQUIRE(std::ssize(column.values) == rows);

  std::size_t first = 0;
  for (int tool = 1; tool <= 7; ++tool) {
    const auto count = static_cast<std::size_t>(std::ranges::count(table.column("tool").values, tool));
    REQUIRE(count >= 2);
    const auto run = [&](const char* name) {
      return std::span(table.column(name).values).subspan(first, count);
    };
    const bool failed = run("failed").front() == 1;
    if (fraction != 0.5) CHECK(failed == (fraction == 0));
    CHECK(std::ranges::count(run("failed"), failed ? 1 : 0) == std::ssize(run("failed")));
    CHECK(run("beta").front() == 0.1);
    CHECK((failed ? run("beta").back() == 0.9 : run("beta").back() < 0.9));
    CHECK((failed ? run("usurage").back() == 100 : run("usurage").back() < 100));
    CHECK(std::ranges::is_sorted(run("beta")));
    CHECK(std::ranges::is_sorted(run("usurage")));
    CHECK(run("time").front() == 0);
    CHECK(std::equal(run("time").begin(), run("time").end(), run("rul").rbegin()));
    first += count;
  }
  CHECK(first == table.share.rows);
}

TEST_CASE("times print with one decimal at most") {
  const Table table = simulate_machine(runs_of(1000, 1), 1);
  const Column& time = table.column("time");
  CHECK(time.spell(time.values[3]) == "0.3");
  CHECK(std::ranges::all_of(time.values, [&](double value) { return time.spell(value).size() <= 4; }));
}

TEST_CASE("too few rows for the tools is an input error") {
  CHECK_THROWS_WITH(simulate_machine(runs_of(7, 4), 1), mentions("Raise --rows to 8 or lower --tools"));
}

TEST_CASE("lives differ, and a tool's number says nothing of its life") {
  constexpr std::int64_t kMachines = 2000;
  std::array<double, 4> mean_rows{};
  std::set<std::int64_t> lives;
  for (std::int64_t machine = 1; machine <= kMachines; ++machine) {
    const std::vector<ToolRun> runs = plan_tool_runs(runs_of(100'000, 4), machine);
    for (std::size_t tool = 0; tool < 4; ++tool)
      mean_rows[tool] += static_cast<double>(runs[tool].rows) / kMachines;
    lives.insert(runs.front().rows);
  }
  for (const double mean : mean_rows) CHECK_THAT(mean, WithinRel(25'000.0, 0.02));
  CHECK(lives.size() > 1800);
  CHECK(*lives.rbegin() > 2 * *lives.begin());
}

TEST_CASE("about the share of tools asked for is retired") {
  const double fraction = GENERATE(0.1, 0.5, 0.75, 0.9);
  const std::vector<ToolRun> runs = plan_tool_runs(runs_of(10'000'000, 20'000, fraction), 1);
  const auto failed = static_cast<double>(std::ranges::count_if(runs, &ToolRun::failed));
  CHECK_THAT(1 - failed / 20'000, WithinAbs(fraction, 0.01));
}

TEST_CASE("a tool that wears out lasts as long whether or not others are retired") {
  const auto lives = [](double fraction) {
    const Table table = simulate_machine(runs_of(8000, 8, fraction), 1);
    std::array<double, 8> seconds{};
    for (std::size_t row = 0; row < 8000; ++row)
      seconds.at(static_cast<std::size_t>(table.column("tool").values[row]) - 1) =
          table.column("time").values[row] * table.column("failed").values[row];
    return seconds;
  };
  const auto whole = lives(0);
  const auto some = lives(0.5);
  REQUIRE(std::ranges::count(some, 0) < 7);
  for (std::size_t tool = 0; tool < 8; ++tool)
    CHECK((some[tool] == 0 || std::abs(some[tool] - whole[tool]) < 0.3));
}

TEST_CASE("retirement is independent of wear, so Kaplan-Meier recovers the lives") {
  // Without retirement, a mean life of 1,000 rows.
  std::vector<ToolRun> runs = plan_tool_runs(runs_of(20'000'000, 20'000, 0.5), 1);
  std::ranges::sort(runs, {}, &ToolRun::rows);
  const auto surviving = [&](double life) {
    const auto rows = static_cast<std::int64_t>(life * runs[0].oversampling);
    double share = 1;
    for (std::size_t gone = 0; gone < runs.size() && runs[gone].rows <= rows; ++gone) {
      if (runs[gone].failed()) share *= 1 - 1 / static_cast<double>(runs.size() - gone);
    }
    return share;
  };
  CHECK_THAT(surviving(800), WithinAbs(0.75, 0.02));
  CHECK_THAT(surviving(1000), WithinAbs(0.5, 0.02));
  CHECK_THAT(surviving(1200), WithinAbs(0.25, 0.02));
}

}  // namespace
}  // namespace wearcast::test
