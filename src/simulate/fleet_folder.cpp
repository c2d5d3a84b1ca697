#include <algorithm>
#include <string>
#include <string_view>
#include <system_error>

#include "simulate/tool_runs.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/io/write.hpp"
#include "wearcast/simulate/fleet.hpp"

namespace wearcast {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPrefix = "machine";
// New files wait here until all are whole, so that a failed run leaves the earlier fleet as it was.
constexpr std::string_view kStagingName = ".wearcast-new-fleet";

bool is_fleet_file(const fs::path& path) {
  const std::string stem = path.stem().string();
  if ((path.extension() != ".h5" && path.extension() != ".csv") || !stem.starts_with(kPrefix)) return false;
  const std::string_view number = std::string_view(stem).substr(kPrefix.size());
  return !number.empty() && number.front() != '0' &&
         number.find_first_not_of("0123456789") == std::string_view::npos;
}

std::vector<fs::path> fleet_files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code problem;
  for (fs::directory_iterator entry(folder, problem); entry != fs::directory_iterator();
       entry.increment(problem)) {
    if (!is_fleet_file(entry->path())) continue;
    if (std::error_code ignored; entry->is_directory(ignored)) {
      throw input_error("{} is a folder with the name of a machine's file. Move it, or choose another --out.",
                        entry->path().string());
    }
    files.push_back(entry->path());
  }
  if (problem) throw input_error("Cannot list the folder {}: {}.", folder.string(), problem.message());
  std::ranges::sort(files);
  return files;
}

/// Returns the files of the fleet that is there already.
std::vector<fs::path> prepare(const fs::path& folder, bool replace) {
  std::error_code problem;
  fs::create_directories(folder, problem);
  if (problem) throw input_error("Cannot make the folder \"{}\": {}.", folder.string(), problem.message());

  std::vector<fs::path> earlier = fleet_files_in(folder);
  if (!earlier.empty() && !replace) {
    std::vector<std::string> names;
    names.reserve(earlier.size());
    for (const fs::path& file : earlier) names.push_back(file.filename().string());
    throw input_error("{} already holds a fleet ({}). Add --force to replace it, or choose another --out.",
                      folder.string(), list_names(names, 3));
  }

  // A run that was killed may have left one.
  fs::remove_all(folder / kStagingName, problem);
  if (!problem) fs::create_directory(folder / kStagingName, problem);
  if (problem) throw input_error("Cannot write in the folder {}: {}.", folder.string(), problem.message());
  return earlier;
}

/// The old files all go first, so that not even a run killed here leaves two fleets mixed.
void swap_in(const fs::path& staging, const std::vector<fs::path>& files,
             const std::vector<fs::path>& earlier) {
  std::error_code problem;
  for (const fs::path& file : earlier) {
    fs::remove(file, problem);
    if (problem) throw run_error("Cannot remove {}: {}.", file.string(), problem.message());
  }
  for (const fs::path& file : files) {
    fs::rename(staging / file.filename(), file, problem);
    if (problem) throw run_error("Cannot write {}: {}.", file.string(), problem.message());
  }
  fs::remove_all(staging, problem);
}

}  // namespace

std::vector<fs::path> write_fleet(const Communicator& comm, const Parameters& fleet, const fs::path& folder,
                                  bool replace) {
  check_rows_per_tool(fleet);
  std::vector<fs::path> files;
  for (std::int64_t machine = 1; machine <= fleet.integer("machines"); ++machine) {
    files.push_back(folder / fmt::format("{}{}.{}", kPrefix, machine, fleet.text("format")));
  }

  std::vector<fs::path> earlier;
  comm.together([&] {
    if (comm.is_root()) earlier = prepare(folder, replace);
  });
  const fs::path staging = folder / kStagingName;
  try {
    comm.together([&] {
      for (std::int64_t done = comm.rank(); done < std::ssize(files); done += comm.size()) {
        write_table(Communicator::self(), simulate_machine(fleet, done + 1),
                    staging / files[done].filename());
      }
    });
    comm.together([&] {
      if (comm.is_root()) swap_in(staging, files, earlier);
    });
  } catch (...) {
    if (std::error_code ignored; comm.is_root()) fs::remove_all(staging, ignored);
    throw;
  }
  return files;
}

}  // namespace wearcast
