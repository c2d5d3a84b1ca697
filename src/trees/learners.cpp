#include "wearcast/trees/learners.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "trees/dense_loops.hpp"
#include "trees/grower.hpp"
#include "trees/residuals.hpp"
#include "trees/squared_error.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/table/statistics.hpp"

namespace wearcast {
namespace {

// Binary digits kept for the labels' usual spread. A single tree is cheap, so it gets nearly a double's.
constexpr int kTreeBits = 48;
constexpr int kEnsembleBits = 20;

/// A rank's training rows, as the grower wants them.
struct TrainingSet {
  std::vector<FeatureBins> bins;
  BinnedRows rows;
  Bulk bulk;
};

TrainingSet prepare(const Communicator& comm, const Examples& examples, const Parameters& parameters) {
  if (examples.design.features.empty()) throw input_error("A tree needs at least one feature.");
  if (comm.max(static_cast<double>(examples.rows.size())) >= 0x1p31) {
    throw input_error("Trees take fewer than 2^31 rows a rank. Use more ranks.");
  }
  const auto sample = sample_rows(comm, examples.design.share, examples.rows, kSampleRows);
  auto bins =
      fit_bins(comm, examples.design, sample, static_cast<std::size_t>(parameters.integer("max-bins")));
  BinnedRows rows(examples.design, examples.rows, bins);
  std::vector<double> labels = gather_rows(comm, examples.labels, sample);
  sort_present(labels);
  return {std::move(bins), std::move(rows), Bulk::of(labels)};
}

Buffer<double> training_values(std::span<const double> values, const RowMask& rows) {
  Buffer<double> kept(values.size());
  kept.resize(keep_masked(values, rows.data(), kept.data()));
  return kept;
}

/// Labels as the targets of trees that fit them directly.
struct EncodedLabels {
  double centre = 0;
  FixedPoint format;
  Targets targets;
};

EncodedLabels encode_labels(const Communicator& comm, const Examples& examples, const Bulk& bulk, int bits) {
  const Buffer<double> labels = training_values(examples.labels, examples.rows);
  const auto around = [&](double centre) {
    return EncodedLabels{centre,
                         FixedPoint::holding(comm.max(largest_distance(labels, centre)), bulk.spread, bits)};
  };
  // Centring can save a channel. Otherwise it would only round the labels.
  EncodedLabels encoded = around(0);
  if (EncodedLabels centred = around(bulk.centre); bits <= Targets::kBits && centred.format.channels == 1)
    encoded = centred;
  encoded.format.encode(labels, encoded.centre, encoded.targets);
  return encoded;
}

/// Appends the tree, level by level and with thresholds as feature values, and credits its gains.
void append(const std::vector<GrownNode>& grown, std::span<const FeatureBins> bins,
            const Criterion& criterion, Ensemble& ensemble) {
  Tree& tree = ensemble.trees.emplace_back();
  tree.nodes.reserve(grown.size());
  std::vector<double> gains(bins.size());
  std::vector<std::size_t> order{0};
  for (std::size_t i = 0; i < order.size(); ++i) {
    const GrownNode& source = grown[order[i]];
    Node& node = tree.nodes.emplace_back(Node{.value = source.output, .rows = source.total.rows});
    if (source.is_leaf()) continue;
    const BinSplit& split = source.choice.split;
    node.feature = static_cast<std::int32_t>(split.feature);
    node.left = static_cast<std::uint32_t>(order.size());
    node.missing_left = split.left[kMissingBin];
    if (split.is_threshold()) {
      const std::vector<double>& edges = bins[split.feature].edges;
      const auto last = static_cast<std::size_t>(split.last_left_bin);
      node.value = last < edges.size() ? edges[last] : kAboveAll;
    } else {
      node.value = 0;
      node.categories = static_cast<std::int32_t>(tree.left_categories.size());
      tree.left_categories.push_back(CategorySet(split.left).reset(kMissingBin));
    }
    gains[split.feature] += source.choice.gain;
    order.insert(order.end(), {source.left, source.left + 1});
  }

  const double total = std::accumulate(gains.begin(), gains.end(), 0.0);
  ensemble.gains.resize(gains.size());
  for (std::size_t feature = 0; feature < gains.size() && total > 0; ++feature) {
    ensemble.gains[feature] +=
        ensemble.averaged ? gains[feature] / total : gains[feature] * criterion.gain_unit();
  }
}

bool wants_more(const Ensemble& ensemble, const Parameters& parameters, const Observer& observer) {
  const std::int64_t limit = parameters.integer("num-trees");
  return observer(std::ssize(ensemble.trees), limit) && std::ssize(ensemble.trees) < limit;
}

}  // namespace

Ensemble fit_tree(const Communicator& comm, const Examples& examples, const Parameters& parameters) {
  const TrainingSet set = prepare(comm, examples, parameters);
  const EncodedLabels labels = encode_labels(comm, examples, set.bulk, kTreeBits);
  const SquaredError criterion(labels.format);
  Grower grower(comm, set.rows, set.bins, growth_settings(parameters, set.bins.size()), false);
  Ensemble ensemble{.base = labels.centre, .averaged = true};
  append(grower.grow(labels.targets, criterion, 0), set.bins, criterion, ensemble);
  return ensemble;
}

Ensemble fit_forest(const Communicator& comm, const Examples& examples, const Parameters& parameters,
                    const Observer& observer, Ensemble partial) {
  const TrainingSet set = prepare(comm, examples, parameters);
  EncodedLabels labels = encode_labels(comm, examples, set.bulk, kEnsembleBits);
  const SquaredError criterion(labels.format);
  const GrowthSettings settings = ensemble_settings(parameters, set.bins.size(), "onethird");
  Grower grower(comm, set.rows, set.bins, settings, false);
  Bagging bagging = Bagging::with_replacement(parameters.real("subsampling-rate"), settings.seed);

  Ensemble ensemble = std::move(partial);
  ensemble.base = labels.centre;
  ensemble.averaged = true;
  while (wants_more(ensemble, parameters, observer)) {
    const std::size_t tree = ensemble.trees.size();
    labels.targets.weights = bagging.draw(comm, examples.design.share, examples.rows, tree);
    append(grower.grow(labels.targets, criterion, tree), set.bins, criterion, ensemble);
  }
  return ensemble;
}

Ensemble fit_boosting(const Communicator& comm, const Examples& examples, const Parameters& parameters,
                      const Observer& observer, Ensemble partial) {
  const TrainingSet set = prepare(comm, examples, parameters);
  const GrowthSettings settings = ensemble_settings(parameters, set.bins.size(), "all");
  Grower grower(comm, set.rows, set.bins, settings, true);
  const double rate = parameters.real("subsampling-rate");
  Bagging bagging = Bagging::without_replacement(rate, settings.seed);

  Ensemble ensemble = std::move(partial);
  ensemble.base = moments(comm, examples.labels, examples.rows).mean;
  Residuals residuals(comm, examples, ensemble, set.bulk.spread, kEnsembleBits);
  const double step = parameters.real("step-size");
  while (wants_more(ensemble, parameters, observer)) {
    const std::size_t tree = ensemble.trees.size();
    if (rate < 1)
      residuals.targets().weights = bagging.draw(comm, examples.design.share, examples.rows, tree);
    const SquaredError criterion(residuals.format());
    std::vector<GrownNode>& nodes = grower.grow(residuals.targets(), criterion, tree);
    for (GrownNode& node : nodes) node.output = residuals.round(-step * node.output);
    residuals.add_outputs(grower);
    append(nodes, set.bins, criterion, ensemble);
  }
  return ensemble;
}

}  // namespace wearcast
