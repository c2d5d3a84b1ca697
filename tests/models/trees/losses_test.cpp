// Weights, classes and boosting's other losses. tests/cli compares them with scikit-learn and LightGBM.

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "reference.hpp"
#include "support/catch.hpp"
#include "support/support.hpp"
#include "trees/sampling.hpp"

namespace wearcast::test {
namespace {

struct Kind {
  Learner learner;
  std::size_t classes;
  const char* name;
  const char* value;

  Parameters parameters() const {
    return defaults_of(learner)
        .set("num-trees", std::int64_t{3})
        .set("min-instances-per-node", std::int64_t{1})
        .set(name, value);
  }
};

constexpr std::array<Kind, 12> kKinds{{{Learner::tree, 0, "impurity", "variance"},
                                       {Learner::tree, 2, "impurity", "entropy"},
                                       {Learner::tree, 4, "impurity", "gini"},
                                       {Learner::forest, 0, "impurity", "variance"},
                                       {Learner::forest, 3, "impurity", "entropy"},
                                       {Learner::boosting, 0, "loss", "squared"},
                                       {Learner::boosting, 0, "loss", "absolute"},
                                       {Learner::boosting, 0, "loss", "huber"},
                                       {Learner::boosting, 0, "loss", "quantile"},
                                       {Learner::boosting, 0, "loss", "aft"},
                                       {Learner::boosting, 2, "loss", "logistic"},
                                       {Learner::boosting, 3, "loss", "logistic"}}};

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
  predict_stages(ensemble, sample.design(Communicator::self()), nullptr, std::array{ensemble.rounds()},
                 [&](Predictions stage) { all = std::move(stage); });
  return all;
}

TEST_CASE("every loss gives the same trees on any ranks and SIMD target, and after a stop", "[ranks]") {
  const bool awkward = GENERATE(false, true);
  for (const Kind& kind : kKinds) {
    CAPTURE(awkward, kind.classes, kind.value);
    Sample sample = sample_for(kind, 2500);
    Parameters parameters = kind.parameters();
    if (awkward) {
      sample.weights =
          generate(2500, [](std::size_t row) { return 0.1 + static_cast<double>(row % 13) / 3; });
      std::fill_n(sample.mask.begin() + 200, 900, 0);
      parameters.set("subsampling-rate", 0.7).set("max-depth", std::int64_t{9});
    }
    const Ensemble alone = sample.fit(kind.learner, parameters, keep_going, {}, Communicator::self());
    on_each_simd_target([&](const std::string& /*target*/) {
      CHECK(first_difference(sample.fit(kind.learner, parameters), alone) == "none");
    });
    const Ensemble partial =
        sample.fit(kind.learner, parameters, [](auto done, auto /*limit*/) { return done < 2; });
    CHECK(first_difference(sample.fit(kind.learner, parameters, keep_going, partial), alone) == "none");
  }
}

TEST_CASE("a whole weight counts as that many rows") {
  for (const Kind& kind : kKinds) {
    // A forest draws the copies of a row one by one.
    if (kind.learner == Learner::forest) continue;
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
    const Parameters parameters = kind.parameters().set("max-depth", std::int64_t{2});
    const Predictions found = predictions_of(weighted.fit(kind.learner, parameters), weighted);
    const Predictions expected = predictions_of(repeated.fit(kind.learner, parameters), weighted);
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
  for (const Learner learner : {Learner::tree, Learner::boosting})
    CHECK(sample.fit(learner, defaults_of(learner).set("num-trees", std::int64_t{1})).trees[0].nodes.size() ==
          3);
}

TEST_CASE("a whole step of quantile boosting takes each leaf to its rows' quantile", "[ranks]") {
  const Sample sample = awkward_sample(9, 3000, 9);
  const double alpha = GENERATE(0.1, 0.5, 0.75);
  const Parameters parameters = defaults_of(Learner::boosting)
                                    .set("loss", "quantile")
                                    .set("alpha", alpha)
                                    .set("step-size", 1.0)
                                    .set("num-trees", std::int64_t{1})
                                    .set("max-depth", std::int64_t{GENERATE(3, 11)});
  const Predictions predicted = predictions_of(sample.fit(Learner::boosting, parameters), sample);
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
  const Parameters parameters =
      defaults_of(Learner::boosting).set("loss", GENERATE("absolute", "huber")).set("alpha", 0.5);
  const Predictions predicted = predictions_of(sample.fit(Learner::boosting, parameters), sample);
  CHECK(std::ranges::max(predicted[0]) > 8.5);
}

TEST_CASE("three classes split categories into any sets, and their shares add up to 1") {
  Sample sample{.columns = {generate(900, [](std::size_t row) { return static_cast<double>(row % 9); })},
                .categories = {9},
                .labels = generate(900, [](std::size_t row) { return static_cast<double>(row % 3); }),
                .mask = RowMask(900, 1),
                .classes = 3};
  const Ensemble tree = sample.fit(Learner::tree, defaults_of(Learner::tree));
  CHECK(tree.trees[0].nodes.size() == 5);
  const Predictions shares = predictions_of(tree, sample);
  for (std::size_t row = 0; row < 9; ++row) CHECK(shares[row % 3][row] == 1);

  const Sample deep = sample_for({.classes = 3}, 5000);
  const Predictions blended = predictions_of(
      deep.fit(Learner::forest, defaults_of(Learner::forest).set("num-trees", std::int64_t{3})), deep);
  for (std::size_t row = 0; row < 5000; row += 50)
    CHECK_THAT(blended[0][row] + blended[1][row] + blended[2][row], WithinAbs(1, 1e-14));
}

TEST_CASE("the out-of-bag error is that of the trees that did not draw each row", "[ranks]") {
  const Communicator world = Communicator::world();
  const Communicator self = Communicator::self();
  const Sample sample = sample_for({.classes = GENERATE(std::size_t{0}, std::size_t{2})}, 1500);
  const Parameters parameters = defaults_of(Learner::forest).set("num-trees", std::int64_t{5});
  const Ensemble forest = sample.fit(Learner::forest, parameters);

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
  const OutOfBag found = out_of_bag(world,
                                    {sample.design(world),
                                     {share_of(sample.labels, world)},
                                     share_of(sample.mask, world),
                                     {},
                                     sample.classes},
                                    parameters, forest)
                             .value_or(OutOfBag());
  CHECK(found.rows == rows);
  CHECK_THAT(found.error, WithinRel(sample.classes == 0 ? std::sqrt(loss) : loss, 1e-12));
}

}  // namespace
}  // namespace wearcast::test
