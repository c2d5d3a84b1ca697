// Trees that fit the labels themselves: one alone, or a forest.
#include <algorithm>
#include <cmath>

#include "trees/ensemble/tile_tree.hpp"
#include "trees/losses/impurity.hpp"
#include "wearcast/models/trends.hpp"

namespace wearcast::trees {
namespace {

Bagging bagging_of(const TreeSettings& settings) {
  return (settings.has_random_cuts ? Bagging::without_replacement : Bagging::with_replacement)(
      settings.subsampling_rate, static_cast<std::uint32_t>(settings.seed));
}

/// Grows the trees of a forest on a group of ranks.
class TreeSource {
 public:
  /// `mask` tells which rows of the `share` are the binned ones.
  TreeSource(const Communicator& comm, const BinnedRows& rows, const Share& share, const RowMask& mask,
             std::span<const FeatureBins> bins, const SingleTreeSettings& settings,
             const GrowthSettings& growth)
      : comm_(comm),
        share_(share),
        mask_(mask),
        bins_(bins),
        draws_(!settings.is_single_tree && !(settings.has_random_cuts && settings.subsampling_rate == 1)),
        grower_(comm, rows, bins, growth, false),
        bagging_(bagging_of(settings)) {}

  void append(std::size_t tree, Targets& targets, const Criterion& criterion, Ensemble& forest) {
    if (draws_) targets.weights = bagging_.draw(comm_, share_, mask_, tree);
    append_tree(grower_.grow(targets, criterion, tree), bins_, criterion, forest);
  }

 private:
  Communicator comm_;
  Share share_;
  const RowMask& mask_;
  std::span<const FeatureBins> bins_;
  bool draws_;
  Grower grower_;
  Bagging bagging_;
};

/// Each rank takes a copy of all rows and grows whole trees, which needs no histogram to be sent.
void grow_apart(const Communicator& comm, const Examples& examples, const SingleTreeSettings& settings,
                const GrowthSettings& growth, const TrainingSet& set, const EncodedLabels& labels,
                const FitOptions& options, Ensemble& forest) {
  const BinnedRows rows(comm, set.rows);
  const RowMask mask = comm.concatenate(examples.rows);
  GatheredTargets gathered;
  Targets& targets = gathered.gather(comm, labels.targets, set.rows.rows());
  TreeSource source(Communicator::self(), rows, Share::of(std::ssize(mask), 0, 1), mask, set.bins, settings,
                    growth);
  // The ranks' latest trees, last first.
  std::vector<std::string> waiting;
  while (wants_more(forest, settings.rounds, options)) {
    if (waiting.empty()) {
      std::string bytes;
      if (const std::int64_t tree = std::ssize(forest.trees) + comm.rank(); tree < settings.rounds) {
        Ensemble own{.averaged = true};
        source.append(static_cast<std::size_t>(tree), targets, *labels.criterion, own);
        write_round(own, 0, bytes);
      }
      waiting = comm.concatenate(std::vector{std::move(bytes)});
      std::ranges::reverse(waiting);
    }
    Ensemble next;
    std::string_view bytes = waiting.back();
    read_round(bytes, 1, next);
    waiting.pop_back();
    forest.trees.push_back(std::move(next.trees[0]));
    forest.gains.resize(next.gains.size());
    std::ranges::transform(forest.gains, next.gains, forest.gains.begin(), std::plus());
  }
}

Ensemble grow_trees(const Communicator& comm, const Examples& examples, const SingleTreeSettings& settings,
                    const FitOptions& options) {
  Ensemble forest = resume_ensemble(options);
  const TrainingSet set = TrainingSet::of(comm, examples, settings);
  EncodedLabels labels = settings.impurity->encode(comm, examples, set.label_scale,
                                                   settings.is_single_tree ? kTreeBits : kEnsembleBits);
  forest.bases = labels.bases;
  forest.averaged = true;
  GrowthSettings growth = settings.growth(set.bins.size(), labels.targets.channels.size());
  growth.rules.directions = monotone_directions(comm, examples, settings.monotone);
  const RowCopy copy{static_cast<double>(comm.size()), static_cast<double>(examples.design.share.total_rows),
                     static_cast<double>(set.bins.size()),
                     static_cast<double>(labels.targets.channels.size())};
  if (copy.pays_by_tree(static_cast<double>(settings.max_depth), static_cast<double>(settings.rounds))) {
    grow_apart(comm, examples, settings, growth, set, labels, options, forest);
    return forest;
  }
  TreeSource source(comm, set.rows, examples.design.share, examples.rows, set.bins, settings, growth);
  while (wants_more(forest, settings.rounds, options))
    source.append(forest.trees.size(), labels.targets, *labels.criterion, forest);
  return forest;
}

/// For each sampled row, the sums of the outputs of the trees that did not draw it, and last their number.
Predictions out_of_bag_totals(const Communicator& comm, const Design& design, const RowMask& sample,
                              const TreeSettings& settings, const Ensemble& forest) {
  const std::vector<FeatureBins> bins = bins_of_thresholds(forest.trees, design);
  const BinnedRows rows(design, sample, bins);
  Bagging bagging = bagging_of(settings);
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

/// Takes a sample if there are many rows. There is no result if every tree drew every row.
std::optional<OutOfBag> out_of_bag(const Communicator& comm, const Examples& examples,
                                   const TreeSettings& settings, const Ensemble& forest) {
  constexpr std::int64_t kMostRows = 65536;
  RowMask sample(examples.rows.size());
  for (const std::size_t row : sample_rows(comm, examples.design.share, examples.rows, kMostRows))
    sample[row] = 1;
  const Predictions totals = out_of_bag_totals(comm, examples.design, sample, settings, forest);
  const Buffer<double>& trees = totals.back();
  const std::int64_t count = comm.sum(std::ranges::count_if(trees, [](double number) { return number > 0; }));
  if (count == 0) return std::nullopt;

  const MaskedRows rows(comm, {examples.design, examples.labels, sample, examples.weights});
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

}  // namespace

Ensemble fit_ensemble(const Communicator& comm, const Examples& examples, const SingleTreeSettings& settings,
                      const FitOptions& options) {
  if (settings.is_single_tree) return grow_trees(comm, examples, settings, {});
  Ensemble forest = grow_trees(comm, examples, settings, options);
  if (options.summarize) forest.out_of_bag = out_of_bag(comm, examples, settings, forest);
  return forest;
}

}  // namespace wearcast::trees
