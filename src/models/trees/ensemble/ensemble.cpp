#include "trees/ensemble/ensemble.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <numeric>

#include "trees/ensemble/tile_tree.hpp"

namespace wearcast::trees {
namespace {

std::vector<std::size_t> features_used(std::span<const Tree> trees, std::size_t features) {
  std::vector<bool> is_used(features);
  for (const Tree& tree : trees) {
    for (const Node& node : tree.nodes) {
      if (!node.is_leaf()) is_used[static_cast<std::size_t>(node.feature)] = true;
    }
  }
  std::vector<std::size_t> used;
  for (std::size_t feature = 0; feature < features; ++feature) {
    if (is_used[feature]) used.push_back(feature);
  }
  return used;
}

using OutputAdder = std::function<void(const Design& design, Predictions& totals, const RowMask* wanted)>;

/// `add_outputs` for one design after another, with the trees laid out just once. `layout` needs no rows.
OutputAdder output_adder(std::span<const Tree> trees, const Design& layout) {
  const std::vector<FeatureBins> bins = bins_of_thresholds(trees, layout);
  std::vector<TileTree> laid_out;
  laid_out.reserve(trees.size());
  for (const Tree& tree : trees) laid_out.emplace_back(tree, bins);
  return [finders = std::vector<BinFinder>(bins.begin(), bins.end()),
          used = features_used(trees, bins.size()), tile_trees = std::move(laid_out),
          tile = Buffer<std::uint8_t>(std::max<std::size_t>(1, bins.size()) * kColumnStride, 0)](
             const Design& design, Predictions& totals, const RowMask* wanted) mutable {
    std::vector<double> scratch(kTileRows);
    const auto score = [&](Predictions& sums, RowRange range, auto values_of) {
      for (const std::size_t feature : used)
        finders[feature].find(values_of(design.features[feature]), &tile[feature * kColumnStride]);
      for (std::size_t i = 0; i < tile_trees.size(); ++i)
        tile_trees[i].add_outputs(tile.data(), sums, i % sums.size(), range);
    };
    std::vector<std::size_t> rows(kTileRows);
    Predictions sums(totals.size(), Buffer<double>(kTileRows, 0.0));
    const std::size_t end = totals[0].size();
    for (std::size_t next = 0; next < end;) {
      const RowRange range{next, std::min(kTileRows, end - next)};
      if (wanted == nullptr || std::memchr(&(*wanted)[next], 0, range.count) == nullptr) {
        score(totals, range, [&](const Feature& feature) { return feature.read(range, scratch.data()); });
        next += range.count;
        continue;
      }
      std::size_t count = 0;
      for (; next < end && count < kTileRows; count += (*wanted)[next++]) rows[count] = next;
      for (std::size_t k = 0; k < sums.size(); ++k) {
        for (std::size_t i = 0; i < count; ++i) sums[k][i] = totals[k][rows[i]];
      }
      score(sums, {0, count}, [&](const Feature& feature) { return feature.at({rows.data(), count}); });
      for (std::size_t k = 0; k < sums.size(); ++k) {
        for (std::size_t i = 0; i < count; ++i) totals[k][rows[i]] = sums[k][i];
      }
    }
  };
}

/// Turns the `totals` of the ensemble's first `count` trees into predictions.
Predictions predictions_of(const Ensemble& ensemble, std::size_t count, const Predictions& totals) {
  const double divisor = ensemble.averaged ? static_cast<double>(count) : 1;
  Predictions predictions(totals.size());
  for (std::size_t k = 0; k < totals.size(); ++k) {
    predictions[k].resize(totals[k].size());
    std::ranges::transform(totals[k], predictions[k].begin(),
                           [=, base = ensemble.bases[k]](double total) { return base + total / divisor; });
  }
  if (ensemble.log_odds) softmax(predictions);
  if (ensemble.life_distribution) {
    const double to_median = ensemble.scales[count - 1] * quantile_of(*ensemble.life_distribution, 0.5);
    for (double& value : predictions[0]) value = portable_exp(value + to_median);
  }
  return predictions;
}

}  // namespace

std::size_t Ensemble::rounds_within(std::size_t limit) const {
  if (held_out_errors.empty()) return std::min(limit, rounds());
  const auto tried = std::span(held_out_errors).first(std::min(limit, held_out_errors.size()));
  return static_cast<std::size_t>(std::ranges::min_element(tried) - tried.begin()) + 1;
}

std::vector<double> Ensemble::importances() const {
  const double total = std::accumulate(gains.begin(), gains.end(), 0.0);
  std::vector<double> shares = gains;
  for (double& share : shares) share = total > 0 ? share / total : 0;
  return shares;
}

void add_outputs(std::span<const Tree> trees, const Design& design, Predictions& totals,
                 const RowMask* wanted) {
  if (!trees.empty()) output_adder(trees, design)(design, totals, wanted);
}

void Ensemble::predict_stages(const Design& design, const RowMask* wanted,
                              std::span<const std::size_t> limits, const Model::StageVisitor& visit) const {
  Predictions totals(bases.size());
  for (Buffer<double>& column : totals) column.assign(design.share.rows, 0.0);
  std::size_t added = 0;
  for (const std::size_t limit : limits) {
    const std::size_t count = rounds_within(limit) * trees_per_round();
    add_outputs(std::span(trees).first(count).subspan(added), design, totals, wanted);
    added = count;
    visit(predictions_of(*this, count, totals));
  }
}

Model::Predictor Ensemble::predictor(const Design& layout) const {
  return [this, add = output_adder(trees, layout)](const Design& design) {
    Predictions totals(bases.size(), Buffer<double>(design.share.rows, 0.0));
    add(design, totals, nullptr);
    return predictions_of(*this, trees.size(), totals);
  };
}

}  // namespace wearcast::trees
