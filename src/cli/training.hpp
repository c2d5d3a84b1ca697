// What `train` and `tune` share: the options for columns, and the way from files to labelled rows.
#pragma once

#include "command.hpp"
#include "wearcast/dataset/classes.hpp"
#include "wearcast/diagnostics/model_diagnostics.hpp"

namespace wearcast::cli {

OptionGroup problem_options();
/// As typed.
Roles given_roles(const Arguments& arguments);
/// 0 without `--resample`.
double resampling_step(const Arguments& arguments);
/// The column that `--remaining` names, if it does.
std::vector<std::string> remaining_column(const Arguments& arguments, const DataFiles& files);

/// Which columns to read beside the model's own.
enum class ExtraColumns {
  groups,
  /// The group, order and fold columns.
  validation,
};

/// Filled in place, because the labels refer to the table.
class TrainingData {
 public:
  /// Collective.
  TrainingData(const Communicator& world, const Arguments& arguments, const TaskChoice& choice,
               ExtraColumns extra);
  TrainingData(const TrainingData&) = delete;
  TrainingData& operator=(const TrainingData&) = delete;
  ~TrainingData() = default;

  Dataset dataset() const { return {problem_, table_, labels_}; }
  /// About features that should perhaps not be there.
  const std::vector<std::string>& warnings() const { return warnings_; }

  /// For the report. Null if there is to be none.
  const ReportColumns* row_names() const { return names_ ? &*names_ : nullptr; }

  /// Says what was read, which features it gives, and how `candidates` deal with censored rows.
  void announce(const Communicator& world, std::span<const Candidate> candidates) const;

 private:
  Problem problem_;
  Table table_;
  std::optional<ReportColumns> names_;
  Labels labels_;
  Warnings notes_;
  std::vector<std::string> warnings_;
};

/// Says how many rows were filtered or have no label and, with an event column, how many failed and how many
/// are censored.
void tell_label_counts(const Communicator& world, const Problem& problem, const RowCounts& counts);

}  // namespace wearcast::cli
