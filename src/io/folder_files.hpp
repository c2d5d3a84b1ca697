// Which of a folder's files it stands for.
#pragma once

#include <string>
#include <vector>

namespace wearcast::io {

struct FolderFiles {
  /// Paths from the folder on, in the order of its names.
  std::vector<std::string> read;
  /// Those that may hold data come first.
  std::vector<std::string> passed_over;
  /// The files of `read` that are there only because they continue a series of names.
  std::vector<std::string> in_other_formats;
};

/// `names` are as `visible_names` gives them. A workbook or a logger's file often lies beside its export, so
/// only the formats with the first `folder_priority` are read, and files that continue their series. Throws
/// an input error where rows would be lost.
FolderFiles choose_files(const std::string& folder, std::vector<std::string> names);

}  // namespace wearcast::io
