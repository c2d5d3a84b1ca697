// The steps that the reference builder takes from the library, each against a worked answer.

#include "trees/grower/bins.hpp"

#include <algorithm>
#include <cmath>

#include "reference.hpp"
#include "support/catch.hpp"
#include "support/support.hpp"
#include "trees/grower/sampling.hpp"

namespace wearcast::test {
namespace {

using Values = std::vector<double>;

Values counting(std::size_t count) {
  return generate(count, [](std::size_t i) { return static_cast<double>(i); });
}

TEST_CASE("few distinct values get a bin each, cut halfway") {
  CHECK(FeatureBins::of_sample(Values{1, 1, 1, 1, 1, 2, 4, 4, 10}, 4).edges == Values{1.5, 3, 7});
  CHECK(FeatureBins::of_sample(Values{3, 3}, 4).edges.empty());
  CHECK(FeatureBins::of_sample({}, 4).edges.empty());
  const double above_one = std::nextafter(1.0, 2.0);
  CHECK(FeatureBins::of_sample(Values{above_one, std::nextafter(above_one, 2.0)}, 4).edges ==
        Values{above_one});
  CHECK(FeatureBins::of_sample(Values{0x1p1023, 0x1.8p1023}, 4).edges == Values{0x1.4p1023});
}

TEST_CASE("many values get bins of equal counts, and a heavy value its own") {
  Values values = counting(100);
  CHECK(FeatureBins::of_sample(values, 4).edges == Values{24.5, 49.5, 74.5});
  values.insert(values.begin(), 900, -1);
  CHECK(FeatureBins::of_sample(values, 5).edges == Values{-0.5, 24.5, 49.5, 74.5});
}

TEST_CASE("bin edges come from all ranks' rows", "[ranks]") {
  const Communicator world = Communicator::world();
  const Values mine = share_of(counting(2000), world);
  const Design design{
      .share = Share::of(2000, world),
      .features = {{.source = mine}, {.source = mine, .factor = -1}, {.source = mine, .offset = 1}}};
  const auto bins = fit_bins(world, design, generate(mine.size(), [](std::size_t row) { return row; }), 4);
  CHECK(bins.at(0).edges == Values{499.5, 999.5, 1499.5});
  CHECK(bins.at(1).edges == Values{-1499.5, -999.5, -499.5});
  CHECK(bins.at(2).edges == Values{498.5, 998.5, 1498.5});
}

TEST_CASE("bagging draws Poisson counts, or a share of the rows") {
  constexpr std::size_t kRows = 100000;
  const Communicator self = Communicator::self();
  const auto check_share = [&](Bagging bagging, int weight, double chance) {
    const std::uint8_t* weights = bagging.draw(self, Share::of(kRows, self), RowMask(kRows, 1), 0);
    const auto count = static_cast<double>(std::count(weights, weights + kRows, weight));
    CHECK_THAT(count, WithinAbs(kRows * chance, 4 * std::sqrt(kRows * chance * (1 - chance))));
  };
  check_share(Bagging::with_replacement(1, 1), 0, std::exp(-1));
  check_share(Bagging::with_replacement(1, 1), 3, std::exp(-1) / 6);
  check_share(Bagging::with_replacement(0.5, 1), 1, std::exp(-0.5) / 2);
  check_share(Bagging::without_replacement(0.3, 1), 1, 0.3);
  check_share(Bagging::without_replacement(0.3, 1), 0, 0.7);
}

TEST_CASE("feature subsets have Spark's sizes and favour no feature") {
  CHECK(features_per_node("onethird", 10) == 4);
  CHECK(features_per_node("sqrt", 10) == 4);
  CHECK(features_per_node("log2", 8) == 3);
  CHECK(features_per_node("log2", 9) == 4);
  CHECK(features_per_node("0.25", 10) == 3);
  CHECK(features_per_node("1", 10) == 1);
  CHECK(features_per_node("1.0", 10) == 10);
  CHECK(features_per_node("50", 10) == 10);

  Values chosen(10);
  for (NodePath path = 1; path <= 10000; ++path) {
    const auto order = feature_order({.features_per_node = 3, .seed = 1}, 10, 0, path);
    for (const std::uint32_t feature : std::span(order).first(3)) ++chosen[feature];
  }
  for (const double count : chosen) CHECK_THAT(count, WithinAbs(3000, 4 * std::sqrt(10000 * 0.3 * 0.7)));
}

TEST_CASE("a value's bin is the number of edges below it, at any scale") {
  const auto edge_at = GENERATE(
      as<double (*)(double)>(), [](double i) { return i / 7; }, [](double i) { return std::exp(2 * i); },
      [](double i) { return (i - 127) * 1.4e306; }, [](double i) { return i * 5e-324; },
      [](double i) { return 1e9 + i * 1e-6; });
  const std::size_t count = GENERATE(0, 1, 2, 100, kMostBins - 1);
  const FeatureBins bins{generate(count, [&](std::size_t i) { return edge_at(static_cast<double>(i)); })};
  Values values{kMissing, -kAboveAll, kAboveAll, 0};
  for (const double edge : bins.edges)
    values.insert(values.end(), {edge, std::nextafter(edge, kAboveAll), std::nextafter(edge, -kAboveAll)});
  const auto expected = generate(values.size(), [&](std::size_t i) {
    return i == 0 ? kMissingBin
                  : static_cast<std::uint8_t>(std::ranges::lower_bound(bins.edges, values[i]) -
                                              bins.edges.begin());
  });
  on_each_simd_target([&](const std::string& target) {
    CAPTURE(target, count);
    std::vector<std::uint8_t> found(values.size());
    BinFinder(bins).find(values, found.data());
    CHECK(found == expected);
  });
}

}  // namespace
}  // namespace wearcast::test
