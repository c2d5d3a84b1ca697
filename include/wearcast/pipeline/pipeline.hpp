#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "wearcast/pipeline/family.hpp"

namespace wearcast {

/// A rank's rows, ready to be learned from.
struct Dataset {
  const Problem& problem;
  const Table& table;
  const Labels& labels;
};

/// Fitted features and a fitted learner: all that a model file holds.
struct Pipeline {
  Problem problem;
  Candidate candidate;
  std::int64_t training_rows = 0;
  FeatureMap features;
  Learned learned;

  /// Trees are not iterated to an optimum, so they always count as converged.
  bool converged() const;
  /// What the learner has to tell the user.
  std::span<const std::string> notes() const;
  /// The columns that `predict` reads, as the types that they had in training.
  std::vector<ColumnRequest> feature_columns() const;
};

/// Fits every step on the masked rows that have a label. Throws an input error on all ranks if no model can
/// be had.
Pipeline fit_pipeline(const Communicator& comm, const Dataset& data, const RowMask& rows,
                      const Candidate& candidate, const Observer& observer = keep_going);

/// One prediction for each row of the share. Given `wanted`, the other rows' are meaningless.
Buffer<double> predict(const Pipeline& pipeline, const Table& table, const RowMask* wanted = nullptr);

/// For an ensemble: visits the predictions of its first `tree_counts[i]` trees, for ascending counts.
void predict_stages(const Pipeline& pipeline, const Table& table, const RowMask* wanted,
                    std::span<const std::size_t> tree_counts,
                    const std::function<void(Buffer<double>)>& visit);

/// A sentence for each text column with levels that the model does not know, saying how they are scored.
std::vector<std::string> unseen_level_notes(const Communicator& comm, const Pipeline& pipeline,
                                            const Table& table);

}  // namespace wearcast
