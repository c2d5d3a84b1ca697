// What `train` and `tune` share: their options, and the way from files to labelled rows.
#pragma once

#include "cli/command.hpp"
#include "wearcast/pipeline/pipeline.hpp"
#include "wearcast/selection/grid.hpp"

namespace wearcast::cli {

OptionGroup problem_options();
/// One option for each parameter that any family has.
OptionGroup parameter_options();
/// "linear (least squares ...), tree (...), ..."
std::string family_summaries();

/// When the command line chooses the models, the configuration's parameters of other models are named and
/// skipped.
FixedParameters fixed_parameters(const Communicator& world, const Arguments& arguments,
                                 std::span<const Family* const> chosen);

/// Whether the command line has an option that outranks the configuration's `configured`.
bool overrides(const Arguments& arguments, const std::string& option, const std::string& configured);

/// Filled in place, because the labels refer to the table.
class TrainingData {
 public:
  /// Collective. Given `for_validation`, it also reads the group, order and fold columns.
  TrainingData(const Communicator& world, const Arguments& arguments, bool for_validation);
  TrainingData(const TrainingData&) = delete;
  TrainingData& operator=(const TrainingData&) = delete;
  ~TrainingData() = default;

  Dataset dataset() const { return {problem_, table_, labels_}; }
  /// About features that should perhaps not be there.
  const std::vector<std::string>& warnings() const { return warnings_; }

  /// Says what was read, which features it gives, and which rows `families` will not learn from.
  void announce(const Communicator& world, std::span<const Family* const> families) const;

 private:
  Problem problem_;
  Table table_;
  Labels labels_;
  std::vector<std::string> warnings_;
};

/// Says how many rows have no label and, with an event column, how many failed and how many are censored.
void tell_label_counts(const Communicator& world, const Problem& problem, const RowCounts& counts);

}  // namespace wearcast::cli
