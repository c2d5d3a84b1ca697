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
  drop_settings(tables);
  if (tables.empty()) throw input_error("{} has no table: there is no 1-D or 2-D data set in it.", path);
  return tables;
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
  return table_of_group(path, tables_in(object));
}

}  // namespace

Hdf5Table open_tables(hid_t file, const std::string& file_path, const std::vector<std::string>& paths) {
  return side_by_side<Hdf5Column>(
      file_path, paths, [&](const std::string& path) { return table_at(file, path); },
      [&] { return all_tables(file, file_path); });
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
  const Hdf5Handle hdf5 = open_hdf5(path);
  check_version(hdf5, path);
  const std::vector<std::string>& wanted = file.options.datasets;
  const Hdf5Table table =
      wanted.empty() ? only_table(path, all_tables(*hdf5, path)) : open_tables(*hdf5, path, wanted);
  Source source = table.source(path, "HDF5");
  source.datasets = wanted.empty() ? std::vector{table.path} : wanted;
  source.extraction = Hdf5Object(*hdf5, "").text(kExtractionAttribute);
  return source;
}

}  // namespace wearcast::io
