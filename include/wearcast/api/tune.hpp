#pragma once

#include "wearcast/api/train.hpp"
#include "wearcast/selection/study.hpp"

namespace wearcast {

/// What stays together in one fold. With `time`, each fold is predicted from earlier rows alone.
enum class SplitBy { group, file, time, blocks, rows };

/// What is not set takes its default from the data. The parameter "seed" decides the folds.
struct ValidationOptions {
  std::optional<SplitBy> split_by;
  std::optional<std::int64_t> folds;
  /// In place of folds: leaves out one tool at a time.
  bool leave_one_out = false;
  /// In place of folds: one split, with this share for training.
  std::optional<double> train_ratio;
  /// The share that is held out from every choice and scored once.
  std::optional<double> test_fraction;
  /// In place of that share: the tools or files to hold out.
  std::vector<std::string> test_groups;
  /// How many times the folds are drawn. Scores are the means over those.
  std::int64_t repeats = 1;
  /// Also scores the whole search, by repeating it without each fold.
  bool nested = false;
  /// Also scores the best candidate with fewer training tools.
  bool learning_curve = false;
  /// If set, every so many of a held-out tool's labels count as measured, and correct its later predictions.
  std::optional<std::int64_t> measure_every;
};

struct GridValues {
  /// "max-depth" for all models that have it, or "gbt.max-depth".
  std::string parameter;
  /// A text may list several, with commas.
  std::vector<ParameterValue> values;
};

struct TuneOptions {
  /// By default, the usual families that suit the task.
  std::vector<std::string> models;
  /// Fixed for all candidates.
  ParameterValues parameters;
  /// A family that none of these applies to has its default grid.
  std::vector<GridValues> grid;
  /// The name of the metric to rank by; see `StudyOptions::metric` for the default.
  std::string metric;
  ValidationOptions validation;
  /// The megabytes that a rank may use for its group's copy of the data.
  double memory_budget = StudyOptions().bytes_per_rank / 1e6;
  /// Whether to give out-of-fold predictions. That fits each family's winner on the folds again.
  bool save_predictions = false;
  bool report = false;
  /// The fixed parameters that may have no effect. For any other, that is an error.
  std::set<std::string> may_be_unused;
  /// The fixed parameters that the grid may override. For any other, that is an error.
  std::set<std::string> may_be_searched;
};

struct TuneResult : RunResult {
  Communicator comm = Communicator::self();
  Study study;
  /// This rank's share, if they were asked for.
  std::optional<Table> predictions;

  /// Collective. The best model, or the best of one family, refitted on all rows.
  Pipeline model(const std::string& family = "") const;
};

/// Throws an input error for any mistake that shows without the data.
DataNeeds check_options(const ProblemOptions& problem, const TuneOptions& options);

/// Makes the checks of `tune` and estimates its memory, without fitting.
RunPlan plan_tune(const TrainingData& data, const TuneOptions& options, const Context& context = {});

/// Compares models and their parameters on held-out tools, and refits each family's best on all rows.
TuneResult tune(const TrainingData& data, const TuneOptions& options = {}, const Context& context = {});
TuneResult tune(DataSource source, const ProblemOptions& problem, const TuneOptions& options = {},
                const Context& context = {});

}  // namespace wearcast
