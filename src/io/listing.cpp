#include "io/listing.hpp"

#include <algorithm>
#include <utility>

#include "io/cells.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::io {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kOtherExtensions[] = {".csv",    ".tsv", ".txt", ".dat",
                                                 ".libsvm", ".svm", ".hdf", ".mat"};

/// Sorts machine2 before machine10: numbers are padded to the longest that a file's name can hold.
std::string natural_key(std::string_view name) {
  constexpr std::size_t kWidth = 255;
  std::string key;
  while (!name.empty()) {
    const std::size_t digits = count_digits(name);
    if (digits > 0) key.append(kWidth - std::min(digits, kWidth), '0');
    const std::size_t length = std::max<std::size_t>(digits, 1);
    key += lower_case(name.substr(0, length));
    name.remove_prefix(length);
  }
  return key;
}

std::vector<std::string> list_folder(const std::string& folder) {
  std::vector<std::pair<std::string, std::string>> found;
  std::error_code failure;
  for (fs::directory_iterator entry(folder, failure), end; !failure && entry != end;
       entry.increment(failure)) {
    const fs::path name = entry->path().filename();
    std::error_code ignored;
    if (!is_data_file(name) || entry->is_directory(ignored)) continue;
    found.emplace_back(natural_key(name.string()), entry->path().string());
  }
  if (failure) throw input_error("Cannot read the folder {}: {}.", folder, failure.message());
  if (found.empty()) {
    throw input_error(
        "The folder {} has no data files (.csv, .tsv, .txt, .dat, .libsvm, .svm, .h5, .hdf5, .hdf or .mat). "
        "Folders inside it are not searched.",
        folder);
  }
  std::ranges::sort(found);
  std::vector<std::string> files;
  files.reserve(found.size());
  for (auto& [key, path] : found) {
    const fs::path unpacked = fs::path(path).replace_extension();
    if (extension_of(path) == ".gz" && fs::exists(unpacked, failure)) {
      throw input_error(
          "The folder has both {} and {}, so their rows would count twice. Move one away, or name the files.",
          unpacked.string(), path);
    }
    files.push_back(std::move(path));
  }
  return files;
}

void check_file(const std::string& path) {
  std::error_code failure;
  const fs::file_status status = fs::status(path, failure);
  if (failure) throw input_error("Cannot read {}: {}.", path, failure.message());
  if (!is_regular_file(status)) {
    throw input_error("{} is a pipe or a device, which ranks cannot share. Save the data to a file.", path);
  }
  if (!is_valid_text(path)) throw input_error("The file name {} is not UTF-8. Rename it.", in_quotes(path));
}

}  // namespace

std::string extension_of(const fs::path& path) { return lower_case(path.extension().string()); }

bool has_hdf5_extension(const fs::path& path) {
  const std::string extension = extension_of(path);
  return extension == ".h5" || extension == ".hdf5";
}

bool is_data_file(const fs::path& name) {
  // Office marks an open file with the latter.
  if (name.string().starts_with('.') || name.string().starts_with("~$")) return false;
  const std::string extension = extension_of(name);
  if (extension == ".gz") return is_data_file(name.stem());
  return has_hdf5_extension(name) || std::ranges::count(kOtherExtensions, extension) > 0;
}

std::vector<std::string> list_data_files(const std::vector<std::string>& paths) {
  if (paths.empty()) throw input_error("No data was given. Name at least one file or folder.");
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    std::error_code ignored;
    for (std::string& file : fs::is_directory(path, ignored) ? list_folder(path) : std::vector{path}) {
      check_file(file);
      files.push_back(std::move(file));
    }
  }
  return files;
}

}  // namespace wearcast::io
