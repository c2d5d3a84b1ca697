#pragma once

#include <string>
#include <vector>

#include "wearcast/io/read.hpp"

namespace wearcast {

struct FileList {
  /// Those of each folder are in natural order: cut_2 comes before cut_10.
  std::vector<std::string> files;
  /// `ReadOptions::path`, or else a model's pattern if the files match that.
  std::string pattern;
  /// In the order of the pattern. Empty without one.
  std::vector<PathField> fields;
  /// What was passed over in the folders.
  std::vector<std::string> remarks;
};

/// Collective. Replaces each folder by its data files or, with `options.path`, by the files in and below it
/// that match. A folder's files that `options.joins` or `options.failures` name are left out. No file is
/// opened, and every rank gets the whole list.
FileList list_files(const Communicator& comm, const std::vector<std::string>& paths,
                    const ReadOptions& options);

/// Without extensions, and with as few folders as tell the files apart.
std::vector<std::string> short_file_names(const std::vector<std::string>& paths);

}  // namespace wearcast
