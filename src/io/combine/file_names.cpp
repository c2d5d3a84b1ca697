// The columns that come from the names of the files.

#include <algorithm>
#include <filesystem>
#include <set>

#include "combine/columns.hpp"
#include "combine/stages.hpp"
#include "formats.hpp"
#include "listing.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/io/file_list.hpp"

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

/// Collective. Each row's file, by the shortest names that tell the files apart.
Column column_of_files(const Communicator& comm, const Table& table, const ColumnRequest& request) {
  std::vector<std::string> paths(table.files.size());
  std::ranges::transform(table.files, paths.begin(), &SourceFile::path);
  const std::vector<std::string> names = short_file_names(paths);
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

std::vector<std::string> added_names(const std::vector<PathField>& fields, const std::string& file_column) {
  std::vector<std::string> names(fields.size());
  std::ranges::transform(fields, names.begin(), &PathField::name);
  if (!file_column.empty()) names.push_back(file_column);
  return names;
}

class FileNames final : public AddedColumns {
 public:
  FileNames(SharedStage before, std::vector<PathField> fields, const std::string& file_column)
      : AddedColumns(std::move(before), added_names(fields, file_column)), fields_(std::move(fields)) {}

 private:
  std::vector<ColumnRequest> keys(std::span<const ColumnRequest> /*requests*/) const override { return {}; }

  std::vector<Column> make(const Table& rows, const std::vector<ColumnRequest>& wanted,
                           ReadingReport& report) const override {
    std::vector<Column> columns;
    for (const ColumnRequest& request : wanted) {
      const auto field = std::ranges::find_if(
          fields_, [&](const PathField& own) { return same_name(own.name, request.name); });
      columns.push_back(field == fields_.end() ? column_of_files(comm(), rows, request)
                                               : column_of_field(*field, rows, request, report));
    }
    return columns;
  }

  Column column_of_field(const PathField& field, const Table& rows, const ColumnRequest& request,
                         ReadingReport& report) const {
    const std::vector<std::string>& texts = request.kind == ColumnKind::text ? field.written : field.cells;
    // A file's name has no thousands separators, so a comma in it is a decimal mark.
    const auto set = [&](std::size_t file, ColumnBuilder& builder) {
      const bool has_comma = texts[file].find(',') != std::string::npos;
      builder.set_cell(file, trim(texts[file]), {has_comma ? Decimal::comma : Decimal::point});
    };
    const auto locate = [&](std::size_t file) { return "The path " + rows.files[file].path; };
    const Column by_file = convert_cells(Communicator::self(), request,
                                         GapMarks::of_column(options().missing, names(), request.name),
                                         options(), {texts.size(), set, locate}, report);
    Buffer<double> files(rows.share.rows);
    for (std::size_t row = 0; row < files.size(); ++row) files[row] = static_cast<double>(rows.file_of(row));
    return take_rows(comm(), by_file, files);
  }

  std::vector<PathField> fields_;
};

}  // namespace

SharedStage with_file_names(SharedStage before, std::vector<PathField> fields,
                            const std::string& file_column) {
  if (fields.empty() && file_column.empty()) return before;
  std::vector<std::string> taken = before->names();
  for (const std::string& name : added_names(fields, file_column)) {
    if (std::ranges::none_of(taken, [&](const std::string& other) { return same_name(name, other); })) {
      taken.push_back(name);
    } else if (name == file_column) {
      throw input_error("[[file-column]]: the data has a column \"{}\" already. Choose another name.", name);
    } else {
      throw input_error(
          "[[path]]: the data has a column \"{}\" already. Choose another name, or write * for it.", name);
    }
  }
  return std::make_shared<FileNames>(std::move(before), std::move(fields), file_column);
}

}  // namespace wearcast::io

std::vector<std::string> wearcast::short_file_names(const std::vector<std::string>& paths) {
  constexpr std::size_t kMostFolders = 8;
  std::vector<std::string> names(paths.size());
  for (std::size_t folders = 0; folders <= kMostFolders; ++folders) {
    std::ranges::transform(paths, names.begin(), [&](const std::filesystem::path& path) {
      return io::short_name(path.lexically_normal(), folders);
    });
    if (std::set(names.begin(), names.end()).size() == names.size()) return names;
  }
  return paths;
}
