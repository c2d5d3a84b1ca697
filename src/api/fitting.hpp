#pragma once

// What `train` and `tune` share.

#include "calls.hpp"
#include "fit_rows.hpp"
#include "wearcast/api/tune.hpp"
#include "wearcast/selection/grid.hpp"

namespace wearcast::api {

/// The models and parameters that were asked for, in the form that grids take.
struct ModelChoice {
  /// Empty if the usual ones are to be tried.
  std::vector<const Family*> named;
  FixedParameters fixed;
  /// Each as [MODEL.]NAME=V1,V2.
  std::vector<std::string> axes;
  std::string metric;
  /// It decides among which families the models are.
  std::optional<Task> known_task;

  /// The named families, or else the default ones for the task. Without a task, those for either.
  std::vector<const Family*> families(std::optional<Task> task) const;
  std::uint32_t seed() const;
  /// The names of the parameters that must have an effect.
  std::vector<std::string> effective(const std::set<std::string>& may_be_unused) const;
};

ModelChoice choose_models(std::span<const std::string> models, const ParameterValues& parameters,
                          const ProblemOptions& problem);

/// The task that the problem and the models ask for. Throws an input error if two options disagree.
TaskChoice choose_task(const ProblemOptions& problem, const ModelChoice& models);

/// What one fit on all rows needs.
DataNeeds needs_of(const ProblemOptions& problem, const ModelChoice& models,
                   std::span<const Candidate> candidates, bool report);

/// Throws an input error if the data was loaded for another task or other ranks, or without what is needed.
void check_suits(const TrainingData& data, const DataNeeds& needs, const Context& context);

/// Says what was read, which features it gives, and how the candidates deal with censored rows.
void log_data(const Context& context, const TrainingData& data, std::span<const Candidate> candidates);

/// Throws an input error for a value out of range, and for options that exclude each other.
SplitOptions split_options(const ValidationOptions& validation, const std::string& fold_column,
                           std::uint32_t seed);

/// Describes the split, and warns if its scores are not for unseen tools.
void log_split(const Context& context, const Split& split, const Problem& problem);

/// Collective. The context's checkpoint, or one that is off. `settings` is what decides the results beside
/// the data and the candidates.
std::shared_ptr<Checkpoint> open_checkpoint(const Context& context, const FitRows& rows,
                                            std::span<const Candidate> candidates, const Json& settings);

/// Collective. Each row's fold, label and event, and the out-of-fold predictions of each family's winner.
Table held_out_table(const Communicator& comm, const FitRows& rows, const Split& split, const Study& study,
                     Checkpoint& checkpoint);

}  // namespace wearcast::api
