// Spark and Hive save a table as a folder of parts, with inner folders such as tool=7 for its partitions.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace wearcast::io {

/// A column whose value is the same in all files of a folder.
struct Partition {
  std::string key;
  std::string value;
};

bool is_partition_name(std::string_view folder);
/// Those of the folders just above the file, outermost first. A missing value is empty.
std::vector<Partition> partitions_of(const std::filesystem::path& file);

}  // namespace wearcast::io
