#include "cli/output_folder.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <list>

#include "cli/console.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/io/files.hpp"

namespace wearcast::cli {
namespace {

namespace fs = std::filesystem;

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

/// Puts the new folders at the front of `made`, the deepest first.
void make_folder(const fs::path& folder, std::vector<fs::path>& made) {
  const std::vector<fs::path> missing = missing_folders(folder);
  made.insert(made.begin(), missing.begin(), missing.end());
  std::error_code problem;
  fs::create_directories(folder, problem);
  if (problem) throw run_error("Cannot make the folder {}: {}.", folder.string(), problem.message());
}

}  // namespace

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

void check_not_input(const Communicator& world, const fs::path& output, const Table& input) {
  world.together([&] {
    if (!world.is_root() || !is_there(output)) return;
    for (const SourceFile& file : input.files) {
      if (std::error_code ignored; !fs::equivalent(file.path, output, ignored)) continue;
      throw input_error("{} is one of the input files, and would be replaced. Choose another --out.",
                        output.string());
    }
  });
}

OutputFolder::OutputFolder(Communicator world, const Arguments& arguments, std::vector<std::string> names)
    : world_(std::move(world)), path_(arguments.required("out")) {
  world_.together([&] {
    if (!world_.is_root()) return;
    check_writable(path_);
    std::erase_if(names, [&](const std::string& name) { return !is_there(path_ / name); });
    if (names.empty() || arguments.is_on("force")) return;
    throw input_error("{} already holds results ({}). Add --force to replace them, or choose another --out.",
                      path_.string(), list_names(names, 3));
  });
}

void OutputFolder::save(const std::vector<OutputFile>& files, const std::function<void()>& finish) const {
  std::vector<fs::path> made;
  try {
    std::list<PendingFile> pending;
    world_.together([&] {
      if (!world_.is_root()) return;
      for (const auto& [name, text] : files) {
        make_folder((path_ / name).parent_path(), made);
        pending.emplace_back(path_ / name).append(text);
      }
    });
    finish();
    world_.together([&] {
      for (PendingFile& file : pending) file.commit();
    });
  } catch (const Error&) {
    std::error_code ignored;
    for (const fs::path& folder : made) fs::remove(folder, ignored);
    throw;
  }
  tell(world_, fmt::format("Saved in {}.", path_.string()));
}

}  // namespace wearcast::cli
