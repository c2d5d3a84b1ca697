#include "wearcast/io/file_list.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "combine/path_pattern.hpp"
#include "listing.hpp"
#include "output/on_root.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/io/cells.hpp"

namespace wearcast {
namespace io {
namespace {

namespace fs = std::filesystem;

struct FoundFile {
  /// From the folder that was given.
  fs::path path;
  std::size_t depth = 0;
  std::optional<std::vector<std::string>> values;
};

/// All that is visible in and below a folder, in natural order.
class FolderWalk {
 public:
  FolderWalk(const std::string& folder, std::size_t most_depth) : folder_(folder), most_depth_(most_depth) {
    visit("", 1);
  }

  /// It has the folders that were not entered too, with a depth of 0.
  std::vector<FoundFile> files;

 private:
  void visit(const fs::path& inner, std::size_t depth) {
    // A link may lead back to a folder that is being read.
    std::error_code ignored;
    if (depth > most_depth_ || !visited_.insert(fs::canonical(folder_ / inner, ignored)).second) {
      files.push_back({inner});
      return;
    }
    for (const std::string& name : visible_names(depth == 1 ? folder_ : folder_ / inner)) {
      if (name.ends_with('/')) {
        visit(inner / name, depth + 1);
      } else {
        files.push_back({inner / name, depth});
      }
    }
  }

  fs::path folder_;
  std::size_t most_depth_;
  std::set<fs::path> visited_;
};

fs::path full_path(const fs::path& path) {
  std::error_code ignored;
  return fs::absolute(path, ignored).lexically_normal();
}

/// The joined tables and the failures, which often lie beside the data.
class SideFiles {
 public:
  explicit SideFiles(const ReadOptions& options) {
    for (const Join& join : options.joins) paths_.emplace_back(join.file);
    if (!options.failures.empty()) paths_.emplace_back(options.failures);
  }

  bool has(const fs::path& path) const {
    return std::ranges::any_of(paths_, [&](const fs::path& own) {
      std::error_code ignored;
      return own.filename() == path.filename() && fs::equivalent(own, path, ignored);
    });
  }

 private:
  std::vector<fs::path> paths_;
};

/// Sets the values of the files that match. Those as deep as the pattern go first. Failing those, it may
/// describe only the ends of deeper paths, or begin with the folder's own name.
std::vector<FoundFile> search(const std::string& folder, const PathPattern& pattern, const SideFiles& side) {
  constexpr std::size_t kMostDepth = 64;
  const fs::path start = full_path(folder);
  std::vector<FoundFile> files;
  const auto walk = [&](std::size_t depth) {
    files = FolderWalk(folder, depth).files;
    std::erase_if(files, [&](const FoundFile& file) { return side.has(folder / file.path); });
  };
  const auto match_from = [&](std::size_t least_depth) {
    bool any = false;
    for (FoundFile& file : files) {
      if (file.depth < least_depth || (pattern.has_open_end() && !is_data_file(file.path.filename())))
        continue;
      file.values = pattern.match(start / file.path);
      any = any || file.values;
    }
    return any;
  };
  if (!pattern.is_for_any_depth()) {
    walk(pattern.depth());
    if (match_from(pattern.depth())) return files;
  }
  walk(kMostDepth);
  if (!match_from(pattern.depth())) match_from(1);
  return files;
}

/// Files that differ only in a folder that the pattern does not describe would pass for one run.
void check_told_apart(const std::string& folder, const PathPattern& pattern,
                      std::span<const FoundFile> files) {
  std::map<std::string, const fs::path*> by_end;
  std::map<fs::path, const fs::path*> by_stem;
  for (const FoundFile& file : files) {
    if (!file.values) continue;
    check_not_packed_too(folder / file.path);
    const auto twin = by_stem.emplace(fs::path(file.path).replace_extension(), &file.path).first;
    if (pattern.has_open_end() && twin->second != &file.path) {
      throw input_error(
          "[[path]]: in {}, {} and {} both match, so their rows would count twice. End the pattern with one "
          "extension.",
          folder, twin->second->string(), file.path.string());
    }
    if (pattern.fields().empty()) continue;
    fs::path end;
    for (auto name =
             std::prev(file.path.end(), static_cast<std::ptrdiff_t>(std::min(file.depth, pattern.depth())));
         name != file.path.end(); ++name)
      end /= *name;
    if (const auto [earlier, is_new] = by_end.emplace(end, &file.path); !is_new) {
      throw input_error(
          "[[path]]: in {}, {} and {} both match, and no field tells them apart. Add their folder to the "
          "pattern as a field, or give only the folders or files to read.",
          folder, earlier->second->string(), file.path.string());
    }
  }
}

void add_file(const std::string& path, const std::vector<std::string>& values, FileList& list) {
  list.files.push_back(path);
  for (std::size_t field = 0; field < values.size(); ++field)
    list.fields[field].written.push_back(values[field]);
}

/// Adds the folder's files that match. Returns why it cannot, or nothing.
std::string add_folder(const std::string& folder, const PathPattern& pattern, const SideFiles& side,
                       FileList& list) {
  const std::vector<FoundFile> files = search(folder, pattern, side);
  check_told_apart(folder, pattern, files);
  std::vector<std::string> others;
  for (const FoundFile& file : files) {
    if (!file.values) {
      others.push_back(in_quotes(file.path.string()));
      continue;
    }
    add_file(folder / file.path, *file.values, list);
  }
  if (others.size() == files.size()) {
    return message("[[path]]: no file in {} matches {}. It has {}.", folder, in_quotes(pattern.text()),
                   others.empty() ? "no other files" : list_names(others, 5));
  }
  if (!others.empty()) {
    list.remarks.push_back(fmt::format("{}: skipped the files that do not match {}: {}.", folder,
                                       in_quotes(pattern.text()), list_names(others, 5)));
  }
  return {};
}

/// A shell lists cut_10 before cut_2, and history terms would then see the future. So files that differ only
/// in this field's number take their places by it. Other files stay in the order that was given.
void sort_by_number(std::size_t field, std::size_t depth, FileList& list) {
  const std::vector<std::string>& numbers = list.fields[field].written;
  if (!std::ranges::all_of(numbers,
                           [](const std::string& text) { return count_digits(text) == text.size(); }))
    return;
  std::map<std::vector<std::string>, std::vector<std::size_t>> alike;
  for (std::size_t file = 0; file < list.files.size(); ++file) {
    // A folder that the pattern does not describe may still set files apart.
    fs::path folder = list.files[file];
    for (std::size_t level = 0; level < depth; ++level) folder = folder.parent_path();
    std::vector<std::string> rest{folder.string()};
    for (std::size_t other = 0; other < list.fields.size(); ++other)
      rest.push_back(other == field ? "" : list.fields[other].written[file]);
    alike[rest].push_back(file);
  }
  const FileList given = list;
  for (const auto& [rest, places] : alike) {
    std::vector<std::size_t> sorted = places;
    // A shell has sorted those of one length already, and months such as 12, 01, 02 stay as they were given.
    std::ranges::stable_sort(sorted, {},
                             [&](std::size_t file) { return given.fields[field].written[file].size(); });
    for (std::size_t i = 0; i < places.size(); ++i) {
      list.files[places[i]] = given.files[sorted[i]];
      list.fields[field].written[places[i]] = given.fields[field].written[sorted[i]];
    }
  }
}

/// As `add_folder`, for all paths.
std::string add_matches(const std::vector<std::string>& paths, const PathPattern& pattern,
                        const SideFiles& side, FileList& list) {
  list.pattern = pattern.text();
  for (const std::string& name : pattern.fields()) list.fields.push_back({name});
  for (const std::string& path : paths) {
    if (std::error_code ignored; fs::is_directory(path, ignored)) {
      if (std::string complaint = add_folder(path, pattern, side, list); !complaint.empty()) return complaint;
      continue;
    }
    check_file(path);
    const auto values = pattern.match(full_path(path));
    if (!values) return message("[[path]]: {} does not match {}.", path, in_quotes(pattern.text()));
    add_file(path, *values, list);
  }
  std::ranges::for_each(list.files, check_file);
  const bool are_named = list.files == paths;
  for (std::size_t field = 0; are_named && field < list.fields.size(); ++field)
    sort_by_number(field, pattern.depth(), list);
  return {};
}

FileList find_files(std::vector<std::string> paths, const ReadOptions& options) {
  if (paths.empty()) throw input_error("No data was given. Name at least one file or folder.");
  const SideFiles side(options);
  const auto is_side_file = [&](const std::string& path) { return side.has(path); };
  // The shell's *.csv takes those too.
  if (!std::ranges::all_of(paths, is_side_file)) std::erase_if(paths, is_side_file);
  const bool is_trained = options.path.empty();
  if (const std::string& text = is_trained ? options.trained.path : options.path; !text.empty()) {
    FileList list;
    const std::string complaint = add_matches(paths, PathPattern(text), side, list);
    if (complaint.empty()) return list;
    if (!is_trained) throw input_error("{}", complaint);
  }
  Listing listing = list_data_files(paths, is_side_file);
  return {.files = std::move(listing.files), .remarks = std::move(listing.remarks)};
}

std::vector<std::string> cells_of_field(const std::vector<std::string>& written) {
  std::map<std::string, const std::string*> spellings;
  std::vector<std::string> cells;
  for (const std::string& text : written) {
    if (count_digits(text) < text.size()) return written;
    cells.push_back(text.substr(std::min(text.find_first_not_of('0'), text.size() - 1)));
    if (*spellings.emplace(cells.back(), &text).first->second != text) return written;
  }
  return cells;
}

}  // namespace
}  // namespace io

FileList list_files(const Communicator& comm, const std::vector<std::string>& paths,
                    const ReadOptions& options) {
  FileList own;
  io::on_root(comm, [&] { own = io::find_files(paths, options); });
  FileList list{.files = comm.concatenate(own.files), .remarks = comm.concatenate(own.remarks)};
  comm.broadcast(list.pattern = own.pattern);
  if (list.pattern.empty()) return list;
  const io::PathPattern pattern(list.pattern);
  own.fields.resize(pattern.fields().size());
  for (std::size_t field = 0; field < own.fields.size(); ++field) {
    const std::vector<std::string> written = comm.concatenate(own.fields[field].written);
    list.fields.push_back({pattern.fields()[field], written, io::cells_of_field(written)});
  }
  return list;
}

}  // namespace wearcast
