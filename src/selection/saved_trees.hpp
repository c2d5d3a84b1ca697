#pragma once

#include "checkpoint_files.hpp"
#include "trees/ensemble.hpp"
#include "wearcast/parallel/communicator.hpp"

namespace wearcast {

/// The ensembles of one job, which fits them in a fixed order. Each file holds what has grown since the one
/// before.
class SavedTrees final : public GrowthRecord {
 public:
  /// What the names of a job's files start with.
  static std::string prefix_of(const std::string& job);

  /// Collective over the job's ranks, of which the first alone uses the files. They are read if `resumes`.
  SavedTrees(const Communicator& comm, const CheckpointFiles& files, const std::string& job, bool resumes);

  Ensemble begin() override;
  void note(const Ensemble& ensemble) override;
  /// Whether a tree has been grown in this run.
  bool has_grown() const { return has_grown_; }
  void save();

 private:
  /// False if they do not follow on from those before.
  bool restore(std::string_view rounds);

  const CheckpointFiles& files_;
  std::string prefix_;
  bool writes_;
  std::size_t next_file_ = 0;
  std::vector<Ensemble> restored_;
  std::size_t fits_begun_ = 0;
  /// Of the present fit, those that are saved or in `unsaved_`.
  std::size_t trees_noted_ = 0;
  bool has_grown_ = false;
  std::string unsaved_;
};

}  // namespace wearcast
