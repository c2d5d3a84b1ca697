#include "listing.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "formats.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/io/publish.hpp"

namespace wearcast::io {
namespace {

namespace fs = std::filesystem;

/// Workbooks, archives and loggers' files. Some are text, but often lie beside their export as CSV.
constexpr std::string_view kUnreadExtensions[] = {".xlsx",    ".xlsm", ".xlsb", ".xls",  ".ods",   ".parquet",
                                                  ".feather", ".npy",  ".npz",  ".json", ".jsonl", ".lvm",
                                                  ".asc",     ".prn",  ".tab",  ".tdms", ".mf4",   ".dwd",
                                                  ".zip",     ".7z",   ".bz2",  ".xz",   ".zst"};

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

/// Office's lock files start with ~$.
bool is_hidden(const std::string& name) { return name.starts_with('.') || name.starts_with("~$"); }

bool holds_unread_data(const fs::path& name) {
  const std::string extension = extension_of(name);
  return std::ranges::count(kUnreadExtensions, extension) > 0 ||
         (extension == ".gz" && holds_unread_data(name.stem()));
}

/// Without its extensions, of which machine1.csv.gz has two.
std::string stem_of(fs::path name) {
  while (is_data_file(name) || holds_unread_data(name)) name = name.stem();
  return lower_case(name.string());
}

/// machine# for machine1 and machine20.
std::string without_numbers(std::string_view name) {
  std::string pattern;
  while (!name.empty()) {
    const std::size_t digits = count_digits(name);
    pattern += digits > 0 ? '#' : name[0];
    name.remove_prefix(std::max<std::size_t>(digits, 1));
  }
  return pattern;
}

/// Refuses machine2.xlsx beside machine1.csv, since its rows would be lost. machine1.xlsx is only the
/// original, and notes.xlsx is unrelated.
void check_series(const std::string& folder, std::span<const std::string> read,
                  std::span<const std::string> others) {
  std::set<std::string> stems;
  std::map<std::string, std::string> series;
  for (const std::string& name : read)
    series.emplace(without_numbers(*stems.insert(stem_of(name)).first), name);
  for (const std::string& name : others) {
    const auto sibling = series.find(without_numbers(stem_of(name)));
    if (!holds_unread_data(name) || sibling == series.end() || stems.contains(stem_of(name))) continue;
    throw input_error(
        "In the folder {}, {} seems to belong with {}, but {} files in a folder are not read. Save it as "
        "CSV, or give the files to read instead of the folder, as in {}.",
        folder, in_quotes(name), in_quotes(sibling->second), extension_of(name),
        (fs::path(folder) / ('*' + fs::path(sibling->second).extension().string())).string());
  }
}

std::string list_in_quotes(std::vector<std::string> names) {
  for (std::string& name : names) name = in_quotes(name);
  return list_names(names);
}

void list_folder(const std::string& folder, const PathTest& is_left_out, Listing& listing) {
  std::vector<std::string> read;
  std::vector<std::string> others;
  for (std::string& name : visible_names(folder)) {
    if (!is_left_out(fs::path(folder) / name))
      (is_data_file(name) ? read : others).push_back(std::move(name));
  }
  // A list that is cut short should show what may be data.
  std::ranges::stable_partition(others, holds_unread_data);
  if (read.empty()) {
    throw input_error(
        "The folder {} has no data files ({}){}. Files with other extensions, and those in inner folders, "
        "are read only if you name them, or give their pattern with [[path]].",
        folder, list_extensions(&Format::extensions),
        others.empty() ? "" : ", only " + list_in_quotes(others));
  }
  check_series(folder, read, others);
  for (const std::string& name : read) {
    const fs::path path = fs::path(folder) / name;
    check_not_packed_too(path);
    listing.files.push_back(path.string());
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
    throw input_error("{} is a pipe or a device, which ranks cannot share. Save the data to a file.", path);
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
