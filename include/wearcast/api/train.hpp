#pragma once

#include <map>
#include <memory>
#include <set>

#include "wearcast/api/dataset.hpp"
#include "wearcast/core/json.hpp"
#include "wearcast/parallel/job.hpp"
#include "wearcast/selection/sizing.hpp"

namespace wearcast {

/// By the names of docs/parameters.md, such as "max-depth". A number may also be given as text.
using ParameterValues = std::map<std::string, ParameterValue>;

struct TrainOptions {
  /// The name of a built-in or registered family.
  std::string model;
  ParameterValues parameters;
  bool report = false;
  /// The parameters that may have no effect. For any other, that is an error.
  std::set<std::string> may_be_unused;
};

/// What `train` and `tune` both give.
struct RunResult {
  /// On rank 0, the content of results.json.
  Json results;
  /// On rank 0, if it was asked for.
  Report report;
  /// Never null. Call its `remove` once the results are safe.
  std::shared_ptr<Checkpoint> checkpoint;
};

struct TrainResult : RunResult {
  Pipeline model;
  /// On the training rows, so errors on new tools are usually larger.
  Metrics metrics;
};

struct RunPlan {
  std::size_t folds = 0;
  std::size_t candidates = 0;
  /// On the context's ranks.
  Sizing size;
  Sizing suggested;
  MemoryLimit limit;
};

/// Throws an input error for any mistake that shows without the data.
DataNeeds check_options(const ProblemOptions& problem, const TrainOptions& options);

/// Makes the checks of `train` and estimates its memory, without fitting.
RunPlan plan_train(const TrainingData& data, const TrainOptions& options, const Context& context = {});

/// Fits one model on all rows.
TrainResult train(const TrainingData& data, const TrainOptions& options, const Context& context = {});
/// Needs less memory, since boosting frees each column once it has its bins.
TrainResult train(TrainingData&& data, const TrainOptions& options, const Context& context = {});
TrainResult train(DataSource source, const ProblemOptions& problem, const TrainOptions& options,
                  const Context& context = {});

}  // namespace wearcast
