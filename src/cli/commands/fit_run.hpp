#pragma once

#include "console.hpp"
#include "output/run_folder.hpp"
#include "wearcast/api/train.hpp"

namespace wearcast::cli {

/// The output folder, the data and the messages of one `train` or `tune`.
class FitRun {
 public:
  /// Collective. Takes the folder, and then loads the data. `work` starts each line of progress.
  FitRun(const Communicator& world, const Arguments& arguments, const DataNeeds& needs, const char* work);
  FitRun(const FitRun&) = delete;
  FitRun& operator=(const FitRun&) = delete;
  ~FitRun() = default;

  const Context& context() const { return context_; }
  const TrainingData& data() const { return data_; }
  /// After this, only `save` may be called.
  TrainingData take_data() { return std::move(data_); }

  void print_plan(const RunPlan& plan) const;
  /// Collective. Saves the result's files beside `files`, and removes the checkpoint.
  void save(RunResult& result, RunFiles files);

 private:
  TrainingData load(const DataNeeds& needs) const;
  void show(const Warning& warning) const;

  const Arguments& arguments_;
  Context context_;
  RunFolder folder_;
  TrainingData data_;
  std::vector<std::string> feature_warnings_;
  std::optional<Progress> progress_;
};

}  // namespace wearcast::cli
