// The signals here are made from a known wear, which the adjustment must give back.

#include "wearcast/features/conditions.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>

#include "support/catch.hpp"
#include "support/support.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/json.hpp"
#include "wearcast/core/random.hpp"
#include "wearcast/features/history.hpp"

namespace wearcast::test {
namespace {

/// One row of a tool.
struct Cut {
  /// The share of its life that is used.
  double used;
  /// Independent, and uniform from 0 to 1.
  double u;
  double v;
  /// The same in all rows of a tool.
  double of_tool;
  double normal;
  /// What the signal would be under constant conditions.
  double wear;
};

struct Reading {
  double signal;
  double speed = 0;
  double feed = 0;
  std::string material = "steel";
};

using Process = std::function<Reading(const Cut&)>;

const std::vector<std::string> setting_names{"speed", "feed", "material"};
const std::vector<Expression> signal_x{{.name = "x"}};

std::string material_at(double u) { return u < 0.5 ? "steel" : u < 0.8 ? "brass" : "titanium"; }

struct Fleet {
  static constexpr std::size_t kRowsPerTool = 150;
  std::vector<double> wear;
  std::vector<Reading> readings;

  Fleet(const Process& process, std::uint32_t seed, std::size_t tools = 20) {
    const Random random(seed, Purpose::sensor_noise);
    for (std::size_t row = 0; row < tools * kRowsPerTool; ++row) {
      const std::size_t tool = row / kRowsPerTool;
      const double used = static_cast<double>(row % kRowsPerTool) / kRowsPerTool;
      wear.push_back(used * used + 0.2 * random.normal(0, tool) + 0.05 * random.normal(1, row));
      readings.push_back(process({used, random.uniform(2, row), random.uniform(3, row),
                                  random.uniform(4, tool), random.normal(5, row), wear.back()}));
    }
  }

  Table table(const Communicator& comm = Communicator::self()) const {
    const auto each = [&](auto member) {
      return generate(readings.size(), [&](std::size_t row) { return readings[row].*member; });
    };
    const auto tool_of = [](std::size_t row) { return std::floor(static_cast<double>(row) / kRowsPerTool); };
    return table_of(
        {number_column("tool", generate(readings.size(), tool_of)),
         number_column("x", each(&Reading::signal)), number_column("speed", each(&Reading::speed)),
         number_column("feed", each(&Reading::feed)), text_column("material", each(&Reading::material))},
        comm);
  }

  /// On the tools from `first_tool` on.
  ConditionAdjustment fit(const Communicator& comm = Communicator::self(), double first_tool = 0) const {
    const Table rows = table(comm);
    const Buffer<double>& tools = rows.column("tool").values;
    RowMask mask(tools.size());
    std::ranges::transform(tools, mask.begin(), [&](double tool) { return tool >= first_tool; });
    return ConditionAdjustment::fit(comm, rows, setting_names, signal_x, {mask, tools});
  }
};

double correlation_of(std::span<const double> a, std::span<const double> b) {
  const auto covariance = [](std::span<const double> x, std::span<const double> y) {
    const auto count = static_cast<double>(x.size());
    return std::inner_product(x.begin(), x.end(), y.begin(), 0.0) / count -
           std::accumulate(x.begin(), x.end(), 0.0) * std::accumulate(y.begin(), y.end(), 0.0) /
               (count * count);
  };
  return covariance(a, b) / std::sqrt(covariance(a, a) * covariance(b, b));
}

Reading mixed_process(const Cut& cut) {
  const double hardness = 1 + 2 * std::floor(2 * cut.u);
  return {hardness * (1 + cut.v) * (5 + cut.wear), 1000 + 500 * cut.v, 0, hardness > 1 ? "steel" : "brass"};
}

Reading clustered_process(const Cut& cut) {
  const double level = std::floor(4 * cut.u);
  return {30 * std::cos(2 * level) + cut.wear, 1000 * (1 + level) + 20 * cut.normal, level < 2 ? 0.1 : 0.2};
}

const std::map<std::string, Process> processes{
    {"categories that shift and scale",
     [](const Cut& cut) {
       const std::string material = material_at(cut.u);
       return Reading{material == "steel" ? 40 + 3 * cut.wear : cut.wear - (material == "brass" ? 9 : 0), 0,
                      0, material};
     }},
    {"noisy readings of a few levels", clustered_process},
    {"a signal that follows the scatter within the levels",
     [](const Cut& cut) {
       const double speed = std::floor(3 * cut.u) + 0.02 * cut.normal;
       return Reading{50 * speed * speed + cut.wear, speed};
     }},
    {"a curved surface",
     [](const Cut& cut) {
       return Reading{10 * std::sin(5 * cut.u) + 20 * cut.u * cut.v + cut.wear, cut.u, cut.v};
     }},
    {"a kink",
     [](const Cut& cut) {
       return Reading{60 * std::max(0.0, cut.u - 0.6) + cut.wear, cut.u};
     }},
    {"many combinations of exact levels",
     [](const Cut& cut) {
       const double speed = std::ceil(12 * cut.u);
       const double feed = std::ceil(10 * cut.v);
       return Reading{speed * feed + cut.wear, speed, feed};
     }},
    {"categories times a continuous setting", mixed_process},
    {"worn tools that are run more slowly",
     [](const Cut& cut) {
       return Reading{20 * (cut.u - cut.used) + cut.wear, cut.u - cut.used};
     }},
    {"one setting for each tool", [](const Cut& cut) {
       return Reading{20 * cut.of_tool + cut.wear, cut.of_tool};
     }}};

TEST_CASE("adjusted signals of new tools follow their wear") {
  const std::uint32_t seed = GENERATE(1U, 2U);
  for (const auto& [name, process] : processes) {
    CAPTURE(name, seed);
    const Fleet later(process, seed + 100);
    const Buffer<double> adjusted = Fleet(process, seed).fit().apply(later.table(), signal_x)[0];
    std::vector<double> known;
    std::vector<double> wear;
    for (std::size_t row = 0; row < adjusted.size(); ++row) {
      if (is_missing(adjusted[row])) continue;
      known.push_back(adjusted[row]);
      wear.push_back(later.wear[row]);
    }
    CHECK(1000 * known.size() >= 998 * adjusted.size());
    CHECK(correlation_of(known, wear) > 0.96);
  }
}

TEST_CASE("a few spikes and dropouts in training do not spoil the adjustment") {
  const double factor = GENERATE(0.0, 3.0, 1000.0);
  for (const auto& [name, process] : processes) {
    CAPTURE(name, factor);
    Fleet fleet(process, 1);
    const Buffer<double> clean = fleet.fit().apply(fleet.table(), signal_x)[0];
    const Table rows = fleet.table();
    for (std::size_t row = 0; row < fleet.readings.size(); row += 101) fleet.readings[row].signal *= factor;
    CHECK(correlation_of(fleet.fit().apply(rows, signal_x)[0], clean) > 0.97);
  }
}

TEST_CASE("a large scatter at one rare setting does not distort the signal at the others") {
  const auto running = [](const Cut& cut) { return Reading{20 * cut.u + cut.wear, 0.5 + cut.u}; };
  const Fleet fleet(
      [&](const Cut& cut) {
        return cut.v < 0.01 ? Reading{10 * cut.normal, 0} : running(cut);
      },
      1);
  const Fleet later(running, 2);
  CHECK(correlation_of(fleet.fit().apply(later.table(), signal_x)[0], later.wear) > 0.96);
}

TEST_CASE("levels that no two tools share are adjusted for") {
  const Fleet fleet(
      [](const Cut& cut) {
        return Reading{50 * cut.of_tool + 20 * cut.u + cut.wear, cut.u, 0, std::to_string(cut.of_tool)};
      },
      1, 5);
  const Buffer<double> adjusted = fleet.fit().apply(fleet.table(), signal_x)[0];
  // A tool's own offset goes with its level, so only the course within a tool is left.
  CHECK(correlation_of(std::span(adjusted).first(Fleet::kRowsPerTool),
                       std::span(fleet.wear).first(Fleet::kRowsPerTool)) > 0.96);
}

TEST_CASE("an adjusted signal keeps its unit and its mean, so that a ratio keeps its meaning") {
  const Fleet fleet(mixed_process, 1);
  const Buffer<double> adjusted = fleet.fit().apply(fleet.table(), signal_x)[0];
  // The gain is 2 x 1.5 on average.
  for (std::size_t row = 0; row < adjusted.size(); row += 97)
    CHECK_THAT(adjusted[row], WithinRel(3 * (5 + fleet.wear[row]), 0.04));
}

TEST_CASE("a signal that the conditions determine becomes constant, and one that ignores them stays") {
  const Fleet determined(
      [](const Cut& cut) {
        return Reading{std::floor(3 * cut.u) / 7, std::floor(3 * cut.u)};
      },
      1);
  const Buffer<double> values = determined.fit().apply(determined.table(), signal_x)[0];
  CHECK(std::ranges::min(values) == std::ranges::max(values));
  const Fleet unaffected([](const Cut& cut) { return Reading{cut.wear, cut.v, 0, material_at(cut.u)}; }, 1);
  CHECK_FALSE(unaffected.fit().adjusts(signal_x[0]));
}

TEST_CASE("conditions unlike those of training are told, and give gaps") {
  const auto check = [](const Process& process, const std::vector<Reading>& rows, const RowMask& expected) {
    Fleet fleet(process, 1);
    const ConditionAdjustment adjustment = fleet.fit();
    fleet.readings = rows;
    CHECK(adjustment.unseen_rows(fleet.table()) == expected);
    const Buffer<double> values = adjustment.apply(fleet.table(), signal_x)[0];
    for (std::size_t row = 0; row < rows.size(); ++row)
      CHECK(is_missing(values[row]) == (expected[row] == 1));
  };
  // Between levels, beyond them, a new pair of known levels, and a gap.
  check(clustered_process,
        {{1, 2080, 0.1}, {1, 2500, 0.1}, {1, 5000, 0.2}, {1, 1000, 0.2}, {1, kMissing, 0.1}},
        {0, 1, 1, 1, 1});
  check(mixed_process, {{1, 1520}, {1, 1700}, {1, 1200, 0, "wood"}, {1, 1200, 0, ""}, {1, 1200, 1}},
        {0, 1, 1, 1, 1});
  // Each is in its range, but they have always risen together.
  check(
      [](const Cut& cut) {
        return Reading{cut.u + cut.wear, cut.u, cut.u + cut.v / 10};
      },
      {{1, 0.9, 0.9}, {1, 0.9, 0.1}}, {0, 1});
}

TEST_CASE("an adjustment has the same bytes on any ranks, and owes nothing to other rows", "[ranks]") {
  // The larger is sampled.
  const std::size_t tools = GENERATE(10U, 210U);
  Fleet fleet(mixed_process, 1, tools);
  const std::string masked = to_text(fleet.fit(Communicator::world(), 3).to_json());
  fleet.readings.erase(fleet.readings.begin(), fleet.readings.begin() + 3 * Fleet::kRowsPerTool);
  CHECK(masked == to_text(fleet.fit().to_json()));
}

TEST_CASE("a saved adjustment gives the same bits, and a damaged one is refused") {
  const Fleet fleet(GENERATE(Process(mixed_process), Process(clustered_process)), 1);
  const ConditionAdjustment fitted = fleet.fit();
  const Json json = Json::parse(to_text(fitted.to_json()));
  CHECK(ConditionAdjustment::from_json(json).apply(fleet.table(), signal_x) ==
        fitted.apply(fleet.table(), signal_x));
  const auto refuses = [&](const char* place, const Json& value) {
    Json damaged = json;
    damaged[Json::json_pointer(place)] = value;
    CHECK_THROWS_AS(ConditionAdjustment::from_json(damaged), Error);
  };
  refuses("/degree", 9);
  refuses("/settings/0/clusters", {2, 1});
  refuses("/factors/0/settings/0", 3);
  refuses("/factors/0/ranges/0", {1, 2, 3, 4});
  refuses("/signals/0/level", std::vector<double>(999));
}

TEST_CASE("the signals of history terms are the largest parts that one row decides") {
  std::vector<std::string> found;
  for (const Expression& signal :
       history_signals(std::array{parse_expression("a + roll_mean(log(b / c), 3) + cumsum(d > 1) + age(e) + "
                                                   "ewm(f - 2 * when(lag(g), h), 2) + diff(g) + "
                                                   "lag(when(f, i > lag(j)))")}))
    found.push_back(signal.to_string());
  CHECK(found == std::vector<std::string>{"log(b/c)", "g", "f", "j", "i"});
}

}  // namespace
}  // namespace wearcast::test
