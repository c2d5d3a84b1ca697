#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "wearcast/pipeline/family.hpp"
#include "wearcast/pipeline/input_ranges.hpp"
#include "wearcast/pipeline/interval.hpp"
#include "wearcast/pipeline/row_hashes.hpp"
#include "wearcast/pipeline/supported_age.hpp"

namespace wearcast {

/// Fitted features and a fitted learner: all that a model file holds.
struct Pipeline {
  Problem problem;
  /// Settled for that problem.
  Candidate candidate;
  std::int64_t training_rows = 0;
  FeatureMap features;
  Learned learned;
  /// What the learner has to tell the user.
  std::vector<std::string> notes;
  /// The tools or files that early stopping held out.
  std::vector<std::string> held_out;
  std::optional<Interval> interval;
  LabelBounds bounds;
  // The fits of folds have none of these, and files of version 1 at most the first.
  std::optional<std::vector<InputRange>> input_ranges;
  std::optional<SupportedAge> supported_age;
  std::optional<RowHashes> row_hashes;

  /// Trees are not iterated to an optimum, so they always count as converged.
  bool converged() const;
  /// By feature, whether it has a coefficient or a split.
  std::vector<bool> used_features() const;
  /// A sentence on why all predictions are the same, if they are.
  std::string constant_note() const;
};

struct OldFitOptions {
  bool summarize = false;
  Observer observer = keep_going;
  GrowthRecord* record = nullptr;
};

/// Fits every step on the masked rows that have a label. Throws an input error on all ranks if no model can
/// be had.
Pipeline fit_pipeline(const Communicator& comm, const Dataset& data, const RowMask& rows,
                      const Candidate& candidate, const OldFitOptions& options = {});

/// For each row of the share. Given `wanted`, the other rows' are meaningless.
Predictions predict(const Pipeline& pipeline, const Table& table, const RowMask* wanted = nullptr);

/// For an ensemble: visits the predictions that it would make with each of the ascending limits on its
/// rounds.
void predict_stages(const Pipeline& pipeline, const Table& table, const RowMask* wanted,
                    std::span<const std::size_t> limits, const std::function<void(Predictions)>& visit);

/// Predicts one table after another, with the trees laid out just once, and leaves the bounds to
/// `result_columns`. It refers to `pipeline`.
std::function<Predictions(const Table&)> predictor(const Pipeline& pipeline);

/// `prediction` and, for classes, `probability_CLASS` for each. They are missing where they are not finite.
std::vector<Column> prediction_columns(const Problem& problem, const Parameters& parameters,
                                       Predictions predictions);

/// Collective. A sentence on the masked rows for which a GLM's link has no meaningful mean, or nothing.
std::string range_note(const Communicator& comm, const Pipeline& pipeline, const Table& table,
                       const RowMask& rows);

/// Collective. That, and sentences on the rows with unknown levels, values that are not finite, or gaps that
/// are filled.
std::vector<std::string> unusable_notes(const Communicator& comm, const Pipeline& pipeline,
                                        const Table& table, const RowMask& rows);

}  // namespace wearcast
