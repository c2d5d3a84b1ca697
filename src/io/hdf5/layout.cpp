// Finding the table in an HDF5 file.

#include <algorithm>
#include <optional>
#include <set>

#include "hdf5/format.hpp"
#include "hdf5/table.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::io {
namespace {

void check_version(const Hdf5Handle& file, const std::string& path) {
  if (H5Aexists(*file, kWriterAttribute) <= 0) return;
  const Hdf5Handle attribute(H5Aopen(*file, kVersionAttribute, H5P_DEFAULT));
  const Hdf5Handle space(H5Aget_space(*attribute));
  int version = 0;
  if (H5Sget_simple_extent_npoints(*space) != 1 || H5Aread(*attribute, H5T_NATIVE_INT, &version) < 0) return;
  if (version > kFormatVersion) {
    throw input_error("{} has format version {}, and this wearcast reads up to {}. Update wearcast.", path,
                      version, kFormatVersion);
  }
}

std::vector<Hdf5Table> all_tables(hid_t file, const std::string& path) {
  // The library's own walk follows no soft links, and ends where groups hold each other.
  std::vector<std::string> paths{""};
  const auto add = [](hid_t /*group*/, const char* name, const H5L_info_t* link, void* list) -> herr_t {
    if (link->type == H5L_TYPE_HARD) static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  if (H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, add, &paths) < 0) throw damaged_hdf5_error(path);

  std::vector<Hdf5Table> tables;
  std::optional<std::string> passed_over;
  for (const std::string& inner : paths) {
    // MATLAB keeps its own things under #refs# and #subsystem#.
    if (inner.starts_with('#') || (passed_over && inner.starts_with(*passed_over))) continue;
    // Finding that a data set is no group is much quicker than opening it.
    if (!Hdf5Handle(H5Gopen2(file, ('/' + inner).c_str(), H5P_DEFAULT))) continue;
    const Hdf5Object group(file, inner);
    if (std::optional<Hdf5Table> table = pandas_table(group)) {
      tables.push_back(std::move(*table));
      passed_over = inner + '/';
    } else {
      std::ranges::move(tables_in(group), std::back_inserter(tables));
    }
  }
  // Groups of settings are no tables.
  if (std::ranges::any_of(tables, [](const Hdf5Table& table) { return table.rows > 1; }))
    std::erase_if(tables, [](const Hdf5Table& table) { return table.rows == 1; });
  if (tables.empty()) throw input_error("{} has no table: there is no 1-D or 2-D data set in it.", path);
  return tables;
}

std::string list_tables(const std::vector<Hdf5Table>& tables) {
  std::vector<std::string> texts;
  for (const Hdf5Table& table : tables) {
    const std::string size = fmt::format(" of {} by {}", table.rows, table.columns.size());
    texts.push_back(fmt::format("{} ({}{})", in_quotes(table.path), table.description,
                                table.refusal.empty() ? size : ""));
  }
  return list_names(texts);
}

std::optional<Hdf5Table> table_at(hid_t file, std::string path) {
  path.erase(0, path.find_first_not_of('/'));
  path.erase(path.find_last_not_of('/') + 1);
  const Hdf5Object object(file, path);
  if (object.is_dataset())
    return dataset_table(object,
                         {file, path.substr(0, path.find('/') == std::string::npos ? 0 : path.rfind('/'))});
  if (!object.is_group()) return std::nullopt;
  if (std::optional<Hdf5Table> table = pandas_table(object)) return table;
  std::vector<Hdf5Table> tables = tables_in(object);
  if (tables.empty()) return std::nullopt;
  // The group's own columns, unless they are the settings of its one matrix.
  if (tables.size() == 2 && tables[0].rows == 1) return std::move(tables[1]);
  if (tables.size() == 1 || tables[0].path == (path.empty() ? "/" : path)) return std::move(tables[0]);
  return std::nullopt;
}

/// Sets the table that was asked for as `path` beside those in `all`, whose own path is that of the first.
void append_table(const std::string& file_path, const std::string& path, Hdf5Table table, Hdf5Table& all) {
  if (!table.refusal.empty()) throw input_error("{}: {}", file_path, table.refusal);
  if (table.rows < 0 || table.columns.empty()) throw damaged_hdf5_error(file_path);
  if (all.columns.empty()) {
    all.path = path;
  } else if (table.rows != all.rows) {
    throw input_error("[[dataset]]: in {}, {} has {}, but {} has {}. Tables side by side need the same rows.",
                      file_path, in_quotes(path), counted(table.rows, "row"), in_quotes(all.path),
                      counted(all.rows, "row"));
  }
  all.description +=
      fmt::format("{}{} {}", all.columns.empty() ? "" : " and ", table.description, in_quotes(table.path));
  all.rows = table.rows;
  std::ranges::move(table.columns, std::back_inserter(all.columns));
  check_column_count(fmt::format("{}, {}", file_path, in_quotes(path)), all.columns.size());
}

}  // namespace

Hdf5Table open_tables(hid_t file, const std::string& file_path, const std::vector<std::string>& paths) {
  Hdf5Table all;
  for (const std::string& path : paths) {
    std::optional<Hdf5Table> table = table_at(file, path);
    if (!table) {
      throw input_error("[[dataset]]: {} has no table {}. It has {}.", file_path, in_quotes(path),
                        list_tables(all_tables(file, file_path)));
    }
    append_table(file_path, path, std::move(*table), all);
  }
  return all;
}

bool is_hdf5(FileStart& file) {
  // The signature may follow a block of the writer's own, as in MATLAB's files.
  for (std::size_t at = 0; at < file.bytes.size(); at = at == 0 ? 512 : 2 * at) {
    if (std::string_view(file.bytes).substr(at).starts_with("\x89HDF\r\n\x1A\n")) return true;
  }
  const std::string extension = extension_of(file.path);
  return extension == ".h5" || extension == ".hdf5";
}

Source inspect_hdf5(FileStart& file) {
  const std::string& path = file.path;
  if (file.gzip) throw input_error("{} is HDF5 inside gzip, which cannot be read in parts. Unpack it.", path);
  const Hdf5Handle hdf5 = open_hdf5(path);
  check_version(hdf5, path);
  Source source{.path = path, .datasets = file.options.datasets};
  Hdf5Table table;
  if (!source.datasets.empty()) {
    table = open_tables(*hdf5, path, source.datasets);
  } else {
    std::vector<Hdf5Table> tables = all_tables(*hdf5, path);
    if (tables.size() > 1) {
      throw input_error(
          "{} has {}: {}. Choose one with [[dataset]], or set several side by side with [[dataset A,B]].",
          path, counted(std::ssize(tables), "table"), list_tables(tables));
    }
    source.datasets = {tables[0].path};
    append_table(path, source.datasets[0], std::move(tables[0]), table);
  }
  source.rows = table.rows;
  source.description = "HDF5, " + table.description;
  for (const Hdf5Column& column : table.columns) {
    source.names.push_back(column.name);
    source.declared_text.push_back(column.is_text);
  }
  return source;
}

}  // namespace wearcast::io
