#pragma once

#include <filesystem>
#include <functional>

#include "cli/command.hpp"
#include "cli/folder_lock.hpp"
#include "wearcast/table/table.hpp"

namespace wearcast::cli {

struct OutputFile {
  /// Relative to the folder.
  std::string name;
  std::string_view text;
};

/// The folder that `--out` names. It is locked meanwhile, unless this is a dry run.
class OutputFolder {
 public:
  /// Collective. Throws an input error if the folder cannot be written, is in use or, without `--force`,
  /// holds one of `names`.
  OutputFolder(Communicator world, const Arguments& arguments, std::vector<std::string> names);

  const std::filesystem::path& path() const { return path_; }

  /// Collective. Writes rank 0's `files` under hidden names, and calls `finish` on all ranks. Then the files
  /// get their names, in order. After a failure, no file or new folder is left.
  void save(
      const std::vector<OutputFile>& files, const std::function<void()>& finish = [] {});

 private:
  Communicator world_;
  std::filesystem::path path_;
  /// Once files get their names, the lock holds this. So the same command may replace a killed run's.
  std::string command_;
  /// On rank 0.
  std::optional<FolderLock> lock_;
};

/// Collective. Throws an input error if writing `output` would replace one of the files that `input` was read
/// from.
void check_not_input(const Communicator& world, const std::filesystem::path& output, const Table& input);

/// The command and those of its options that can change its results.
std::map<std::string, std::string> deciding_options(const Arguments& arguments);

}  // namespace wearcast::cli
