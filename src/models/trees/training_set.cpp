#include "trees/training_set.hpp"

#include <algorithm>
#include <numeric>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::trees {
namespace {

Buffer<double> masked_values(std::span<const double> values, const RowMask& rows) {
  Buffer<double> kept(values.size());
  kept.resize(keep_masked(values, rows.data(), kept.data()));
  return kept;
}

}  // namespace

void check_row_counts(const Communicator& comm, std::size_t local_rows, std::int64_t training_rows) {
  if (training_rows > kMostTrainingRows) {
    throw input_error("Trees take at most {} in all, and there are {}. Choose fewer with [[where]].",
                      counted(kMostTrainingRows, "training row"), counted(training_rows, "row"));
  }
  if (comm.max(static_cast<double>(local_rows)) >= 0x1p31)
    throw input_error("Trees take fewer than 2^31 rows per rank. Use more ranks.");
}

TrainingSet TrainingSet::of(const Communicator& comm, const Examples& examples, const TreeSettings& settings,
                            const std::function<void(std::size_t)>& release) {
  if (examples.design.features.empty()) throw input_error("A tree needs at least one feature.");
  if (examples.design.offsets)
    throw input_error("Trees take no offset(). Make it a feature, or subtract it from the label.");
  check_row_counts(comm, examples.rows.size(), count_rows(comm, examples.rows));
  const auto sample = sample_rows(comm, examples.design.share, examples.rows, kSampleRows);
  auto bins = fit_bins(comm, examples.design, sample, static_cast<std::size_t>(settings.max_bins));
  BinnedRows rows(examples.design, examples.rows, bins, release);
  std::vector<double> labels = gather_rows(comm, examples.label(), sample);
  sort_present(labels);
  return {std::move(bins), std::move(rows), LabelScale::of(labels)};
}

MaskedRows::MaskedRows(const Communicator& comm, const Examples& examples)
    : labels(masked_values(examples.label(), examples.rows)) {
  if (!examples.weights) return;
  Buffer<double>& kept = weights.emplace(masked_values(*examples.weights, examples.rows));
  weight_unit = trees::weight_unit(comm.max(largest_distance(kept)));
  for (double& value : kept) value = std::max(1.0, std::floor(value / weight_unit)) * weight_unit;
  has_even_weights = are_even(comm, kept, weight_unit);
  mean_weight = mean(comm, [](std::size_t /*row*/) { return 1.0; });
}

std::unique_ptr<Criterion> MaskedRows::least_squares(const Communicator& comm, std::span<double> values,
                                                     double spread, int bits, Targets& targets) const {
  if (weights) {
    std::ranges::transform(values, *weights, values.begin(), std::multiplies());
    return std::make_unique<WeightedError>(comm, values, *weights, spread * mean_weight, bits, 0, targets);
  }
  const FixedPoint format = FixedPoint::holding(comm.max(largest_distance(values)), spread, bits);
  format.encode(values, targets);
  return std::make_unique<SquaredError>(format);
}

void append_tree(const std::vector<GrownNode>& grown, std::span<const FeatureBins> bins,
                 const Criterion& criterion, Ensemble& ensemble) {
  Tree& tree = ensemble.trees.emplace_back();
  tree.nodes.reserve(grown.size());
  std::vector<double> gains(bins.size());
  std::vector<std::size_t> order{0};
  for (std::size_t i = 0; i < order.size(); ++i) {
    const GrownNode& source = grown[order[i]];
    Node& node = tree.nodes.emplace_back(Node{.value = source.output, .rows = source.total.rows});
    for (std::size_t k = 0; criterion.outputs() > 1 && k < criterion.outputs(); ++k) {
      tree.shares.push_back(source.is_leaf() ? criterion.output(source.total, k) : 0);
      node.value = 0;
    }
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

}  // namespace wearcast::trees
