#include "listing.hpp"

#include <algorithm>
#include <utility>

#include "extraction_record.hpp"
#include "folder_files.hpp"
#include "formats.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/io/publish.hpp"

namespace wearcast::io {
namespace {

namespace fs = std::filesystem;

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

/// Office's lock files start with ~$. The record of an extraction is a part of its table.
bool is_hidden(const std::string& name) {
  return name.starts_with('.') || name.starts_with("~$") || name.ends_with(kRecordSuffix);
}

std::string list_in_quotes(std::vector<std::string> names) {
  for (std::string& name : names) name = in_quotes(name);
  return list_names(names);
}

void list_folder(const std::string& folder, const PathTest& is_left_out, Listing& listing) {
  std::vector<std::string> names = visible_names(folder);
  std::erase_if(names, [&](const std::string& name) { return is_left_out(fs::path(folder) / name); });
  const auto [read, others, in_other_formats] = choose_files(folder, std::move(names));
  if (read.empty()) {
    throw input_error(
        "The folder {} has no data files ({}){}. Files with other extensions, and those in inner folders, "
        "are read only if you name them, or give their pattern with [[path]].",
        folder, list_extensions(&Format::extensions),
        others.empty() ? "" : ", only " + list_in_quotes(others));
  }
  for (const std::string& name : read) {
    const fs::path path = fs::path(folder) / name;
    check_not_packed_too(path);
    listing.files.push_back(path.string());
  }
  if (!in_other_formats.empty()) {
    listing.remarks.push_back(fmt::format("{}: also read {}, whose names continue those of the other files.",
                                          folder, list_in_quotes(in_other_formats)));
  }
  if (!others.empty())
    listing.remarks.push_back(fmt::format("{}: passed over {}.", folder, list_in_quotes(others)));
}

}  // namespace

std::vector<std::string> visible_names(const std::string& folder) {
  std::vector<std::pair<std::string, std::string>> found;
  std::error_code failure;
  for (fs::directory_iterator entry(folder, failure), end; !failure && entry != end;
       entry.increment(failure)) {
    const std::string name = entry->path().filename().string();
    std::error_code ignored;
    if (!is_hidden(name))
      found.emplace_back(natural_key(name), entry->is_directory(ignored) ? name + '/' : name);
  }
  if (failure) throw input_error("Cannot read the folder {}: {}.", folder, failure.message());
  std::ranges::sort(found);
  std::vector<std::string> names(found.size());
  std::ranges::transform(found, names.begin(), &std::pair<std::string, std::string>::second);
  return names;
}

void check_file(const std::string& path) {
  check_published(path);
  std::error_code failure;
  const fs::file_status status = fs::status(path, failure);
  if (failure) throw input_error("Cannot read {}: {}.", path, failure.message());
  if (!is_regular_file(status)) {
    throw input_error("{} is a pipe or a device, which cannot be read in parts. Save the data to a file.",
                      path);
  }
  if (!is_valid_text(path)) throw input_error("The file name {} is not UTF-8. Rename it.", in_quotes(path));
}

void check_not_packed_too(const fs::path& path) {
  const fs::path unpacked = fs::path(path).replace_extension();
  if (std::error_code ignored; extension_of(path) == ".gz" && fs::exists(unpacked, ignored)) {
    throw input_error(
        "The folder has both {} and {}, so their rows would count twice. Move one away, or name the files.",
        unpacked.string(), path.string());
  }
}

bool is_data_file(const fs::path& name) {
  if (is_hidden(name.string())) return false;
  if (extension_of(name) == ".gz") return is_data_file(name.stem());
  return format_by_extension(name, &Format::extensions) != nullptr;
}

Listing list_data_files(const std::vector<std::string>& paths, const PathTest& is_left_out) {
  Listing listing;
  for (const std::string& path : paths) {
    if (std::error_code ignored; fs::is_directory(path, ignored)) {
      list_folder(path, is_left_out, listing);
    } else {
      listing.files.push_back(path);
    }
  }
  std::ranges::for_each(listing.files, check_file);
  return listing;
}

}  // namespace wearcast::io
