#include "file_column.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "formats.hpp"
#include "listing.hpp"

namespace wearcast::io {
namespace {

namespace fs = std::filesystem;

/// With the last `folders` of its path, and without its extension.
std::string short_name(fs::path path, std::size_t folders) {
  if (extension_of(path) == ".gz") path.replace_extension();
  if (is_data_file(path.filename())) path.replace_extension();
  fs::path name = path.filename();
  for (; folders > 0 && path.parent_path().has_filename(); --folders) {
    path = path.parent_path();
    name = path.filename() / name;
  }
  return name.string();
}

std::vector<std::string> file_names(const std::vector<SourceFile>& files) {
  constexpr std::size_t kMostFolders = 8;
  std::vector<std::string> names(files.size());
  for (std::size_t folders = 0; folders <= kMostFolders; ++folders) {
    std::ranges::transform(files, names.begin(), [&](const SourceFile& file) {
      return short_name(fs::path(file.path).lexically_normal(), folders);
    });
    if (std::set(names.begin(), names.end()).size() == names.size()) return names;
  }
  std::ranges::transform(files, names.begin(), &SourceFile::path);
  return names;
}

}  // namespace

Column file_column(const Communicator& comm, const Table& table, const ColumnRequest& request) {
  const std::vector<std::string> names = file_names(table.files);
  std::set<std::string> with_rows;
  for (std::size_t file = 0; file < names.size(); ++file) {
    const std::int64_t end =
        file + 1 < names.size() ? table.files[file + 1].first_row : table.share.total_rows;
    if (end > table.files[file].first_row) with_rows.insert(names[file]);
  }
  Column column{request.name, Buffer<double>(table.share.rows), true, {with_rows.begin(), with_rows.end()}};
  std::vector<double> positions(names.size());
  std::ranges::transform(names, positions.begin(), [&](const std::string& name) {
    return static_cast<double>(std::ranges::lower_bound(column.levels, name) - column.levels.begin());
  });
  for (std::size_t row = 0; row < table.share.rows; ++row) column.values[row] = positions[table.file_of(row)];
  if (request.kind != ColumnKind::text) convert_identifiers(column);
  if (column.is_text && (request.kind == ColumnKind::number || request.kind == ColumnKind::time))
    throw input_error("The column \"{}\" needs numbers, but [[file-column]] gives it {}.", request.name,
                      in_quotes(column.levels[0]));
  if (column.is_text) share_categories(comm, CellConverter(request, GapMarks(), {}), column);
  return column;
}

}  // namespace wearcast::io
