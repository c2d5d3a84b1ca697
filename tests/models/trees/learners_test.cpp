#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <map>
#include <sstream>

#include "reference.hpp"
#include "support/catch.hpp"
#include "support/support.hpp"
#include "trees/grower/grower.hpp"
#include "wearcast/core/random.hpp"

namespace wearcast::test {
namespace {

constexpr std::array kMethods{Method::tree, Method::forest, Method::boosting};

void check_against_reference(const Sample& sample, const Setup& setup) {
  CAPTURE(setup.method);
  const Ensemble found = sample.fit(setup);
  // The reference is slow, and there may be more ranks than cores.
  if (!Communicator::world().is_root()) return;
  CHECK(first_difference(found, reference_fit(sample, setup)) == "none");
}

void check_scoring(const Ensemble& ensemble, const Sample& sample, const RowMask& wanted) {
  const Communicator self = Communicator::self();
  Predictions outputs(1, Buffer<double>(wanted.size(), 0.5));
  add_outputs(ensemble.trees, sample.design(self), outputs, &wanted);
  const Buffer<double>& totals = outputs[0];
  std::size_t wrong = 0;
  for (std::size_t row = 0; row < totals.size(); ++row) {
    double expected = 0.5;
    for (const Tree& tree : ensemble.trees) expected += walk(tree, sample, row);
    wrong += wanted[row] != 0 && totals[row] != expected ? 1 : 0;
  }
  CHECK(wrong == 0);
}

TEST_CASE("random problems give the reference's trees exactly", "[ranks]") {
  const std::uint32_t cases = Communicator::world().size() == 1 ? 390 : 78;
  for (std::uint32_t seed = 1; seed <= cases; ++seed) {
    CAPTURE(seed);
    const Random random(seed, Purpose::tool_wear);
    std::uint64_t draws = 0;
    const auto any_of = [&]<class T>(std::initializer_list<T> values) {
      return values.begin()[random.below(values.size(), 0, draws++)];
    };
    const std::size_t features = any_of({1U, 2U, 3U, 9U, 12U, 13U, 16U, 17U, 25U, 40U, 60U});
    const std::size_t rows =
        features > 9 ? any_of({300U, 1100U}) : any_of({1U, 3U, 40U, 2000U, 4097U, 9000U});
    Sample sample = awkward_sample(seed, rows, features);
    const double unit = any_of({1.0, 1.0, 1e-9, 1e9});
    const bool tied = any_of({false, false, true});
    const double offset = any_of({0.0, 1e6});
    const int masking = any_of({0, 1, 2});
    for (std::size_t row = 0; row < rows; ++row) {
      double& label = sample.labels[row];
      label = ((tied ? std::round(label / 2) : label) + offset) * unit;
      const bool left_out = masking == 1 ? row % 3 == 1 : masking == 2 && row > 0 && row < rows / 2;
      sample.mask[row] = left_out ? 0 : 1;
      if (left_out) label = kMissing;
    }
    const Method method = kMethods.at(seed % 3);
    Setup setup = with_shape(method, seed % 13, any_of({1, 1, 4, 30}), 3);
    setup.max_bins = any_of({2, 17, 255, 255});
    setup.min_gain = any_of({0.0, 0.0, 0.02}) * unit * unit;
    if (method != Method::tree) {
      setup.seed = seed;
      setup.subsampling_rate = any_of({1.0, 1.0, 0.6, 0.05});
      setup.step_size = any_of({0.1, 1.0});
      setup.feature_subset = any_of({"auto", "all", "onethird", "sqrt", "1", "0.5"});
    }
    check_against_reference(sample, setup);
  }
}

TEST_CASE("every SIMD target gives the reference's trees and scores", "[ranks]") {
  Sample sample = awkward_sample(9, 8300, 6);
  // Without categories, every level is routed by vectors.
  if (GENERATE(true, false)) sample.categories.assign(6, 0);
  for (const Method method : {Method::forest, Method::boosting}) {
    const Setup setup = with_shape(method, method == Method::forest ? 10 : 8, 2, 2);
    const Ensemble expected = reference_fit(sample, setup);
    on_each_simd_target([&](const std::string& target) {
      CAPTURE(method, target);
      CHECK(first_difference(sample.fit(setup), expected) == "none");
      check_scoring(expected, sample, sample.mask);
    });
  }
}

TEST_CASE("nodes too large for packed counts give the reference's trees", "[ranks]") {
  Sample sample = awkward_sample(9, 2 * kMostPackedRows + 20000, 3);
  // Both of the root's children are then too large, and their sums are near the limit of a word.
  for (std::size_t row = 0; row < sample.labels.size(); ++row) {
    sample.labels[row] += 2 * row < sample.labels.size() ? -1010 : 1010;
  }
  for (const Method method : kMethods) check_against_reference(sample, with_shape(method, 3, 1, 1));
}

TEST_CASE("roots derived from the tree before give the reference's trees", "[ranks]") {
  // The second has packed histograms, and on several ranks is copied to each.
  const Sample sample =
      GENERATE(true, false) ? awkward_sample(9, kMostPackedRows + 9000, 3) : awkward_sample(9, 5000, 14);
  const auto [depth, leaf_rows, step] =
      GENERATE(table<std::int64_t, std::int64_t, double>({{1, 1, 1}, {3, 1, 0.1}, {4, 15000, 0.5}}));
  CAPTURE(depth);
  Setup setup = with_shape(Method::boosting, depth, std::min(leaf_rows, std::ssize(sample.labels) / 5), 4);
  setup.step_size = step;
  check_against_reference(sample, setup);
}

TEST_CASE("a derived root holds the largest steps of very many rows") {
  // The second feature has one bin for most rows, whose sum of steps would not fit a packed word.
  constexpr std::size_t kRows = 400000;
  Sample sample{.columns = {generate(kRows, [](std::size_t row) { return row % 9 < 4 ? 0.0 : 1.0; }),
                            generate(kRows, [](std::size_t row) { return row % 100 == 0 ? 0.0 : 1.0; })},
                .categories = {0, 0},
                .mask = RowMask(kRows, 1)};
  for (std::size_t row = 0; row < kRows; ++row)
    sample.labels.push_back(0.9 * sample.columns[0][row] + 0.01 * sample.columns[1][row] +
                            static_cast<double>(row % 7) / 100);
  Setup setup = with_shape(Method::boosting, 1, 1, 2);
  setup.step_size = 1;
  check_against_reference(sample, setup);
}

TEST_CASE("errors that outgrow their first format give the reference's trees", "[ranks]") {
  // The last row shares its leaf with labels at the other extreme, so its error nearly doubles.
  Sample sample{.columns = {generate(2000, [](std::size_t row) { return row < 1000 ? 0.0 : 1.0; })},
                .categories = {0},
                .mask = RowMask(2000, 1)};
  for (std::size_t row = 0; row < 2000; ++row)
    sample.labels.push_back((row < 1000 || row == 1999 ? 0.9 : -0.9) + static_cast<double>(row % 97) / 1000);
  Setup setup = with_shape(Method::boosting, 1, 1, 6);
  setup.step_size = 0.5;
  check_against_reference(sample, setup);
}

TEST_CASE("many rows with few of many features give the reference's trees", "[ranks]") {
  const Sample sample = awkward_sample(2, kMostPackedRows + 5000, kFewFeatures + 1);
  for (const Method method : {Method::forest, Method::boosting}) {
    Setup setup = with_shape(method, 2, 1, 2);
    setup.feature_subset = "2";
    check_against_reference(sample, setup);
  }
}

TEST_CASE("a label of 1e12 leaves the fit of the other rows intact", "[ranks]") {
  Sample sample{.columns = {generate(2000, [](std::size_t row) { return static_cast<double>(row % 8); })},
                .categories = {0},
                .mask = RowMask(2000, 1)};
  for (const double value : sample.columns[0]) sample.labels.push_back(0.001 * value);
  sample.columns[0].back() = 8;
  sample.labels.back() = 1e12;
  for (const Method method : {Method::tree, Method::forest}) {
    const Setup setup = with_shape(method, 6, 1, 5);
    check_against_reference(sample, setup);
    const Ensemble ensemble = sample.fit(setup);
    // A forest keeps 20 binary digits of the labels' spread, and a tree 48.
    const double margin = std::ldexp(0.007, method == Method::tree ? -48 : -20);
    for (std::size_t row = 0; row < 8; ++row) {
      CHECK_THAT(predict_by_walking(ensemble, sample, row), WithinAbs(sample.labels[row], margin));
    }
  }
}

TEST_CASE("going on from a stopped fit equals an unbroken fit", "[ranks]") {
  Sample sample = awkward_sample(9, 5000, 9);
  std::fill_n(sample.mask.begin() + 100, 700, 0);
  for (const Method method : {Method::forest, Method::boosting}) {
    Setup setup = with_shape(method, 5, 3, 7);
    setup.subsampling_rate = 0.7;
    MemoryCheckpoint checkpoint;
    const auto stop = [](auto done, auto /*limit*/) { return done < 3; };
    CHECK(sample.fit(setup, {.observer = stop, .checkpoint = &checkpoint}).trees.size() == 3);
    // An observer that stops at once shows what was resumed.
    const auto never = [](auto /*done*/, auto /*limit*/) { return false; };
    CHECK(sample.fit(setup, {.observer = never, .checkpoint = &checkpoint}).trees.size() == 3);
    CHECK(first_difference(sample.fit(setup, {.checkpoint = &checkpoint}), sample.fit(setup)) == "none");
  }
}

TEST_CASE("scoring equals a walk over raw values, also on and next to thresholds") {
  const std::int64_t depth = GENERATE(0, 1, 4, 7, 8, 9, 20);
  CAPTURE(depth);
  const Ensemble forest = awkward_sample(9, 6000, 9).fit(with_shape(Method::forest, depth, 1, 4));
  Sample fresh = awkward_sample(18, 9001, 9);
  std::size_t row = 0;
  for (const Node& node : forest.trees[0].nodes) {
    if (node.is_leaf() || node.categories >= 0 || node.value == kAboveAll) continue;
    for (const double value : {node.value, std::nextafter(node.value, 1e9), kMissing, -1e300, 1e300}) {
      fresh.columns[static_cast<std::size_t>(node.feature)][row++ % 9001] = value;
    }
  }
  check_scoring(forest, fresh, fresh.mask);
  RowMask wanted(9001, 0);
  for (const std::size_t i : {77U, 78U, 4172U, 4173U, 8300U}) wanted[i] = 1;
  check_scoring(forest, fresh, wanted);
}

TEST_CASE("predictions and importances agree with scikit-learn", "[ranks]") {
  // make_expected.py writes the file.
  std::ifstream file(WEARCAST_TESTS_DIR "/models/trees/data/expected.txt");
  std::map<std::string, std::vector<double>> lines;
  for (std::string line, name, word; std::getline(file, line);) {
    std::istringstream words(line);
    for (words >> name; words >> word;) lines[name].push_back(std::stod(word));
  }
  const auto check = [&](const std::string& name, Method method, const char* last_column, double margin) {
    CAPTURE(name);
    const Sample sample{{lines.at("a"), lines.at("b"), lines.at("c"), lines.at(last_column)},
                        {0, 0, 0, 0},
                        lines.at("y"),
                        RowMask(lines.at("y").size(), 1)};
    const Ensemble ensemble = sample.fit(with_shape(method, method == Method::tree ? 6 : 3, 12, 20));
    double worst = 0;
    for (std::size_t row = 0; row < sample.labels.size(); ++row) {
      worst = std::max(worst, std::abs(predict_by_walking(ensemble, sample, row) - lines.at(name).at(row)));
    }
    CHECK(worst < margin);
    for (std::size_t j = 0; j < 4; ++j) {
      CHECK_THAT(ensemble.importances()[j], WithinAbs(lines.at(name + "_importances").at(j), margin));
    }
  };
  check("tree", Method::tree, "d", 1e-12);
  check("tree_with_gaps", Method::tree, "d_with_gaps", 1e-12);
  // Residuals below 16, and the outputs, are rounded to multiples of 2^-26.
  check("boosting", Method::boosting, "d", 0x1p-25);
}

}  // namespace
}  // namespace wearcast::test
