#pragma once

#include <filesystem>
#include <variant>

#include "command.hpp"
#include "output/folder_lock.hpp"
#include "wearcast/table/table.hpp"

namespace wearcast::cli {

/// The only table in the folder of a run.
inline constexpr const char* kPredictions = "predictions.csv";

struct OutputFile {
  /// A table is written in the format of the name's extension.
  using Content = std::variant<std::string_view, const Table*>;

  /// Relative to the folder.
  std::string name;
  Content content;
};

/// The folder that `--out` names. It is locked meanwhile, unless this is a dry run.
class OutputFolder {
 public:
  /// Collective. Throws an input error if the folder cannot be written, is in use or, without `--force`,
  /// holds one of `names`. It first completes the saving of a run that was killed.
  OutputFolder(Communicator world, const Arguments& arguments, std::vector<std::string> names);

  const std::filesystem::path& path() const { return path_; }

  /// Collective. Replaces `files` and removes the files `stale`, as one change; see `publish`. Only rank 0's
  /// texts count, but all ranks list the same tables. If writing fails, the folder stays as it was.
  void save(const std::vector<OutputFile>& files, const std::vector<std::string>& stale = {});

 private:
  void lock_and_recover();

  Communicator world_;
  std::filesystem::path path_;
  /// The lock's note while files are saved, so that the same command may replace a killed run's files.
  std::string command_;
  /// On rank 0.
  std::optional<FolderLock> lock_;
};

/// Collective. Throws an input error if writing `output` would replace one of the files that `input` was read
/// from.
void check_not_input(const Communicator& world, const std::filesystem::path& output, const Table& input);
/// Collective. Throws an input error if the table cannot be written, would lie among the data or, without
/// `--force`, exists.
void check_new_table(const Communicator& world, const Arguments& arguments, const std::filesystem::path& out);

/// Collective. The same for `--out` and the tables that options name beside the data.
void protect_side_tables(const Communicator& world, const Arguments& arguments);

/// The command and those of its options that can change its results.
std::map<std::string, std::string> deciding_options(const Arguments& arguments);

}  // namespace wearcast::cli
