// The grower's short cuts must give the tree that it grows without them.
#include "trees/grower/grower.hpp"

#include <algorithm>
#include <cmath>

#include "reference.hpp"
#include "support/catch.hpp"
#include "support/support.hpp"
#include "trees/losses/squared_error.hpp"
#include "wearcast/core/random.hpp"

namespace wearcast::test {
namespace {

/// A rank's share of an awkward sample, binned.
struct GrowerInput {
  Communicator world = Communicator::world();
  Sample sample;
  Design design = sample.design(world);
  std::vector<FeatureBins> bins =
      fit_bins(world, design, generate(design.share.rows, [](std::size_t row) { return row; }), kMostBins);
  BinnedRows rows{design, RowMask(design.share.rows, 1), bins};

  GrowerInput(std::uint32_t seed, std::size_t row_count, std::size_t features)
      : sample(awkward_sample(seed, row_count, features)) {}

  /// `value_of` each own row's place in the sample.
  template <class ValueOf>
  std::vector<double> by_row(ValueOf value_of) const {
    const auto first = static_cast<std::size_t>(design.share.first_row);
    return generate(design.share.rows, [&](std::size_t row) -> double { return value_of(first + row); });
  }

  std::vector<GrownNode> grow(const Targets& targets, const Criterion& criterion, std::size_t depth,
                              GrowerLimits limits = {}) const {
    Grower grower(world, rows, bins,
                  {.max_depth = depth, .fewest_leaf_rows = 3, .features_per_node = bins.size()}, true,
                  limits);
    return grower.grow(targets, criterion, 0);
  }
};

/// The splits and row counts of the nodes, by path, and their sums if those are wanted.
std::vector<std::vector<std::int64_t>> shape_of(const std::vector<GrownNode>& nodes, bool with_sums = true) {
  std::vector<std::vector<std::int64_t>> shape;
  for (const GrownNode& node : nodes) {
    const BinSplit& split = node.choice.split;
    shape.push_back({node.path, node.total.rows, split.feature, split.last_left_bin,
                     static_cast<std::int64_t>(split.left.count())});
    if (with_sums) shape.back().insert(shape.back().end(), node.total.sums.begin(), node.total.sums.end());
  }
  std::ranges::sort(shape);
  return shape;
}

/// Hides a criterion's form, so that every feature is searched exactly.
struct Unbounded final : Criterion {
  const Criterion& inner;

  explicit Unbounded(const Criterion& criterion) : inner(criterion) {}
  void gains(const LeftSides& sides, const RowTotals& total, double* gains) const override {
    inner.gains(sides, total, gains);
  }
  double gain_unit() const override { return inner.gain_unit(); }
  double weight(const RowTotals& cell) const override { return inner.weight(cell); }
  double output(const RowTotals& cell, std::size_t index) const override { return inner.output(cell, index); }
};

TEST_CASE("the bound on gains never rules out the best split of weighted rows", "[ranks]") {
  const GrowerInput input(9, 1500, 9);
  const Random random(1, Purpose::tool_wear);
  for (const double weight_digits : {0.0, 3.0, 25.0}) {
    for (const double offset : {0.0, 1e4}) {
      CAPTURE(weight_digits, offset);
      const auto weight_of = [&](std::size_t row) {
        return std::exp2(-std::floor(weight_digits * random.uniform(0, row)));
      };
      const auto sums =
          input.by_row([&](std::size_t row) { return weight_of(row) * (input.sample.labels[row] + offset); });
      Targets targets;
      const WeightedError criterion(input.world, sums, input.by_row(weight_of), 1, 20, 0, targets);
      const auto expected = shape_of(input.grow(targets, Unbounded(criterion), 9));
      CHECK(expected.size() > 100);
      on_each_simd_target([&](const std::string& /*target*/) {
        CHECK(shape_of(input.grow(targets, criterion, 9)) == expected);
      });
    }
  }
}

TEST_CASE("channels that share a word give the tree of their rounded integers, and exact leaves", "[ranks]") {
  const auto [row_count, features, depth] =
      GENERATE(table<std::size_t, std::size_t, std::size_t>({{70000, 3, 2}, {12000, 13, 9}, {9000, 70, 9}}));
  const bool is_bagged = GENERATE(false, true);
  CAPTURE(features, is_bagged);
  const GrowerInput input(9, row_count, features);
  // Weights at their limit and sums of one sign fill the fields as far as they can be filled.
  const auto weight_of = [](std::size_t row) { return row % 5 == 0 ? 0.3 : 1 - 0x1p-29; };
  const auto sums = input.by_row(
      [&](std::size_t row) { return weight_of(row) * (std::tanh(input.sample.labels[row]) - 6.99); });
  Targets exact;
  const WeightedError criterion(input.world, sums, input.by_row(weight_of), 0, 20, 0, exact);
  Bagging bagging = Bagging::with_replacement(4, 1);
  if (is_bagged)
    exact.weights = bagging.draw(input.world, input.design.share, RowMask(input.rows.rows(), 1), 0);
  Targets shared = exact;
  round_if_harmless(input.world, 0, shared);
  REQUIRE(shared.digits.size() == 2);
  Targets rounded = exact;
  for (std::size_t channel = 0; channel < 2; ++channel) {
    const double unit = std::exp2(shared.digits[channel].low);
    auto row = static_cast<double>(input.design.share.first_row);
    for (std::int32_t& integer : rounded.channels[channel]) {
      const double draw = std::fmod(row++ * 0x9E3779B9p-32, 1);
      integer = static_cast<std::int32_t>(std::floor(integer / unit + draw) * unit);
    }
  }

  const std::vector<GrownNode> nodes = input.grow(shared, criterion, depth);
  CHECK(shape_of(nodes, false) == shape_of(input.grow(rounded, criterion, depth), false));
  std::vector<std::int64_t> unexplained(2);
  for (std::size_t channel = 0; channel < 2; ++channel) {
    for (std::size_t row = 0; row < input.rows.rows(); ++row)
      unexplained[channel] +=
          std::int64_t{exact.channels[channel][row]} * (is_bagged ? exact.weights[row] : 1);
    for (const GrownNode& node : nodes)
      unexplained[channel] -= node.is_leaf() && input.world.is_root() ? node.total.sums[channel] : 0;
  }
  input.world.sum(unexplained);
  CHECK(unexplained == std::vector<std::int64_t>{0, 0});
}

TEST_CASE("rounding does not split a node whose rows differ only in their weights", "[ranks]") {
  const GrowerInput input(9, 20000, 5);
  const auto weight_of = [&](std::size_t row) { return input.sample.labels[row] > 0.5 ? 9.7 : 1.1; };
  const auto sums = input.by_row([&](std::size_t row) { return 3.3 * weight_of(row); });
  Targets targets;
  const WeightedError criterion(input.world, sums, input.by_row(weight_of), 0, 20, 0, targets);
  round_if_harmless(input.world, 0, targets);
  REQUIRE(targets.digits.size() == 2);
  CHECK(input.grow(targets, criterion, 4).size() == 1);
}

TEST_CASE("the search stays exact where most targets are far below the largest", "[ranks]") {
  const GrowerInput input(9, 1000, 1);
  const auto sums = input.by_row([](std::size_t row) { return row == 7 ? 1e4 : 1; });
  Targets targets;
  const WeightedError criterion(input.world, sums, std::vector<double>(sums.size(), 1), 0, 20, 0, targets);
  round_if_harmless(input.world, 0, targets);
  CHECK(targets.digits.empty());
}

TEST_CASE("counts of classes that share words give the same tree as apart", "[ranks]") {
  const GrowerInput input(9, 15000, 5);
  Targets apart;
  for (std::size_t channel = 0; channel < 6; ++channel) {
    // The last channel counts every row, as far as a field can hold.
    const auto ones = input.by_row([&](std::size_t row) {
      return channel == 5 || input.sample.labels[row] > 0.3 * static_cast<double>(channel);
    });
    apart.channels.emplace_back(ones.size());
    std::ranges::transform(ones, apart.channels.back().begin(),
                           [](double one) { return static_cast<std::int32_t>(one); });
  }
  Targets shared = apart;
  shared.digits.assign(6, {.high = 0});
  const SquaredError criterion({});
  CHECK(shape_of(input.grow(shared, criterion, 9)) == shape_of(input.grow(apart, criterion, 9)));
}

TEST_CASE("the grower's limits do not change the tree", "[ranks]") {
  const GrowerInput input(9, 3000, GENERATE(8U, 28U, 70U));
  const FixedPoint format{.exponent = -22};
  Targets targets;
  format.encode(share_of(input.sample.labels, input.world), targets);
  const auto outputs = [&](GrowerLimits limits) {
    const GrowthSettings settings{.max_depth = 9, .features_per_node = input.bins.size() - 2};
    Grower grower(input.world, input.rows, input.bins, settings, true, limits);
    CHECK(grower.grow(targets, SquaredError(format), 0).size() > 200);
    std::vector<double> totals(input.rows.rows());
    grower.add_outputs(totals);
    return totals;
  };
  const std::vector<double> usual = outputs({});
  for (const GrowerLimits limits :
       {GrowerLimits{.slots = 0}, GrowerLimits{.depth = 9}, GrowerLimits{.rows_per_histogram = 0},
        GrowerLimits{.level_bytes = 50000, .batch_bytes = 1}}) {
    CHECK(std::ranges::equal(outputs(limits), usual));
  }
}

}  // namespace
}  // namespace wearcast::test
