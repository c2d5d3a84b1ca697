#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace wearcast {

std::uint64_t checksum(std::string_view bytes);

/// A checkpoint's files. Each is written once, whole or not at all.
struct CheckpointFiles {
  std::filesystem::path folder;
  /// Part of each file's checksum, as is its name, so that another run's file never passes.
  std::string run;

  std::filesystem::path path_of(const std::string& name) const;
  std::vector<std::string> names() const;
  /// Nothing if it is missing or damaged. Throws an input error if a later version wrote it.
  std::optional<std::string> read(const std::string& name, int* found_version = nullptr) const;
  void write(const std::string& name, std::string_view bytes) const;
  void remove(const std::string& name) const;
  /// Removes the folder too, unless something else is in it.
  void remove_all() const;
};

}  // namespace wearcast
