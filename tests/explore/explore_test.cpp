#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "support/catch.hpp"
#include "support/support.hpp"
#include "wearcast/core/random.hpp"
#include "wearcast/explore/advice.hpp"
#include "wearcast/explore/exploration.hpp"

namespace wearcast::test {
namespace {

double noise(std::uint64_t stream, std::size_t row) {
  return Random(3, Purpose::benchmark).normal(stream, row);
}

TEST_CASE("moments scale with a column, from 1e-300 to 1e300, and ignore a large offset", "[ranks]") {
  const Communicator world = Communicator::world();
  const auto column = [](double factor, double offset) {
    return number_column("x", generate(2000, [=](std::size_t row) {
                           return std::round(64 * std::exp(noise(0, row))) * factor + offset;
                         }));
  };
  const auto found = summarize_columns(
      world, table_of({column(1, 0), column(1e-300, 0), column(1e300, 0), column(1, 1e15)}, world));
  const std::vector factors{1.0, 1e-300, 1e300, 1.0};
  for (std::size_t j = 1; j < found.size(); ++j) {
    CHECK_THAT(found[j].sd, WithinRel(found[0].sd * factors[j], 1e-13));
    CHECK_THAT(found[j].skewness, WithinRel(found[0].skewness, 1e-13));
    CHECK_THAT(found[j].kurtosis, WithinRel(found[0].kurtosis, 1e-13));
    CHECK(std::reduce(found[j].histogram.counts.begin(), found[j].histogram.counts.end()) == 2000);
    CHECK(found[j].hash != found[0].hash);
  }
}

TEST_CASE("a histogram of whole numbers is flat if they are, and ends at their maximum", "[ranks]") {
  const Communicator world = Communicator::world();
  const auto cycle = [](std::size_t period) {
    return number_column("x",
                         generate(945, [=](std::size_t row) { return static_cast<double>(row % period); }));
  };
  const auto found = summarize_columns(world, table_of({cycle(315), cycle(3)}, world));
  const Histogram& wide = found[0].histogram;
  CHECK((wide.edges.front() == 0 && wide.edges.back() == 314));
  CHECK(std::ranges::max(wide.counts) - std::ranges::min(wide.counts) <= 1);
  CHECK(std::reduce(wide.counts.begin(), wide.counts.end()) == 945);
  CHECK(found[1].histogram.counts == std::vector<std::int64_t>{315, 315, 315});
}

TEST_CASE("a box has Tukey's whiskers and far outliers", "[ranks]") {
  const Communicator world = Communicator::world();
  const std::vector<double> all{-40, -3, 2, 3, 4, 5, 6, 13, 19};
  std::vector<std::vector<double>> sets(2);
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (static_cast<int>(i) % world.size() == world.rank()) sets[0].push_back(all[i]);
  }
  const std::vector<Box> boxes = boxes_of(world, sets);
  const Box& box = boxes[0];
  CHECK(std::vector{box.minimum, box.low_whisker, box.q25, box.median, box.q75, box.high_whisker,
                    box.maximum} == std::vector<double>{-40, -3, 2, 4, 6, 6, 19});
  CHECK(box.outliers == 2);
  CHECK(is_missing(boxes[1].median));
}

TEST_CASE("Spearman's correlation shares ranks among ties, and weighted sums are found") {
  // The ranks are 1, 2.5, 2.5, 4 and 1, 3, 2, 4.
  CHECK_THAT(
      rank_correlation(std::vector{1.0, 5.0, 5.0, 90.0, kMissing}, std::vector{0.0, 2.0, 1.0, 3.0, 7.0}),
      WithinRel(4.5 / std::sqrt(4.5 * 5), 1e-15));
  const double r = std::sqrt(0.5);
  CHECK(dependent_variables({{1, 0, r, 0}, {0, 1, r, 0}, {r, r, 1, 0}, {0, 0, 0, 1}}) ==
        std::vector<std::size_t>{2});
}

TEST_CASE("a latency budget keeps the models that meet it, or else the fastest") {
  Exploration found;
  found.problem.task = Task::forecast;
  found.problem.formula = "x ~ x";
  found.problem.terms.label.name = "x";
  found.problem.horizon = 1;
  found.series = {.steps_of_typical_tool = 5000, .dependency = 100, .longest_lag = 1000};
  const auto measure = [](const SeriesPlan& plan, const std::string& family) {
    CHECK(plan.lookback == 200);
    CHECK(plan.seeds == 3);
    return std::map<std::string, double>{{"tcn", 4}, {"linear", 1}, {"gru", 9}, {"gbt", 0.5}}.at(family);
  };
  const auto models_within = [&](double budget) {
    std::map<std::string, std::string> settings;
    for (const Advice& item : advise(found, {}, {Effort::high, budget, measure}))
      settings.insert(item.settings.begin(), item.settings.end());
    return settings["model"] + (settings.contains("seeds") ? " with seeds" : "");
  };
  CHECK(models_within(10) == "tcn, linear, gru, gbt with seeds");
  CHECK(models_within(4) == "tcn, linear, gbt with seeds");
  CHECK(models_within(3.9) == "linear, gbt");
  CHECK(models_within(0.1) == "gbt");
}

TEST_CASE("memory, sampling and spikes are found in interleaved tools, with one rank's bits", "[ranks]") {
  constexpr std::size_t kRows = 30000;
  // Three tools take turns, backwards in time. Each has its own level, and forgets by 0.9 a row.
  std::vector<double> slow(kRows);
  for (std::size_t row = 0; row < kRows; ++row)
    slow[row] = (row < 3 ? 0 : 0.9 * slow[row - 3]) + noise(1, row);
  const std::vector columns{
      text_column("tool", generate(kRows, [](std::size_t row) { return std::to_string(row % 3); })),
      number_column("time", generate(kRows,
                                     [](std::size_t row) {
                                       return 0.5 * std::ceil(static_cast<double>(kRows - row) / 3);
                                     })),
      number_column("slow", generate(kRows,
                                     [&](std::size_t row) {
                                       return slow[row] + noise(2, row) + 50.0 * static_cast<double>(row % 3);
                                     })),
      number_column("white",
                    generate(kRows, [](std::size_t row) { return row == 12345 ? 99 : noise(3, row); }))};
  const auto measure = [&](const Communicator& comm) {
    const Table table = table_of(columns, comm);
    const auto summaries = summarize_columns(comm, table);
    const std::vector<Signal> signals{{table.columns[2].values, &summaries[2]},
                                      {table.columns[3].values, &summaries[3]}};
    return measure_timing(comm, table.columns[0], &table.columns[1], signals, signals);
  };
  const Timing timing = measure(Communicator::world());
  CHECK_THAT(timing.memories[0].rows, WithinAbs(1 - 1 / std::log(0.9), 1.5));
  CHECK(timing.memories[1].rows == 0);
  CHECK((timing.order_is_age && timing.sampling.value().is_regular() &&
         timing.sampling.value().steps.median == 0.5));
  CHECK(std::ranges::max(timing.traces[1].most) == 99);
  const Timing alone = measure(Communicator::self());
  CHECK(timing.memories[0].autocorrelation == alone.memories[0].autocorrelation);
  CHECK(timing.traces[0].averages == alone.traces[0].averages);
  CHECK(timing.traced_times == alone.traced_times);
}

TEST_CASE("timestamps are the order, and no signal, label or age", "[ranks]") {
  const Communicator world = Communicator::world();
  Column stamps = number_column(
      "failure_logged", generate(600, [](std::size_t row) { return 1.7e9 + static_cast<double>(row); }));
  stamps.time = {Clock::utc};
  Column logged = stamps;
  logged.name = "logged";
  const Table table = table_of(
      {stamps, logged,
       text_column("Cutter ID", generate(600, [](std::size_t row) { return std::to_string(row / 200); })),
       number_column("x", generate(600, [](std::size_t row) { return noise(4, row); }))},
      world);
  Problem problem;
  Guesses guesses = guess_roles(world, table, "", problem.roles);
  CHECK(problem.roles.order == "logged");
  // All three cutters last equally long.
  CHECK(guesses.formula.empty());
  CHECK(problem.roles.group == std::vector<std::string>{"Cutter ID"});
  const Exploration found = explore(world, table, 4, problem, nullptr, std::move(guesses));
  CHECK(found.signals == std::vector<std::size_t>{3});
  CHECK((!found.timing.order_is_age && found.timing.times.back() == 199));
}

}  // namespace
}  // namespace wearcast::test
