// Weights, classes and boosting's other losses. tests/cli compares them with scikit-learn and LightGBM.

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "reference.hpp"
#include "support/catch.hpp"
#include "support/support.hpp"
#include "trees/grower/sampling.hpp"

namespace wearcast::test {
namespace {

struct Kind {
  Method method;
  std::size_t classes;
  /// The loss or the impurity.
  const char* value;

  Setup setup() const {
    Setup setup = with_shape(method, Setup(method).max_depth, 1, 3);
    setup.minimise(value);
    return setup;
  }
};

constexpr std::array<Kind, 12> kKinds{{{Method::tree, 0, "variance"},
                                       {Method::tree, 2, "entropy"},
                                       {Method::tree, 4, "gini"},
                                       {Method::forest, 0, "variance"},
                                       {Method::forest, 3, "entropy"},
                                       {Method::boosting, 0, "squared"},
                                       {Method::boosting, 0, "absolute"},
                                       {Method::boosting, 0, "huber"},
                                       {Method::boosting, 0, "quantile"},
                                       {Method::boosting, 0, "aft"},
                                       {Method::boosting, 2, "logistic"},
                                       {Method::boosting, 3, "logistic"}}};

Sample sample_for(const Kind& kind, std::size_t rows, std::size_t features = 9) {
  Sample sample = awkward_sample(9, rows, features);
  sample.classes = kind.classes;
  for (double& label : sample.labels) {
    if (kind.classes > 0)
      label = std::fmod(std::floor(std::abs(label) / 2), static_cast<double>(kind.classes));
  }
  if (kind.value == nullptr || std::string_view(kind.value) != "aft") return sample;
  for (double& label : sample.labels) label = std::max(0.0, label + 3);
  sample.failed = generate(rows, [](std::size_t row) { return static_cast<std::uint8_t>(row % 4 != 1); });
  return sample;
}

Predictions predictions_of(const Ensemble& ensemble, const Sample& sample) {
  Predictions all;
  ensemble.predict_stages(sample.design(Communicator::self()), nullptr, std::array{ensemble.rounds()},
                          [&](Predictions stage) { all = std::move(stage); });
  return all;
}

TEST_CASE("every loss gives the same trees on any ranks and SIMD target, and after a stop", "[ranks]") {
  const bool awkward = GENERATE(false, true);
  for (const Kind& kind : kKinds) {
    CAPTURE(awkward, kind.classes, kind.value);
    Sample sample = sample_for(kind, 2500);
    Setup setup = kind.setup();
    if (awkward) {
      sample.weights =
          generate(2500, [](std::size_t row) { return 0.1 + static_cast<double>(row % 13) / 3; });
      std::fill_n(sample.mask.begin() + 200, 900, 0);
      setup.subsampling_rate = 0.7;
      setup.max_depth = 9;
    }
    const Ensemble alone = sample.fit(setup, {}, Communicator::self());
    on_each_simd_target(
        [&](const std::string& /*target*/) { CHECK(first_difference(sample.fit(setup), alone) == "none"); });
    MemoryCheckpoint checkpoint;
    sample.fit(setup,
               {.observer = [](auto done, auto /*limit*/) { return done < 2; }, .checkpoint = &checkpoint});
    CHECK(first_difference(sample.fit(setup, {.checkpoint = &checkpoint}), alone) == "none");
  }
}

TEST_CASE("early stopping keeps the best round of every loss, also after a stop", "[ranks]") {
  for (const Kind& kind : kKinds) {
    if (kind.method != Method::boosting) continue;
    CAPTURE(kind.classes, kind.value);
    Sample sample = sample_for(kind, 600);
    RowMask held_out(600, 0);
    for (std::size_t row = 0; row < 600; row += 3) std::swap(held_out[row], sample.mask[row]);
    Setup setup = kind.setup();
    setup.rounds = 60;
    setup.step_size = 1;
    setup.early_stopping_rounds = 3;
    const Ensemble whole = sample.fit(setup, {.held_out = &held_out});
    const std::vector<double>& errors = whole.held_out_errors;
    REQUIRE(errors.size() == whole.rounds() + 3);
    CHECK(errors[whole.rounds() - 1] == std::ranges::min(errors));

    MemoryCheckpoint checkpoint;
    const auto stop = [&](std::int64_t done, std::int64_t /*limit*/) {
      return done + 1 < std::ssize(errors);
    };
    sample.fit(setup, {.observer = stop, .checkpoint = &checkpoint, .held_out = &held_out});
    CHECK(first_difference(sample.fit(setup, {.checkpoint = &checkpoint, .held_out = &held_out}), whole) ==
          "none");
  }
}

TEST_CASE("a step of the logistic loss is limited to 5 log odds in both directions") {
  const double rare = GENERATE(0, 1);
  const Sample sample{.columns = {generate(1000, [](std::size_t row) { return row < 10 ? 1.0 : 0.0; })},
                      .categories = {0},
                      .labels = generate(1000, [&](std::size_t row) { return row < 10 ? rare : 1 - rare; }),
                      .mask = RowMask(1000, 1),
                      .classes = 2};
  const Ensemble ensemble = sample.fit(with_shape(Method::boosting, 1, 1, 1));
  CHECK(walk(ensemble.trees[0], sample, 0) == (rare == 1 ? 5 : -5));
}

TEST_CASE("in trees, a whole weight counts as that many rows") {
  for (const Kind& kind : kKinds) {
    // A forest draws the copies of a row one by one.
    if (kind.method == Method::forest) continue;
    CAPTURE(kind.classes, kind.value);
    Sample weighted = sample_for(kind, 1500, 2);
    for (double& value : weighted.columns[0]) value = std::round(100 * value);
    Sample repeated = weighted;
    weighted.weights.assign(1500, 1);
    for (std::size_t row = 0; row < 1500; row += 3) {
      weighted.weights[row] = 2;
      repeated.labels.push_back(weighted.labels[row]);
      repeated.mask.push_back(1);
      if (!weighted.failed.empty()) repeated.failed.push_back(weighted.failed[row]);
      for (auto& column : repeated.columns) column.push_back(column[row]);
    }
    Setup setup = kind.setup();
    setup.max_depth = 2;
    const Predictions found = predictions_of(weighted.fit(setup), weighted);
    const Predictions expected = predictions_of(repeated.fit(setup), weighted);
    for (std::size_t row = 0; row < 1500; row += 25)
      CHECK_THAT(found.back()[row], WithinAbs(expected.back()[row], 1e-7));
  }
}

TEST_CASE("rows with equal labels are not split, whatever their weights") {
  Sample sample = awkward_sample(9, 2000, 3);
  for (std::size_t row = 0; row < 2000; ++row) {
    sample.labels[row] = sample.columns[1][row] < 2 ? 0.1 : 0.7;
    sample.weights.push_back(0.01 + std::fmod(0.37 * static_cast<double>(row), 5));
  }
  for (const Method method : {Method::tree, Method::boosting}) {
    Setup setup(method);
    setup.rounds = 1;
    CHECK(sample.fit(setup).trees[0].nodes.size() == 3);
  }
}

TEST_CASE("a whole step of quantile boosting takes each leaf to its rows' quantile", "[ranks]") {
  const Sample sample = awkward_sample(9, 3000, 9);
  const double alpha = GENERATE(0.1, 0.5, 0.75);
  Setup setup = with_shape(Method::boosting, GENERATE(3, 11), 20, 1);
  setup.minimise("quantile");
  setup.alpha = alpha;
  setup.step_size = 1;
  const Predictions predicted = predictions_of(sample.fit(setup), sample);
  std::map<double, std::vector<double>> leaves;
  for (std::size_t row = 0; row < 3000; ++row) leaves[predicted[0][row]].push_back(sample.labels[row]);
  CHECK(leaves.size() > 4);
  for (auto& [value, labels] : leaves) {
    std::ranges::sort(labels);
    const double position = alpha * static_cast<double>(labels.size());
    const double middle = (labels[static_cast<std::size_t>(std::ceil(position)) - 1] +
                           labels[static_cast<std::size_t>(position)]) /
                          2;
    CHECK_THAT(value, WithinAbs(middle, 1e-12));
  }
}

TEST_CASE("absolute loss learns a label that is mostly one value") {
  Sample sample = awkward_sample(9, 2000, 2);
  for (std::size_t row = 0; row < 2000; ++row)
    sample.labels[row] = sample.columns[1][row] == 3 && row % 9 != 0 ? 10 : 0;
  Setup setup(Method::boosting);
  setup.minimise(GENERATE("absolute", "huber"));
  setup.alpha = 0.5;
  const Predictions predicted = predictions_of(sample.fit(setup), sample);
  CHECK(std::ranges::max(predicted[0]) > 8.5);
}

TEST_CASE("three classes split categories into any sets, and their shares add up to 1") {
  Sample sample{.columns = {generate(900, [](std::size_t row) { return static_cast<double>(row % 9); })},
                .categories = {9},
                .labels = generate(900, [](std::size_t row) { return static_cast<double>(row % 3); }),
                .mask = RowMask(900, 1),
                .classes = 3};
  const Ensemble tree = sample.fit(Setup(Method::tree));
  CHECK(tree.trees[0].nodes.size() == 5);
  const Predictions shares = predictions_of(tree, sample);
  for (std::size_t row = 0; row < 9; ++row) CHECK(shares[row % 3][row] == 1);

  const Sample deep = sample_for({.classes = 3}, 5000);
  const Predictions blended = predictions_of(deep.fit(with_shape(Method::forest, 12, 3, 3)), deep);
  for (std::size_t row = 0; row < 5000; row += 50)
    CHECK_THAT(blended[0][row] + blended[1][row] + blended[2][row], WithinAbs(1, 1e-14));
}

TEST_CASE("the out-of-bag error is that of the trees that did not draw each row", "[ranks]") {
  const Communicator self = Communicator::self();
  const Sample sample = sample_for({.classes = GENERATE(std::size_t{0}, std::size_t{2})}, 1500);
  const Ensemble forest = sample.fit(with_shape(Method::forest, 12, 3, 5), {.summarize = true});

  std::vector<double> totals(1500);
  std::vector<double> counts(1500);
  Bagging bagging = Bagging::with_replacement(1, 1);
  for (std::size_t tree = 0; tree < 5; ++tree) {
    const std::uint8_t* drawn = bagging.draw(self, Share::of(1500, self), sample.mask, tree);
    for (std::size_t row = 0; row < 1500; ++row) {
      totals[row] += drawn[row] == 0 ? walk(forest.trees[tree], sample, row) : 0;
      counts[row] += drawn[row] == 0 ? 1 : 0;
    }
  }
  const auto rows = 1500 - std::ranges::count(counts, 0);
  double loss = 0;
  for (std::size_t row = 0; row < 1500; ++row) {
    if (counts[row] == 0) continue;
    const double mean = forest.bases[0] + totals[row] / counts[row];
    loss += std::pow((sample.classes == 0 ? mean
                      : mean > 0.5        ? 1
                                          : 0) -
                         sample.labels[row],
                     2) /
            static_cast<double>(rows);
  }
  const OutOfBag found = forest.out_of_bag.value_or(OutOfBag());
  CHECK(found.rows == rows);
  CHECK_THAT(found.error, WithinRel(sample.classes == 0 ? std::sqrt(loss) : loss, 1e-12));
}

}  // namespace
}  // namespace wearcast::test
