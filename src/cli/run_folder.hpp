#pragma once

#include <chrono>
#include <map>

#include "cli/output_folder.hpp"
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

/// The output folder of `train` or `tune`.
class RunFolder {
 public:
  static OptionGroup options();

  /// Collective; see `OutputFolder`.
  RunFolder(const Communicator& world, const Arguments& arguments);

  /// Collective. Throws an input error if saving would replace or remove a file of `input`.
  void protect(const Table& input) const;

  /// Records the time since the previous phase ended.
  void end_phase(const std::string& name);

  /// Collective. Adds `run.json`, and removes what else an earlier run left.
  void save(const RunFiles& files);

 private:
  Json run_record(const RunFiles& files) const;

  Communicator world_;
  const Arguments& arguments_;
  OutputFolder folder_;
  std::chrono::steady_clock::time_point phase_start_ = std::chrono::steady_clock::now();
  Json seconds_ = Json::object();
};

}  // namespace wearcast::cli
