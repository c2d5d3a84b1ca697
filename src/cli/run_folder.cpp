#include "cli/run_folder.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <list>
#include <numeric>

#include "cli/console.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/core/simd.hpp"
#include "wearcast/io/files.hpp"
#include "wearcast/io/write.hpp"

namespace wearcast::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kPredictions = "predictions.csv";

std::string family_file(const std::string& family) { return "models/" + family + ".json"; }

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

/// The files that only some runs write.
std::vector<std::string> optional_files() {
  std::vector<std::string> names{kPredictions};
  for (const Family& family : families()) names.push_back(family_file(family.name));
  return names;
}

/// The folder, if it does not exist, and then its parents that do not.
std::vector<fs::path> missing_folders(const fs::path& folder) {
  std::vector<fs::path> missing;
  for (fs::path path = fs::absolute(folder); !is_there(path); path = path.parent_path())
    missing.push_back(path);
  return missing;
}

void check_writable(const fs::path& folder) {
  const std::vector<fs::path> missing = missing_folders(folder);
  const fs::path nearest = missing.empty() ? folder : missing.back().parent_path();
  if (std::error_code ignored; !fs::is_directory(nearest, ignored)) {
    throw input_error("--out {}: {} is not a folder.", folder.string(), nearest.string());
  }
  if (access(nearest.c_str(), W_OK | X_OK) != 0) {
    const char* cause = std::strerror(errno);
    throw input_error("--out {}: cannot write in {}: {}.", folder.string(), nearest.string(), cause);
  }
}

void check_unused(const fs::path& folder, bool with_predictions) {
  std::vector<std::string> names = optional_files();
  if (!with_predictions) std::erase(names, kPredictions);
  names.insert(names.begin(), {"results.json", "model.json", "run.json"});
  std::erase_if(names, [&](const std::string& name) { return !is_there(folder / name); });
  if (!names.empty()) {
    throw input_error("{} already holds results ({}). Add --force to replace them, or choose another --out.",
                      folder.string(), list_names(names, 3));
  }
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

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

double peak_megabytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return std::round(static_cast<double>(usage.ru_maxrss) * 1024 / 1e6);
}

}  // namespace

OptionGroup RunFolder::options() {
  return {"Output",
          {{"out", "DIR", "the folder for model.json, results.json and run.json"},
           {"force", "", "replace the results of an earlier run"}}};
}

RunFolder::RunFolder(Communicator world, const Arguments& arguments)
    : world_(std::move(world)), arguments_(arguments), path_(arguments.required("out")) {
  world_.together([&] {
    if (!world_.is_root()) return;
    check_writable(path_);
    if (!arguments.is_on("force")) check_unused(path_, arguments.is_on("save-predictions"));
  });
}

void RunFolder::end_phase(const std::string& name) {
  const auto now = std::chrono::steady_clock::now();
  const std::chrono::duration<double, std::milli> taken = now - std::exchange(phase_start_, now);
  seconds_[name] = std::round(taken.count()) / 1000;
}

Json RunFolder::run_record(const RunFiles& files) const {
  const std::vector<double> peaks = world_.all_gather(peak_megabytes());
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
  std::vector<fs::path> made;
  std::vector<std::string> stale;
  std::list<PendingFile> pending;
  std::error_code problem;
  try {
    world_.together([&] {
      if (!world_.is_root()) return;
      const fs::path deepest = files.family_models.empty() ? path_ : path_ / "models";
      made = missing_folders(deepest);
      fs::create_directories(deepest, problem);
      if (problem) throw run_error("Cannot make the folder {}: {}.", deepest.string(), problem.message());
      stale = stale_files(path_, record["files"]);
      for (const auto& [family, text] : files.family_models)
        pending.emplace_back(path_ / family_file(family)).append(text);
      pending.emplace_back(path_ / "model.json").append(files.model);
      pending.emplace_back(path_ / "run.json").append(to_text(record));
      // Last, so that it marks a finished run.
      pending.emplace_back(path_ / "results.json").append(files.results);
    });
    if (files.predictions) write_table(world_, *files.predictions, path_ / kPredictions);
    world_.together([&] {
      for (const std::string& name : stale) fs::remove(path_ / name, problem);
      for (PendingFile& file : pending) file.commit();
    });
  } catch (const Error&) {
    pending.clear();
    for (const fs::path& folder : made) fs::remove(folder, problem);
    throw;
  }
  tell(world_, fmt::format("Saved in {}.", path_.string()));
}

}  // namespace wearcast::cli
