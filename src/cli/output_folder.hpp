#pragma once

#include <filesystem>
#include <functional>

#include "cli/command.hpp"
#include "wearcast/table/table.hpp"

namespace wearcast::cli {

struct OutputFile {
  /// Relative to the folder.
  std::string name;
  std::string_view text;
};

/// The folder that `--out` names. Nothing is made there until the work has succeeded.
class OutputFolder {
 public:
  /// Collective. Throws an input error if the folder cannot be written or, without `--force`, holds one of
  /// `names`.
  OutputFolder(Communicator world, const Arguments& arguments, std::vector<std::string> names);

  const std::filesystem::path& path() const { return path_; }

  /// Collective. Writes rank 0's `files` under hidden names, and calls `finish` on all ranks. Then the files
  /// get their names, in order. After a failure, no file or new folder is left.
  void save(
      const std::vector<OutputFile>& files, const std::function<void()>& finish = [] {}) const;

 private:
  Communicator world_;
  std::filesystem::path path_;
};

/// Collective. Throws an input error if writing `output` would replace one of the files that `input` was read
/// from.
void check_not_input(const Communicator& world, const std::filesystem::path& output, const Table& input);

/// Also true of a link that leads nowhere.
bool is_there(const std::filesystem::path& path);

}  // namespace wearcast::cli
