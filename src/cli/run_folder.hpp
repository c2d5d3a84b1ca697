#pragma once

#include <chrono>
#include <filesystem>
#include <map>

#include "cli/command.hpp"
#include "wearcast/pipeline/json.hpp"

namespace wearcast::cli {

/// What a run of `train` or `tune` leaves. Only rank 0's texts count.
struct RunFiles {
  std::string model;
  std::string results;
  /// Each family's winner, by the family's name.
  std::map<std::string, std::string> family_models;
  std::optional<Table> predictions;
  /// For `run.json`.
  Json details = Json::object();
};

/// The folder that `--out` names. Nothing is made there until the run has succeeded.
class RunFolder {
 public:
  static OptionGroup options();

  /// Collective. Throws an input error if the folder cannot be written or, without `--force`, holds results.
  RunFolder(Communicator world, const Arguments& arguments);

  /// Records the time since the previous phase ended.
  void end_phase(const std::string& name);

  /// Collective. Adds `run.json`, and removes what else an earlier run left.
  void save(const RunFiles& files);

 private:
  Json run_record(const RunFiles& files) const;

  Communicator world_;
  const Arguments& arguments_;
  std::filesystem::path path_;
  std::chrono::steady_clock::time_point phase_start_ = std::chrono::steady_clock::now();
  Json seconds_ = Json::object();
};

}  // namespace wearcast::cli
