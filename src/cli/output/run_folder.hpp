#pragma once

#include <chrono>
#include <map>

#include "output/output_folder.hpp"
#include "wearcast/pipeline/json.hpp"
#include "wearcast/report/report.hpp"

namespace wearcast::cli {

/// What a run of `explore`, `train` or `tune` leaves. Only rank 0's texts count.
struct RunFiles {
  std::string model;
  std::string results;
  Report report;
  /// `explore` has this instead of a model.
  std::string suggestion;
  /// Each family's winner, by the family's name.
  std::map<std::string, std::string> family_models;
  std::optional<Table> predictions;
  /// For `run.json`.
  Json details = Json::object();
};

/// The output folder of `explore`, `train` or `tune`.
class RunFolder {
 public:
  enum class Kind { fit, exploration };

  static OptionGroup options();

  /// Collective; see `OutputFolder`.
  RunFolder(const Communicator& world, const Arguments& arguments, Kind kind = Kind::fit);

  /// Collective. Throws an input error if saving would replace or remove a file of `input`.
  void protect(const Table& input) const;

  /// Records the time since the previous phase ended.
  void end_phase(const std::string& name);

  /// Collective. Adds `run.json`, and removes what else an earlier run left.
  void save(const RunFiles& files);

 private:
  Json run_record(const RunFiles& files, std::span<const OutputFile> outputs) const;

  Communicator world_;
  const Arguments& arguments_;
  Kind kind_;
  OutputFolder folder_;
  std::chrono::steady_clock::time_point phase_start_ = std::chrono::steady_clock::now();
  Json seconds_ = Json::object();
};

}  // namespace wearcast::cli
