#include <algorithm>
#include <string>
#include <string_view>
#include <system_error>

#include "tool_runs.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/io/publish.hpp"
#include "wearcast/io/write.hpp"
#include "wearcast/simulate/fleet.hpp"

namespace wearcast {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPrefix = "machine";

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
      throw input_error(
          "{} is a folder with the name of a machine's file. Move it, or choose another [[out]].",
          entry->path().string());
    }
    files.push_back(entry->path());
  }
  if (problem) throw input_error("Cannot list the folder {}: {}.", folder.string(), problem.message());
  std::ranges::sort(files);
  return files;
}

std::vector<std::string> names_of(const std::vector<fs::path>& files) {
  std::vector<std::string> names(files.size());
  std::ranges::transform(files, names.begin(), &fs::path::filename);
  return names;
}

/// Returns the files of the fleet that is there already.
std::vector<fs::path> prepare(const fs::path& folder, bool replace) {
  std::error_code problem;
  fs::create_directories(folder, problem);
  if (problem) throw input_error("Cannot make the folder \"{}\": {}.", folder.string(), problem.message());

  finish_publishing(folder);
  std::vector<fs::path> earlier = fleet_files_in(folder);
  if (!earlier.empty() && !replace) {
    throw input_error(
        "{} already holds a fleet ({}). Add [[force]] to replace it, or choose another [[out]].",
        folder.string(), list_names(names_of(earlier), 3));
  }

  // A run that was killed may have left some.
  discard_staged(folder);
  return earlier;
}

}  // namespace

std::vector<fs::path> write_fleet(const Communicator& comm, const FleetSettings& fleet,
                                  const fs::path& folder, bool replace) {
  check_rows_per_tool(fleet);
  std::vector<fs::path> files;
  for (std::int64_t machine = 1; machine <= fleet.machines; ++machine) {
    files.push_back(folder / fmt::format("{}{}.{}", kPrefix, machine, fleet.format));
  }

  std::vector<fs::path> earlier;
  comm.together([&] {
    if (comm.is_root()) earlier = prepare(folder, replace);
  });
  try {
    comm.together([&] {
      for (std::int64_t done = comm.rank(); done < std::ssize(files); done += comm.size()) {
        write_table(Communicator::self(), simulate_machine(fleet, done + 1), staged_path(files[done]));
      }
    });
    comm.together([&] {
      if (comm.is_root()) publish(folder, names_of(files), names_of(earlier));
    });
  } catch (...) {
    if (comm.is_root()) discard_staged(folder);
    throw;
  }
  return files;
}

}  // namespace wearcast
