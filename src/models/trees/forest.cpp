// Trees that fit the labels themselves: one alone, or a forest.
#include <algorithm>
#include <cmath>
#include <memory>

#include "trees/impurity.hpp"
#include "trees/learners.hpp"
#include "trees/tile_tree.hpp"
#include "trees/weighted_error.hpp"

namespace wearcast {
namespace {

struct EncodedLabels {
  std::vector<double> bases;
  Targets targets;
  std::unique_ptr<Criterion> criterion;
};

/// Centring can save an ensemble a channel. Otherwise it would only round the labels.
double centre_for(const Communicator& comm, const KeptRows& rows, const Bulk& bulk, int bits) {
  if (bits > Targets::kBits) return 0;
  const double largest = comm.max(largest_distance(rows.labels, bulk.centre));
  return FixedPoint::holding(largest, bulk.spread, bits).channels == 1 ? bulk.centre : 0;
}

EncodedLabels encode_labels(const Communicator& comm, const Examples& examples, const Parameters& parameters,
                            const Bulk& bulk, int bits) {
  KeptRows rows(comm, examples);
  EncodedLabels encoded{.bases = std::vector<double>(outputs_for(examples.classes))};
  if (examples.classes > 0) {
    encoded.criterion = std::make_unique<Impurity>(rows, examples.classes,
                                                   parameters.is("impurity", "entropy"), encoded.targets);
    return encoded;
  }
  const double centre = encoded.bases[0] = centre_for(comm, rows, bulk, bits);
  if (rows.weights) {
    for (std::size_t row = 0; row < rows.labels.size(); ++row)
      rows.labels[row] = (rows.labels[row] - centre) * rows.weight(row);
    encoded.criterion = std::make_unique<WeightedError>(
        comm, rows.labels, *rows.weights, bulk.spread * rows.mean_weight, bits, 0, encoded.targets);
    return encoded;
  }
  const FixedPoint format =
      FixedPoint::holding(comm.max(largest_distance(rows.labels, centre)), bulk.spread, bits);
  format.encode(rows.labels, centre, encoded.targets);
  encoded.criterion = std::make_unique<SquaredError>(format);
  return encoded;
}

Bagging bagging_of(const Parameters& parameters) {
  return Bagging::with_replacement(parameters.real("subsampling-rate"),
                                   static_cast<std::uint32_t>(parameters.integer("seed")));
}

/// For each sampled row, the sums of the outputs of the trees that did not draw it, and last their number.
Predictions out_of_bag_totals(const Communicator& comm, const Design& design, const RowMask& sample,
                              const Parameters& parameters, const Ensemble& forest) {
  const std::vector<FeatureBins> bins = bins_of_thresholds(forest.trees, design);
  const BinnedRows rows(design, sample, bins);
  Bagging bagging = bagging_of(parameters);
  Predictions totals(forest.bases.size() + 1, Buffer<double>(rows.rows(), 0.0));
  Predictions outputs(forest.bases.size());
  for (std::size_t tree = 0; tree < forest.trees.size(); ++tree) {
    const std::uint8_t* drawn = bagging.draw(comm, design.share, sample, tree);
    if (drawn == nullptr) continue;
    for (Buffer<double>& column : outputs) column.assign(rows.rows(), 0.0);
    TileTree(forest.trees[tree], bins).add_outputs(rows, outputs, 0);
    for (std::size_t k = 0; k < totals.size(); ++k) {
      for (std::size_t row = 0; row < rows.rows(); ++row)
        totals[k][row] += drawn[row] != 0 ? 0 : k < outputs.size() ? outputs[k][row] : 1;
    }
  }
  return totals;
}

}  // namespace

Ensemble fit_tree(const Communicator& comm, const Examples& examples, const Parameters& parameters) {
  const TrainingSet set = TrainingSet::of(comm, examples, parameters);
  const EncodedLabels labels = encode_labels(comm, examples, parameters, set.bulk, kTreeBits);
  Grower grower(comm, set.rows, set.bins, growth_settings(parameters, set.bins.size()), false);
  Ensemble ensemble{.bases = labels.bases, .averaged = true};
  append(grower.grow(labels.targets, *labels.criterion, 0), set.bins, *labels.criterion, ensemble);
  return ensemble;
}

void grow_forest(const Communicator& comm, const Examples& examples, const Parameters& parameters,
                 const Observer& observer, Ensemble& ensemble) {
  const TrainingSet set = TrainingSet::of(comm, examples, parameters);
  EncodedLabels labels = encode_labels(comm, examples, parameters, set.bulk, kEnsembleBits);
  Grower grower(comm, set.rows, set.bins,
                ensemble_settings(parameters, set.bins.size(), examples.classes > 0 ? "sqrt" : "onethird"),
                false);
  Bagging bagging = bagging_of(parameters);

  ensemble.bases = labels.bases;
  ensemble.averaged = true;
  while (wants_more(ensemble, parameters, observer)) {
    const std::size_t tree = ensemble.trees.size();
    labels.targets.weights = bagging.draw(comm, examples.design.share, examples.rows, tree);
    append(grower.grow(labels.targets, *labels.criterion, tree), set.bins, *labels.criterion, ensemble);
  }
}

std::optional<OutOfBag> out_of_bag(const Communicator& comm, const Examples& examples,
                                   const Parameters& parameters, const Ensemble& forest) {
  constexpr std::int64_t kMostRows = 65536;
  RowMask sample(examples.rows.size());
  for (const std::size_t row : sample_rows(comm, examples.design.share, examples.rows, kMostRows))
    sample[row] = 1;
  const Predictions totals = out_of_bag_totals(comm, examples.design, sample, parameters, forest);
  const Buffer<double>& trees = totals.back();
  const std::int64_t count = comm.sum(std::ranges::count_if(trees, [](double number) { return number > 0; }));
  if (count == 0) return std::nullopt;

  const KeptRows rows(comm, {examples.design, examples.labels, sample, examples.weights});
  const auto loss = [&](std::size_t row) {
    const double mean = forest.bases[0] + totals[0][row] / trees[row];
    if (examples.classes == 0) return (mean - rows.labels[row]) * (mean - rows.labels[row]);
    const auto likeliest = std::max_element(totals.begin(), totals.end() - 1,
                                            [&](const auto& a, const auto& b) { return a[row] < b[row]; });
    const double chosen =
        examples.classes == 2 ? (mean > 0.5 ? 1 : 0) : static_cast<double>(likeliest - totals.begin());
    return chosen == rows.labels[row] ? 0.0 : 1.0;
  };
  const double mean_loss = rows.mean(comm, [&](std::size_t row) { return trees[row] > 0 ? loss(row) : 0; }) /
                           rows.mean(comm, [&](std::size_t row) { return trees[row] > 0 ? 1.0 : 0.0; });
  return OutOfBag{count, examples.classes == 0 ? std::sqrt(mean_loss) : mean_loss};
}

}  // namespace wearcast
