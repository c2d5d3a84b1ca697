#include "cli/run_folder.hpp"

#include <algorithm>
#include <numeric>

#include "wearcast/core/simd.hpp"
#include "wearcast/io/files.hpp"
#include "wearcast/io/write.hpp"
#include "wearcast/parallel/job.hpp"

namespace wearcast::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kPredictions = "predictions.csv";

std::string family_file(const std::string& family) { return "models/" + family + ".json"; }

/// The files that only some runs write.
std::vector<std::string> optional_files() {
  std::vector<std::string> names{kPredictions};
  for (const Family& family : families()) names.push_back(family_file(family.name));
  return names;
}

std::vector<std::string> files_in_the_way(const Arguments& arguments) {
  std::vector<std::string> names = optional_files();
  if (!arguments.is_on("save-predictions")) std::erase(names, kPredictions);
  names.insert(names.begin(), {"results.json", "model.json", "run.json"});
  return names;
}

/// What the earlier run wrote and this one does not. A user's own file of such a name is not among them.
std::vector<std::string> stale_files(const fs::path& folder, const Json& written) {
  if (!is_there(folder / "run.json")) return {};
  const Json earlier = Json::parse(read_file(folder / "run.json"), nullptr, false);
  if (!earlier.contains("files")) return {};
  const auto lists = [](const Json& list, const std::string& name) {
    return std::find(list.begin(), list.end(), name) != list.end();
  };
  std::vector<std::string> names = optional_files();
  std::erase_if(
      names, [&](const std::string& name) { return !lists(earlier["files"], name) || lists(written, name); });
  return names;
}

}  // namespace

OptionGroup RunFolder::options() {
  return {"Output",
          {{"out", "DIR", "the folder for model.json, results.json and run.json"},
           {"force", "",
            "replace the results of an earlier run, or its checkpoint if that had other options or data"}}};
}

RunFolder::RunFolder(const Communicator& world, const Arguments& arguments)
    : world_(world), arguments_(arguments), folder_(world, arguments, files_in_the_way(arguments)) {}

void RunFolder::protect(const Table& input) const {
  check_not_input(world_, folder_.path() / kPredictions, input);
}

void RunFolder::end_phase(const std::string& name) {
  const auto now = std::chrono::steady_clock::now();
  const std::chrono::duration<double, std::milli> taken = now - std::exchange(phase_start_, now);
  seconds_[name] = std::round(taken.count()) / 1000;
}

Json RunFolder::run_record(const RunFiles& files) const {
  const std::vector<double> peaks = world_.all_gather(std::round(peak_memory_bytes() / 1e6));
  Json record{
      {"version", WEARCAST_VERSION},
      {"command_line", arguments_.command_line},
      {"data", arguments_.data},
      {"options", arguments_.options},
      {"host", host_name()},
      {"ranks", world_.size()},
      {"simd", {{"used", simd_target()}, {"available", simd_targets()}}},
      {"seconds", seconds_},
      {"peak_memory_mb",
       {{"largest_rank", std::ranges::max(peaks)}, {"all_ranks", std::reduce(peaks.begin(), peaks.end())}}}};
  record.update(files.details);
  Json& names = record["files"] = {"model.json", "results.json", "run.json"};
  for (const auto& entry : files.family_models) names.push_back(family_file(entry.first));
  if (files.predictions) names.push_back(kPredictions);
  return record;
}

void RunFolder::save(const RunFiles& files) {
  const Json record = run_record(files);
  const std::string record_text = to_text(record);
  std::vector<OutputFile> outputs;
  outputs.reserve(record["files"].size());
  for (const auto& [family, text] : files.family_models) outputs.push_back({family_file(family), text});
  // The last marks a finished run.
  outputs.insert(outputs.end(),
                 {{"model.json", files.model}, {"run.json", record_text}, {"results.json", files.results}});
  folder_.save(outputs, [&] {
    if (files.predictions) write_table(world_, *files.predictions, folder_.path() / kPredictions);
    world_.together([&] {
      if (!world_.is_root()) return;
      std::error_code ignored;
      for (const std::string& name : stale_files(folder_.path(), record["files"]))
        fs::remove(folder_.path() / name, ignored);
      // This fails unless it is empty.
      if (fs::is_directory(fs::symlink_status(folder_.path() / "models", ignored)))
        fs::remove(folder_.path() / "models", ignored);
    });
  });
}

}  // namespace wearcast::cli
