#include "output/run_folder.hpp"

#include <unistd.h>

#include <algorithm>
#include <numeric>

#include "wearcast/core/simd.hpp"
#include "wearcast/io/files.hpp"
#include "wearcast/parallel/job.hpp"

namespace wearcast::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kSuggestion = "suggested.ini";
constexpr const char* kPage = "report.html";
constexpr const char* kFigures = "figures";

std::string family_file(const std::string& family) { return "models/" + family + ".json"; }

/// The files that only some runs write.
std::vector<std::string> optional_files() {
  std::vector<std::string> names{kPage, kPredictions};
  for (const Family& family : families()) {
    if (std::ranges::count(names, family_file(family.name)) == 0) names.push_back(family_file(family.name));
  }
  return names;
}

std::vector<std::string> files_in_the_way(const Arguments& arguments, RunFolder::Kind kind) {
  std::vector<std::string> names = optional_files();
  if (!arguments.is_on("save-predictions")) std::erase(names, kPredictions);
  const bool explores = kind == RunFolder::Kind::exploration;
  names.insert(names.begin(), {"results.json", explores ? kSuggestion : "model.json", "run.json"});
  names.emplace_back(kFigures);
  return names;
}

bool is_figure(const std::string& name) {
  const fs::path path = name;
  return path.parent_path() == kFigures && path.extension() == ".svg";
}

/// The figures and optional files that the earlier run wrote. A user's own file of such a name is not among
/// them.
std::vector<std::string> earlier_files(const fs::path& folder) {
  if (!path_exists(folder / "run.json")) return {};
  const Json earlier = Json::parse(read_file(folder / "run.json"), nullptr, false);
  if (!earlier.contains("files")) return {};
  const std::vector<std::string> optional = optional_files();
  std::vector<std::string> names;
  for (const Json& entry : earlier["files"]) {
    if (!entry.is_string()) continue;
    const auto& name = entry.get_ref<const std::string&>();
    if (std::error_code ignored; !fs::is_regular_file(folder / name, ignored)) continue;
    if (is_figure(name) || std::ranges::count(optional, name) > 0) names.push_back(name);
  }
  return names;
}

/// Finds out before the work whether the report's files can be written.
void check_report_fits(const fs::path& folder) {
  std::error_code ignored;
  const fs::path figures = folder / kFigures;
  if (path_exists(figures) &&
      (!fs::is_directory(figures, ignored) || access(figures.c_str(), W_OK | X_OK) != 0))
    throw input_error(
        "{} is not a folder that can be written, and the report needs it. Choose another --out.",
        figures.string());
  if (fs::is_directory(folder / kPage, ignored))
    throw input_error("{} is a folder. Choose another --out.", (folder / kPage).string());
}

}  // namespace

OptionGroup RunFolder::options() {
  return {"Output",
          {{"out", "DIR", "the folder for model.json, results.json, report.html and run.json"},
           {"no-report", "", "leave out report.html and its figures"},
           {"force", "",
            "replace the results of an earlier run, and discard a checkpoint that was made with other "
            "options or data"}}};
}

RunFolder::RunFolder(const Communicator& world, const Arguments& arguments, Kind kind)
    : world_(world),
      arguments_(arguments),
      kind_(kind),
      folder_(world, arguments, files_in_the_way(arguments, kind)) {
  world.together([&] {
    if (!world.is_root() || folder_.path().empty()) return;
    check_report_fits(folder_.path());
    if (kind == Kind::exploration && path_exists(folder_.path() / "model.json")) {
      throw input_error(
          "{} holds a model, whose results and report explore would replace. Choose another --out.",
          folder_.path().string());
    }
  });
}

void RunFolder::protect(const Table& input) const {
  check_not_input(world_, folder_.path() / kPredictions, input);
}

void RunFolder::end_phase(const std::string& name) {
  const auto now = std::chrono::steady_clock::now();
  const std::chrono::duration<double, std::milli> taken = now - std::exchange(phase_start_, now);
  seconds_[name] = std::round(taken.count()) / 1000;
}

Json RunFolder::run_record(const RunFiles& files, std::span<const OutputFile> outputs) const {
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
  Json& names = record["files"] = {"results.json", "run.json"};
  for (const OutputFile& file : outputs) names.push_back(file.name);
  if (files.predictions) names.push_back(kPredictions);
  return record;
}

void RunFolder::save(const RunFiles& files) {
  std::vector<OutputFile> outputs;
  if (!files.report.page.empty()) outputs.push_back({kPage, files.report.page});
  for (const auto& [name, text] : files.report.figures) outputs.push_back({fs::path(kFigures) / name, text});
  for (const auto& [family, text] : files.family_models) outputs.push_back({family_file(family), text});
  outputs.push_back(kind_ == Kind::fit ? OutputFile{"model.json", files.model}
                                       : OutputFile{kSuggestion, files.suggestion});
  const Json record = run_record(files, outputs);
  const std::string record_text = to_text(record);
  if (files.predictions) outputs.push_back({kPredictions, &*files.predictions});
  // results.json comes last, because it marks a finished run.
  outputs.insert(outputs.end(), {{"run.json", record_text}, {"results.json", files.results}});
  std::vector<std::string> earlier;
  world_.together([&] {
    if (world_.is_root()) earlier = earlier_files(folder_.path());
  });
  folder_.save(outputs, earlier);
}

}  // namespace wearcast::cli
