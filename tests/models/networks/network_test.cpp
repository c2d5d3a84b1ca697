#include <cmath>
#include <fstream>
#include <map>
#include <numeric>

#include "networks/losses.hpp"
#include "networks/optimizer.hpp"
#include "support/catch.hpp"
#include "support/support.hpp"

namespace wearcast::networks {
namespace {

constexpr std::size_t kExamples = 11;

const std::vector<double>& from_pytorch(const std::string& wanted) {
  static const auto all = [] {
    std::map<std::string, std::vector<double>> lines;
    std::ifstream file(WEARCAST_TESTS_DIR "/models/networks/data/from_pytorch.txt");
    std::string name;
    for (std::size_t count = 0; file >> name >> count;) {
      lines[name].resize(count);
      for (double& value : lines[name]) file >> value;
    }
    return lines;
  }();
  return all.at(wanted);
}

/// As in make_expected.py.
std::vector<float> wave(std::size_t count, double frequency, float divisor = 1) {
  return test::generate(count, [&](std::size_t i) {
    return static_cast<float>(std::sin(static_cast<double>(i * i) * frequency + 1)) / divisor;
  });
}

double largest_difference(std::span<const float> found, std::span<const double> expected) {
  REQUIRE(found.size() == expected.size());
  double largest = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const double difference = std::abs(found[i] - expected[i]) / (1 + std::abs(expected[i]));
    largest = difference <= largest ? largest : difference;
  }
  return largest;
}

struct Pass {
  std::vector<float> outputs;
  std::vector<float> gradients;

  bool operator==(const Pass&) const = default;
};

/// The gradients are those of the outputs' products with a wave.
Pass pass_through(const Architecture& shape, const std::vector<float>& weights,
                  std::size_t examples = kExamples) {
  Network network(shape);
  Pass pass{.gradients = std::vector<float>(weights.size())};
  network.use(weights, pass.gradients.data());
  std::vector<float> inputs = wave(examples * shape.length * shape.inputs, 0.11);
  const Matrix outputs = network.forward({inputs.data(), examples, shape.length * shape.inputs});
  pass.outputs.assign(outputs.data, outputs.data + examples * shape.outputs);
  std::vector<float> factors = wave(pass.outputs.size(), 0.23);
  network.backward({factors.data(), examples, shape.outputs});
  return pass;
}

std::vector<float> weights_for(const Architecture& shape) {
  return wave(Network(shape).weight_count(), 0.37, 2);
}

TEST_CASE("each network's outputs and gradients are PyTorch's") {
  using enum NetworkKind;
  const auto [name, shape] = GENERATE(table<std::string, Architecture>({{"mlp-4", {mlp, 4, 3, 9, 2, 2}},
                                                                        {"lstm-6", {lstm, 6, 3, 9, 2, 2}},
                                                                        {"gru-6", {gru, 6, 3, 9, 2, 2}},
                                                                        {"tcn-6", {tcn, 6, 3, 4, 3, 2}},
                                                                        {"tcn-34", {tcn, 34, 3, 4, 3, 2}}}));
  CAPTURE(name);
  const Pass pass = pass_through(shape, weights_for(shape));
  CHECK(largest_difference(pass.outputs, from_pytorch(name + "-outputs")) < 2e-6);
  CHECK(largest_difference(pass.gradients, from_pytorch(name + "-gradients")) < 2e-5);
}

TEST_CASE("a network's gradient is that of finite differences") {
  using enum NetworkKind;
  const Architecture shape{
      GENERATE(mlp, lstm, gru, tcn), GENERATE(1U, 2U, 7U, 14U), 2, 5, GENERATE(1U, 3U), 3};
  CAPTURE(shape.kind, shape.length, shape.layers);
  const std::vector<float> weights = weights_for(shape);
  const std::vector<float> factors = wave(2 * shape.outputs, 0.23);
  const auto value_at = [&](std::size_t i, float change) {
    std::vector<float> moved = weights;
    moved[i] += change;
    const std::vector<float> outputs = pass_through(shape, moved, 2).outputs;
    return std::inner_product(outputs.begin(), outputs.end(), factors.begin(), 0.0);
  };
  const std::vector<float> gradients = pass_through(shape, weights, 2).gradients;
  constexpr float kStep = 1.0F / 256;
  for (std::size_t i = 0; i < weights.size(); i += 7) {
    // At a kink of a ReLU the two sides differ, and the gradient lies between them.
    const double before = (value_at(i, 0) - value_at(i, -kStep)) / kStep;
    const double after = (value_at(i, kStep) - value_at(i, 0)) / kStep;
    CHECK(std::abs(gradients[i] - (before + after) / 2) < std::abs(after - before) / 2 + 1e-3);
  }
}

TEST_CASE("a network has the same bits on every instruction set, and in a group of any size") {
  using enum NetworkKind;
  const Architecture shape{GENERATE(mlp, lstm, gru, tcn), 5, 3, 37, 2, 19};
  const std::vector<float> weights = wave(Network(shape).weight_count(), 0.37, 6);
  const Pass expected = pass_through(shape, weights, kGroupSize);
  test::on_each_simd_target([&](const std::string& target) {
    CAPTURE(target);
    CHECK(pass_through(shape, weights, kGroupSize) == expected);
  });
  for (const std::size_t examples : {1U, 4U, 9U}) {
    const std::vector<float> outputs = pass_through(shape, weights, examples).outputs;
    CHECK(std::equal(outputs.begin(), outputs.end(), expected.outputs.begin()));
  }
}

TEST_CASE("AdamW with its schedule and clipping is PyTorch's, wherever the groups are", "[ranks]") {
  const Communicator world = Communicator::world();
  constexpr std::size_t kCount = 21;
  constexpr int kUpdates = 60;
  constexpr int kGroups = 4;
  NetworkSettings settings(NetworkKind::mlp, false);
  settings.step_size = 0.02;
  settings.weight_decay = 0.1;
  Optimizer optimizer(wave(kCount, 0.37));
  BatchSums sums(kCount, kGroups * kGroupSize);
  for (int update = 0; update < kUpdates; ++update) {
    sums.clear();
    for (int group = world.rank(); group < kGroups; group += world.size()) {
      std::vector<float> share =
          wave(kCount, 0.1 + update / 64.0, static_cast<float>(kGroups * (1 + update % 7)));
      sums.add_group(share, 0.5);
    }
    sums.reduce(world);
    REQUIRE(sums.loss() == 2);
    optimizer.update(sums, settings, kUpdates);
  }
  CHECK(largest_difference(optimizer.weights, from_pytorch("adamw")) < 1e-5);
}

TEST_CASE("each loss of a network has its textbook value, and the gradient of finite differences") {
  using enum NetworkLoss;
  struct Case {
    NetworkLoss kind;
    Distribution distribution;
    std::vector<float> outputs;
    std::vector<float> targets;
    double value;
  };
  constexpr double kScaleWeight = -0.05;
  const double scale = std::exp(kScaleWeightFactor * kScaleWeight);
  const double z = 0.75 / scale;
  const float gap = std::numeric_limits<float>::quiet_NaN();
  const Distribution weibull = Distribution::extreme;
  const std::vector<Case> cases{
      {squared, weibull, {1, 2, 3}, {0.5, gap, 5}, (0.25 + 4) / 2 / 3},
      {absolute, weibull, {1, 2, 3}, {0.5, gap, 5}, 2.5 / 3},
      {logistic, weibull, {0.5}, {1}, std::log1p(std::exp(-0.5))},
      {logistic, weibull, {0.5}, {0}, std::log1p(std::exp(0.5))},
      {logistic, weibull, {0, 1, -1}, {2}, std::log(1 + std::exp(1) + std::exp(-1)) + 1},
      {aft, weibull, {0.25}, {1, 0}, std::exp(z) - z + std::log(scale)},
      {aft, weibull, {0.25}, {1, 1}, std::exp(z)},
      {aft, Distribution::normal, {0.25}, {1, 1}, -std::log(std::erfc(z / std::sqrt(2)) / 2)},
      {aft, Distribution::logistic, {0.25}, {1, 2}, std::log1p(std::exp(-z))}};
  for (const Case& own : cases) {
    CAPTURE(own.kind, own.value);
    const auto value_at = [&](std::size_t i, float change, double scale_change) {
      std::vector<float> moved = own.outputs;
      moved[i] += change;
      return ExampleLoss{own.kind, own.distribution, kScaleWeight + scale_change}.take(moved,
                                                                                       own.targets.data(), 1);
    };
    ExampleLoss loss{own.kind, own.distribution, kScaleWeight};
    std::vector<float> gradients = own.outputs;
    CHECK_THAT(loss.take(gradients, own.targets.data(), 3), Catch::Matchers::WithinRel(own.value, 1e-9));
    constexpr float kStep = 1.0F / 4096;
    for (std::size_t i = 0; i < gradients.size(); ++i)
      CHECK(std::abs(gradients[i] / 3 - (value_at(i, kStep, 0) - value_at(i, -kStep, 0)) / 2 / kStep) < 1e-5);
    CHECK(std::abs(loss.scale_gradient / 3 - (value_at(0, 0, 1e-6) - value_at(0, 0, -1e-6)) / 2e-6) < 1e-5);
  }
}

}  // namespace
}  // namespace wearcast::networks
