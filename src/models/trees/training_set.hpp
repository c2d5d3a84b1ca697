#pragma once

// What the three learners share: from examples to the grower's rows, and from its nodes to a tree.

#include <memory>
#include <optional>

#include "trees/grower/grower.hpp"
#include "trees/learners.hpp"
#include "trees/losses/squared_error.hpp"

namespace wearcast::trees {

// Binary digits kept for the labels' usual spread. A single tree is cheap, so it gets nearly a double's.
inline constexpr int kTreeBits = 48;
inline constexpr int kEnsembleBits = 20;

/// Histograms, leaf weights and Huber's steps add up to `Targets::kBits` bits a row in 64-bit integers, which
/// hold 2^33 such terms. The other 7% is room for a forest's Poisson counts: their mean is at most 1, and at
/// this size their total has a standard deviation of 0.001%.
inline constexpr std::int64_t kMostTrainingRows = 8'000'000'000;
static_assert(kMostTrainingRows * 107 / 100 < std::int64_t{1} << (63 - Targets::kBits));

/// Collective. Throws an input error if this rank's share, or the training rows of all ranks, are too many.
void check_row_counts(const Communicator& comm, std::size_t local_rows, std::int64_t training_rows);

/// A rank's training rows, in the form that the grower takes.
struct TrainingSet {
  std::vector<FeatureBins> bins;
  BinnedRows rows;
  LabelScale label_scale;

  /// Collective. See `FitOptions::release`.
  static TrainingSet of(const Communicator& comm, const Examples& examples, const TreeSettings& settings,
                        const std::function<void(std::size_t)>& release = {});
};

/// The labels and weights of the masked rows alone, in the order of `BinnedRows`.
struct MaskedRows {
  Buffer<double> labels;
  /// Positive whole multiples of `weight_unit`, so that histograms hold them exactly.
  std::optional<Buffer<double>> weights;
  double weight_unit = 1;
  /// The mean over the rows of all ranks.
  double mean_weight = 1;
  /// Whether no weight is so small beside the largest that a rounded search for splits would overlook its
  /// row.
  bool has_even_weights = true;

  /// Collective.
  MaskedRows(const Communicator& comm, const Examples& examples);

  double weight(std::size_t row) const { return weights ? (*weights)[row] : 1; }
  /// The weight as a multiple of `weight_unit`.
  std::int64_t whole_weight(std::size_t row) const {
    return static_cast<std::int64_t>(weight(row) / weight_unit);
  }

  /// Collective. The weighted mean of `term(row)`. Its sum is exact, so the number of ranks cannot matter.
  template <class Term>
  double mean(const Communicator& comm, Term term) const {
    ExactSum total;
    for (std::size_t row = 0; row < labels.size(); ++row) total.add(weight(row) * term(row));
    return comm.sum(total) / (mean_weight * static_cast<double>(comm.sum(std::ssize(labels))));
  }

  /// Collective. Writes `targets` for a least-squares fit to the rows' `values`, which it multiplies by the
  /// weights. `bits` are kept for their usual `spread`.
  std::unique_ptr<Criterion> least_squares(const Communicator& comm, std::span<double> values, double spread,
                                           int bits, Targets& targets) const;
};

/// Appends the tree, level by level and with thresholds as feature values, and adds its gains to the
/// ensemble's.
void append_tree(const std::vector<GrownNode>& grown, std::span<const FeatureBins> bins,
                 const Criterion& criterion, Ensemble& ensemble);

/// Appends the ensemble's last round, whose trees start at `first_tree`, and its gains.
void write_round(const Ensemble& ensemble, std::size_t first_tree, std::string& bytes);
/// Takes a round off the front of `bytes`, which brings the ensemble to `tree_count` trees.
void read_round(std::string_view& bytes, std::size_t tree_count, Ensemble& ensemble);

/// The rounds that the options' checkpoint holds, if any. Growing on from them gives what an unbroken fit
/// would.
Ensemble resume_ensemble(const FitOptions& options);

/// Tells the checkpoint and the observer of the rounds so far, and returns whether to add another. Call it
/// before each round.
bool wants_more(const Ensemble& ensemble, std::int64_t most_rounds, const FitOptions& options);

}  // namespace wearcast::trees
