#include "wearcast/core/format.hpp"

#include <algorithm>
#include <cmath>

#include "reference.hpp"
#include "support/support.hpp"
#include "wearcast/core/random.hpp"

namespace wearcast::test {
namespace {

std::string spell(const Node& node) {
  return fmt::format("feature {}, value {}, left {}, set {}, missing left {}, rows {}", node.feature,
                     node.value, node.left, node.categories, node.missing_left, node.rows);
}

}  // namespace

Setup::Setup(Method chosen) : method(chosen) {
  TreeSettings& shared = *this;
  if (method == Method::tree) shared = TreeSettings();
  if (method == Method::forest) {
    const ForestSettings forest;
    shared = static_cast<const TreeSettings&>(forest);
  }
}

void Setup::minimise(const std::string& name) {
  if (method == Method::boosting) {
    loss = settings_of<BoostingSettings>(Parameters().set("loss", name)).loss;
  } else {
    impurity = settings_of<SingleTreeSettings>(Parameters().set("impurity", name)).impurity;
  }
}

Setup with_shape(Method method, std::int64_t depth, std::int64_t leaf_rows, std::int64_t rounds) {
  Setup setup(method);
  setup.max_depth = depth;
  setup.min_leaf_rows = leaf_rows;
  if (method != Method::tree) setup.rounds = rounds;
  return setup;
}

void MemoryCheckpoint::resume(const Reader& read) {
  std::string_view rest = bytes_;
  for (const std::size_t steps : std::span(steps_).subspan(1)) read(rest, steps);
}

void MemoryCheckpoint::record(std::size_t steps, const Writer& write) {
  if (steps == steps_.back()) return;
  write(bytes_, steps_.back());
  steps_.push_back(steps);
}

Design Sample::design(const Communicator& comm) const {
  Design design{.share = Share::of(std::ssize(labels), comm)};
  for (std::size_t j = 0; j < columns.size(); ++j) {
    design.features.push_back({.name = fmt::format("x{}", j),
                               .source = {columns[j].data() + design.share.first_row, design.share.rows},
                               .categories = categories[j]});
  }
  return design;
}

Ensemble Sample::fit(const Setup& setup, FitOptions options, const Communicator& world) const {
  const Design my_design = design(world);
  const std::vector<double> my_labels = share_of(labels, world);
  const RowMask my_mask = share_of(mask, world);
  const std::vector<double> my_weights = share_of(weights, world);
  const RowMask my_failed = share_of(failed, world);
  const Examples examples{my_design, {my_labels}, my_mask, weights.empty() ? OptionalColumn() : my_weights,
                          classes,   &my_failed};
  const RowMask my_held_out = options.held_out != nullptr ? share_of(*options.held_out, world) : RowMask();
  if (options.held_out != nullptr) options.held_out = &my_held_out;
  const auto fit_with = [&](auto settings) {
    settings.settle({.classes = classes});
    return fit_ensemble(world, examples, settings, options);
  };
  if (setup.method == Method::boosting) return fit_with(static_cast<const BoostingSettings&>(setup));
  ForestSettings forest;
  static_cast<TreeSettings&>(forest) = static_cast<const TreeSettings&>(setup);
  forest.impurity = setup.impurity;
  return fit_with(forest);
}

Sample awkward_sample(std::uint32_t seed, std::size_t rows, std::size_t features) {
  const Random random(seed, Purpose::sensor_noise);
  Sample sample{.labels = generate(rows, [&](std::size_t row) { return random.normal(1000, row); }),
                .mask = RowMask(rows, 1)};
  for (std::size_t j = 0; j < features; ++j) {
    const std::size_t kind = (j + seed) % 9;
    const std::size_t categories = kind == 4 ? 5 : kind == 7 ? kMostBins : 0;
    const auto value = [&](std::size_t row) {
      const double draw = random.uniform(j, row);
      const double age = static_cast<double>(row) / static_cast<double>(rows);
      if (kind == 0) return age > 0.3 && age < 0.4 ? kMissing : age;
      if (kind == 1) return std::floor(4 * draw);
      if (kind == 2) return draw < 0.2 ? kMissing : random.normal(j + 100, row);
      if (kind == 3 && j > 0) return sample.columns[j - 1][row];
      if (kind == 4) return draw < 0.1 ? kMissing : static_cast<double>(random.below(5, j + 100, row));
      if (kind == 6) return draw < 0.5 ? kMissing : 7;
      // Most of these categories are on one rank only.
      if (kind == 7) return std::floor(245 * age + 10 * draw);
      return draw;
    };
    sample.columns.push_back(generate(rows, value));
    sample.categories.push_back(categories);
    for (std::size_t row = 0; row < rows; ++row) {
      const double cell = sample.columns[j][row];
      sample.labels[row] += is_missing(cell) ? random.normal(2000, j) : std::fmod(3 * cell, 2.3);
    }
  }
  return sample;
}

double walk(const Tree& tree, const Sample& sample, std::size_t row) {
  const Node* node = tree.nodes.data();
  while (!node->is_leaf()) {
    const double value = sample.columns[static_cast<std::size_t>(node->feature)][row];
    bool left = value <= node->value;
    if (is_missing(value)) {
      left = node->missing_left;
    } else if (node->categories >= 0) {
      left =
          tree.left_categories[static_cast<std::size_t>(node->categories)][static_cast<std::size_t>(value)];
    }
    node = &tree.nodes[node->left + (left ? 0 : 1)];
  }
  return node->value;
}

double predict_by_walking(const Ensemble& ensemble, const Sample& sample, std::size_t row) {
  double total = 0;
  for (const Tree& tree : ensemble.trees) total += walk(tree, sample, row);
  return ensemble.bases[0] + total / (ensemble.averaged ? static_cast<double>(ensemble.trees.size()) : 1);
}

std::string first_difference(const Ensemble& found, const Ensemble& expected) {
  for (std::size_t tree = 0; tree < std::min(found.trees.size(), expected.trees.size()); ++tree) {
    const std::vector<Node>& nodes = found.trees[tree].nodes;
    const auto [node, wanted] = std::ranges::mismatch(nodes, expected.trees[tree].nodes);
    if (node != nodes.end() && wanted != expected.trees[tree].nodes.end()) {
      return fmt::format("tree {}, node {}: {}, not {}", tree, node - nodes.begin(), spell(*node),
                         spell(*wanted));
    }
  }
  if (found.trees != expected.trees) return "the number of trees, or their categories";
  return found == expected ? "none" : "the base or the gains";
}

}  // namespace wearcast::test
