#include "reference.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>

#include "support/support.hpp"
#include "trees/grower/grower.hpp"
#include "trees/losses/squared_error.hpp"
#include "wearcast/table/statistics.hpp"

namespace wearcast::test {
namespace {

using Rows = std::vector<std::size_t>;

struct PlainNode {
  Node node;
  double gain = 0;
  CategorySet left_categories;
  std::vector<PlainNode> children;
};

void add(RowTotals& cell, const RowTotals& other) {
  cell.rows += other.rows;
  cell.sums.resize(std::max(cell.sums.size(), other.sums.size()));
  for (std::size_t channel = 0; channel < other.sums.size(); ++channel)
    cell.sums[channel] += other.sums[channel];
}

struct PlainBuilder {
  const Sample& sample;
  const std::vector<FeatureBins>& bins;
  const GrowthSettings& settings;
  SquaredError criterion;
  std::size_t tree;
  /// What each row adds to its node.
  std::vector<RowTotals> cells;

  double gain_of(const RowTotals& left, const RowTotals& total) const {
    if (std::min(left.rows, total.rows - left.rows) < settings.fewest_leaf_rows) return 0;
    const auto rows = static_cast<double>(left.rows);
    std::vector<double> sums((left.sums.size() - 1) * LeftSides::kStride + 1);
    for (std::size_t i = 0; i < left.sums.size(); ++i)
      sums[i * LeftSides::kStride] = static_cast<double>(left.sums[i]);
    double gain = 0;
    criterion.gains({1, &rows, sums.data()}, total, &gain);
    return gain;
  }

  /// Sends the bins of `order` up to `last` left.
  PlainNode split_after(std::uint32_t feature, const Rows& order, std::size_t last, bool missing_left) const {
    PlainNode split{.node = {.feature = static_cast<std::int32_t>(feature), .missing_left = missing_left}};
    if (sample.categories[feature] == 0) {
      split.node.value =
          last + 1 == order.size() ? kAboveAll : bins[feature].edges[(order[last] + order[last + 1] - 1) / 2];
    }
    for (std::size_t category = 0; category < sample.categories[feature]; ++category) {
      const auto place = static_cast<std::size_t>(std::ranges::find(order, category) - order.begin());
      split.left_categories[category] = place == order.size() ? missing_left : place <= last;
    }
    return split;
  }

  void try_feature(std::uint32_t feature, const Rows& rows, const RowTotals& total, PlainNode& best) const {
    const std::vector<double>& edges = bins[feature].edges;
    std::map<std::size_t, RowTotals> by_bin;
    RowTotals missing;
    for (const std::size_t row : rows) {
      const double value = sample.columns[feature][row];
      const auto bin = static_cast<std::size_t>(std::ranges::lower_bound(edges, value) - edges.begin());
      add(is_missing(value) ? missing : by_bin[bin], cells[row]);
    }
    Rows order;
    for (const auto& entry : by_bin) order.push_back(entry.first);
    if (sample.categories[feature] > 0) {
      std::ranges::stable_sort(order, {}, [&](std::size_t bin) { return criterion.output(by_bin[bin], 0); });
    }
    for (const bool missing_left : {false, true}) {
      RowTotals left = missing_left ? missing : RowTotals{};
      for (std::size_t last = 0; last < order.size(); ++last) {
        add(left, by_bin[order[last]]);
        const double gain = gain_of(left, total);
        if (gain <= best.gain) continue;
        best =
            split_after(feature, order, last, missing.rows > 0 ? missing_left : 2 * left.rows >= total.rows);
        best.gain = gain;
      }
    }
  }

  PlainNode best_split(const Rows& rows, const RowTotals& total, NodePath path) const {
    const std::size_t own = settings.features_per_node;
    const std::vector<std::uint32_t> features = feature_order(settings, bins.size(), tree, path);
    // A node that its own features cannot split tries the others, unless it has few out of many.
    const bool tries_others = bins.size() <= kFewFeatures || 3 * (own - 1) >= bins.size();
    PlainNode best;
    for (std::size_t i = 0; i < features.size(); ++i) {
      if (i < own || (tries_others && best.gain == 0)) try_feature(features[i], rows, total, best);
    }
    if (best.gain * criterion.gain_unit() / static_cast<double>(total.rows) < settings.least_gain) return {};
    return best;
  }

  bool goes_left(const PlainNode& split, std::size_t row) const {
    const auto feature = static_cast<std::size_t>(split.node.feature);
    const double value = sample.columns[feature][row];
    if (is_missing(value)) return split.node.missing_left;
    if (sample.categories[feature] > 0) return split.left_categories[static_cast<std::size_t>(value)];
    return value <= split.node.value;
  }

  PlainNode grow(const Rows& rows, std::size_t depth, NodePath path) const {
    RowTotals total;
    for (const std::size_t row : rows) add(total, cells[row]);
    PlainNode grown = depth < settings.max_depth ? best_split(rows, total, path) : PlainNode{};
    grown.node.rows = total.rows;
    if (grown.node.is_leaf()) {
      grown.node.value = criterion.output(total, 0);
      return grown;
    }
    Rows left;
    Rows right;
    for (const std::size_t row : rows) (goes_left(grown, row) ? left : right).push_back(row);
    grown.children.push_back(grow(left, depth + 1, 2 * path));
    grown.children.push_back(grow(right, depth + 1, 2 * path + 1));
    return grown;
  }

  void append(const PlainNode& root, const std::function<double(double)>& leaf_value,
              Ensemble& ensemble) const {
    Tree& flat = ensemble.trees.emplace_back();
    std::vector<double> gains(bins.size());
    std::vector<const PlainNode*> queue{&root};
    for (std::size_t i = 0; i < queue.size(); ++i) {
      const PlainNode& next = *queue[i];
      Node& node = flat.nodes.emplace_back(next.node);
      if (node.is_leaf()) {
        node.value = leaf_value(node.value);
        continue;
      }
      const auto feature = static_cast<std::size_t>(node.feature);
      gains[feature] += next.gain;
      node.left = static_cast<std::uint32_t>(queue.size());
      for (const PlainNode& child : next.children) queue.push_back(&child);
      if (sample.categories[feature] == 0) continue;
      node.categories = static_cast<std::int32_t>(flat.left_categories.size());
      flat.left_categories.push_back(next.left_categories);
    }
    const double total = std::accumulate(gains.begin(), gains.end(), 0.0);
    for (std::size_t j = 0; j < gains.size() && total > 0; ++j) {
      ensemble.gains[j] += ensemble.averaged ? gains[j] / total : gains[j] * criterion.gain_unit();
    }
  }
};

FixedPoint format_of(const Sample& sample, const std::vector<double>& values, double centre, double spread,
                     int bits) {
  double largest = 0;
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (sample.mask[row] != 0) largest = std::max(largest, std::abs(values[row] - centre));
  }
  return FixedPoint::holding(largest, spread, bits);
}

/// Sets each drawn row's cell, and lists those rows.
Rows draw_rows(const std::vector<double>& values, double centre, FixedPoint format,
               const std::uint8_t* weights, PlainBuilder& builder) {
  Rows rows;
  Targets digits;
  builder.cells.resize(values.size());
  for (std::size_t row = 0, position = 0; row < values.size(); ++row) {
    if (builder.sample.mask[row] == 0) continue;
    RowTotals& cell = builder.cells[row];
    cell.rows = weights == nullptr ? 1 : weights[position++];
    const double centred = values[row] - centre;
    format.encode({&centred, 1}, digits);
    for (const auto& channel : digits.channels) cell.sums.push_back(channel[0] * cell.rows);
    if (cell.rows > 0) rows.push_back(row);
  }
  return rows;
}

}  // namespace

Ensemble reference_fit(const Sample& sample, Setup setup) {
  const Method method = setup.method;
  const Communicator self = Communicator::self();
  const bool single = method == Method::tree;
  const bool boosts = method == Method::boosting;
  const Design design = sample.design(self);
  const Rows sampled = sample_rows(self, design.share, sample.mask, kSampleRows);
  const auto bins = fit_bins(self, design, sampled, static_cast<std::size_t>(setup.max_bins));
  std::vector<double> sorted = gather_rows(self, sample.labels, sampled);
  std::ranges::sort(sorted);
  const LabelScale label_scale = LabelScale::of(sorted);
  if (setup.feature_subset == "auto") setup.feature_subset = boosts ? "all" : "onethird";
  const GrowthSettings settings = setup.growth(bins.size());
  const double rate = setup.subsampling_rate;
  Bagging bagging = (boosts ? Bagging::without_replacement : Bagging::with_replacement)(rate, settings.seed);

  const int bits = single ? 48 : 20;
  std::vector<double> targets = sample.labels;
  const bool centred = method == Method::forest &&
                       format_of(sample, targets, label_scale.centre, label_scale.spread, bits).channels == 1;
  const double centre = centred ? label_scale.centre : 0;
  Ensemble ensemble{.bases = {centre}, .averaged = !boosts, .gains = std::vector<double>(bins.size())};
  if (boosts) {
    ensemble.bases[0] = moments(self, sample.labels, sample.mask).mean;
    for (double& target : targets) target = ensemble.bases[0] - target;
  }
  // Boosting rounds to the unit of its first format, and keeps that format while it holds the errors.
  const FixedPoint first = format_of(sample, targets, centre, label_scale.spread, bits);
  const bool rounds = boosts && first.channels == 1;
  const auto round = [&](double value) {
    return rounds ? std::nearbyint(value / first.unit()) * first.unit() : value;
  };
  std::ranges::transform(targets, targets.begin(), round);
  const double factor = boosts ? -setup.step_size : 1;
  const auto trees = static_cast<std::size_t>(setup.rounds);
  for (std::size_t tree = 0; tree < trees; ++tree) {
    FixedPoint format = format_of(sample, targets, centre, label_scale.spread, bits);
    if (rounds && format.exponent <= first.exponent) format = first;
    PlainBuilder builder{sample, bins, settings, SquaredError(format), tree};
    const bool takes_all = single || (boosts && rate == 1);
    const std::uint8_t* weights = takes_all ? nullptr : bagging.draw(self, design.share, sample.mask, tree);
    const Rows rows = draw_rows(targets, centre, format, weights, builder);
    builder.append(
        builder.grow(rows, 0, 1), [&](double mean) { return round(factor * mean); }, ensemble);
    for (std::size_t row = 0; boosts && row < targets.size(); ++row) {
      targets[row] += walk(ensemble.trees.back(), sample, row);
    }
  }
  return ensemble;
}

}  // namespace wearcast::test
