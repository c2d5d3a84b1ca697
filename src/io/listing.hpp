#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace wearcast::io {

/// Whether a file of this name in a folder is read.
bool is_data_file(const std::filesystem::path& name);

struct Listing {
  std::vector<std::string> files;
  /// One for each folder in which something is passed over.
  std::vector<std::string> remarks;
};

/// Replaces each folder by its data files, in natural order.
Listing list_data_files(const std::vector<std::string>& paths);

}  // namespace wearcast::io
