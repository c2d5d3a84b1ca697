#include "folder_files.hpp"

#include <algorithm>
#include <climits>
#include <map>
#include <set>

#include "formats.hpp"
#include "listing.hpp"
#include "mat/format.hpp"
#include "partitions.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::io {
namespace {

namespace fs = std::filesystem;

/// Workbooks, archives and loggers' files. Some are text, but often lie beside their export as CSV.
constexpr std::string_view kUnreadExtensions[] = {".xlsb",  ".xls", ".ods", ".feather", ".npz",  ".json",
                                                  ".jsonl", ".asc", ".prn", ".tab",     ".tdms", ".mf4",
                                                  ".dwd",   ".zip", ".7z",  ".bz2",     ".xz",   ".zst"};
constexpr int kNoPriority = INT_MAX;

int priority_of(const fs::path& name) {
  if (extension_of(name) == ".gz") return priority_of(name.stem());
  const Format* format = format_by_extension(name, &Format::extensions);
  return format == nullptr ? kNoPriority : format->folder_priority;
}

bool may_hold_data(const fs::path& name) {
  const std::string extension = extension_of(name);
  return is_data_file(name.filename()) || std::ranges::count(kUnreadExtensions, extension) > 0 ||
         (extension == ".gz" && may_hold_data(name.stem()));
}

/// Without its extensions, of which machine1.csv.gz has two.
std::string stem_of(fs::path name) {
  while (may_hold_data(name)) name.replace_extension();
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

/// Replaces the folders of partitions by their Parquet files, and drops the writer's records, such as
/// _SUCCESS.
std::vector<std::string> with_parquet_parts(const fs::path& folder, const std::vector<std::string>& names,
                                            int depth = 0) {
  constexpr int kDeepest = 16;
  std::vector<std::string> all;
  for (const std::string& name : names) {
    std::vector<std::string> inner;
    if (name.ends_with('/') && is_partition_name(name) && depth < kDeepest)
      inner = with_parquet_parts(folder / name, visible_names(folder / name), depth + 1);
    if (inner.empty()) all.push_back(name);
    for (const std::string& part : inner) all.push_back(name + part);
  }
  const auto is_part = [](const fs::path& name) { return extension_of(name) == ".parquet"; };
  if (std::ranges::none_of(all, is_part)) return depth == 0 ? names : std::vector<std::string>();
  if (std::ranges::count(names, "_temporary/") > 0) {
    throw input_error(
        "The folder {} has _temporary in it, so its writer has not finished. Wait, or write it again.",
        folder.string());
  }
  if (std::ranges::count(names, "_delta_log/") > 0) {
    throw input_error(
        "The folder {} is a Delta table, whose files also hold rows that were replaced or deleted. Export it "
        "as Parquet.",
        folder.string());
  }
  std::erase_if(all, [&](const std::string& name) {
    return (name.starts_with('_') && !is_part(name)) || (depth > 0 && !is_part(name));
  });
  return all;
}

/// MATLAB's default format shares .mat with its HDF5 files, but only those are read beside their export.
bool is_exported_mat(const fs::path& path, const std::multiset<std::string>& stems) {
  if (extension_of(path) != ".mat" || stems.count(stem_of(path.filename())) < 2) return false;
  const ReadOptions options;
  FileStart file{path.native(), options, false, first_bytes(path, {})};
  return is_mat(file);
}

}  // namespace

FolderFiles choose_files(const std::string& folder, std::vector<std::string> names) {
  if (std::ranges::count(names, 0, priority_of) == 0) names = with_parquet_parts(folder, names);
  std::multimap<int, std::string> by_priority;
  for (const std::string& name : names) {
    if (may_hold_data(name)) by_priority.emplace(priority_of(name), name);
  }
  const int first = by_priority.empty() ? kNoPriority : by_priority.begin()->first;
  std::multiset<std::string> stems;
  std::map<std::string, std::string> series;
  for (const auto& [priority, name] : by_priority) {
    if (priority == first && first != kNoPriority)
      series.emplace(without_numbers(*stems.insert(stem_of(name))), name);
  }

  FolderFiles files;
  std::set<std::string> chosen;
  for (const auto& [priority, name] : by_priority) {
    if (priority == first && first != kNoPriority) {
      if (!is_exported_mat(fs::path(folder) / name, stems)) chosen.insert(name);
      continue;
    }
    // Beside machine1.csv, machine1.xlsx is only the original and notes.xlsx is unrelated.
    const auto sibling = series.find(without_numbers(stem_of(name)));
    if (sibling == series.end() || stems.contains(stem_of(name))) continue;
    if (priority == kNoPriority) {
      throw input_error(
          "In the folder {}, {} seems to belong with {}, but {} files in a folder are not read. Save it as "
          "CSV, or give the files to read instead of the folder, as in {}.",
          folder, in_quotes(name), in_quotes(sibling->second), extension_of(name),
          (fs::path(folder) / ('*' + fs::path(sibling->second).extension().string())).string());
    }
    stems.insert(stem_of(name));
    chosen.insert(name);
    files.in_other_formats.push_back(name);
  }
  for (std::string& name : names)
    (chosen.contains(name) ? files.read : files.passed_over).push_back(std::move(name));
  std::ranges::stable_partition(files.passed_over, may_hold_data);
  return files;
}

}  // namespace wearcast::io
