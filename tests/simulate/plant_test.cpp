#include <algorithm>
#include <array>
#include <cmath>

#include "support/catch.hpp"
#include "wearcast/simulate/fleet.hpp"
#include "wearcast/table/statistics.hpp"

namespace wearcast::test {
namespace {

FleetSettings fleet_of(std::int64_t rows, std::int64_t tools, double noise) {
  return {.rows = rows, .tools = tools, .noise = noise};
}

Moments moments_of(std::span<const double> values) {
  return moments(Communicator::self(), values, RowMask(values.size(), 1));
}

double deviation(const Moments& found) { return std::sqrt(found.squares / static_cast<double>(found.count)); }

TEST_CASE("without noise the first rows are the samples printed in the thesis") {
  using Samples = std::array<std::array<double, 3>, 5>;
  const auto check = [](std::int64_t machine, const Samples& samples) {
    const Table table = simulate_machine(fleet_of(1000, 4, 0), machine);
    for (std::size_t row = 0; row < samples.size(); ++row) {
      CAPTURE(machine, row);
      CHECK_THAT(table.column("voltage").values[row], WithinAbs(samples[row][0], 1e-3));
      CHECK_THAT(table.column("current").values[row], WithinAbs(samples[row][1], 1e-3));
      CHECK_THAT(table.column("angular_velocity").values[row], WithinAbs(samples[row][2], 1e-3));
    }
  };
  check(1, {{{14.0189, 0, 0.1},
             {32.7172, 17.8914, 8.7528},
             {48.5892, 37.9115, 35.1228},
             {60.4796, 54.1048, 74.4761},
             {68.0782, 63.7184, 118.7994}}});
  check(4, {{{14.0189, 0, 0.1},
             {32.8294, 14.6952, 7.5943},
             {49.1858, 31.4478, 30.5163},
             {61.9960, 46.0958, 65.5498},
             {70.7888, 56.4990, 106.8243}}});
}

TEST_CASE("a run's statistics are near the published ones") {
  struct Published {
    const char* name;
    double mean;
    double deviation;
    double deviation_margin;
  };
  // The thesis's friction dwells near its two ends, while ours rises evenly and so spreads less.
  const Published published = GENERATE(values<Published>({{"voltage", 91.37, 10.63, 0.1},
                                                          {"current", 82.29, 17.80, 0.1},
                                                          {"contact_force", 0.878, 0.327, 0.02},
                                                          {"angular_velocity", 209.99, 6.35, 0.2},
                                                          {"linear_velocity", 0, 0.039, 0.2},
                                                          {"cutter_position", 0.405, 0.125, 0.1},
                                                          {"F1", 2.940, 1.172, 0.1},
                                                          {"F2", 2.997, 0.032, 0.1},
                                                          {"beta", 0.520, 0.319, 0.3}}));
  static const Table table = simulate_machine(fleet_of(100'001, 1, 0), 1);
  const Moments found = moments_of(table.column(published.name).values);
  CAPTURE(published.name);
  CHECK_THAT(found.mean, WithinAbs(published.mean, 0.1 * published.deviation));
  CHECK_THAT(deviation(found),
             WithinAbs(published.deviation, published.deviation_margin * published.deviation));
}

TEST_CASE("tools of a few hundred rows cut, and draw more current as they wear") {
  // Enough machines to meet several variations of each published one.
  for (std::int64_t machine = 1; machine <= 25; ++machine) {
    CAPTURE(machine);
    const Table table = simulate_machine(fleet_of(250, 1, 0), machine);
    CHECK(moments_of(table.column("contact_force").values).mean > 0.9);
    CHECK(table.column("current").values.back() > table.column("current").values[100] + 10);
    CHECK_THAT(table.column("angular_velocity").values.back(), WithinAbs(210, 2));
    CHECK_THAT(table.column("cutter_position").values.back(), WithinAbs(0.45, 0.01));
  }
}

TEST_CASE("machines after the fifth vary with the seed") {
  const auto current = [](std::int64_t machine, std::int64_t seed) {
    return simulate_machine({.rows = 100, .tools = 1, .noise = 0, .seed = seed}, machine)
        .column("current")
        .values.back();
  };
  CHECK(current(5, 1) == current(5, 2));
  CHECK(current(6, 1) != current(6, 2));
  CHECK(current(6, 1) != current(11, 1));
  CHECK_THAT(current(6, 1), WithinRel(current(1, 1), 0.06));
}

TEST_CASE("noise scales with its multiplier and touches only the sensors") {
  const Table clean = simulate_machine(fleet_of(10'000, 4, 0), 2);
  const Table noisy = simulate_machine(fleet_of(10'000, 4, 3), 2);
  Buffer<double> error = noisy.column("current").values;
  std::ranges::transform(error, clean.column("current").values, error.begin(), std::minus());
  CHECK_THAT(moments_of(error).mean, WithinAbs(0, 0.05));
  CHECK_THAT(deviation(moments_of(error)), WithinRel(1.5, 0.03));
  for (const char* name : {"contact_force", "beta", "usurage", "machine", "tool", "time", "rul", "failed"}) {
    CAPTURE(name);
    CHECK(std::ranges::equal(clean.column(name).values, noisy.column(name).values));
  }
}

}  // namespace
}  // namespace wearcast::test
