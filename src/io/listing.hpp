#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace wearcast::io {

/// Whether a file of this name in a folder can be read.
bool is_data_file(const std::filesystem::path& name);

/// In natural order. Folders' names end in a slash.
std::vector<std::string> visible_names(const std::string& folder);

// These throw an input error: if ranks cannot read the file, and if it is a.csv.gz beside a.csv.
void check_file(const std::string& path);
void check_not_packed_too(const std::filesystem::path& path);

using PathTest = std::function<bool(const std::string&)>;

struct Listing {
  std::vector<std::string> files;
  /// One for each folder in which something is passed over.
  std::vector<std::string> remarks;
};

/// Replaces each folder by its data files, in natural order.
Listing list_data_files(const std::vector<std::string>& paths, const PathTest& is_left_out);

}  // namespace wearcast::io
