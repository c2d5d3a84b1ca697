#include <optional>
#include <string>
#include <vector>

#include "io/hdf5.hpp"
#include "io/source.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::io {
namespace {

void check_version(const Hdf5Handle& file, const std::string& path) {
  const Hdf5Handle attribute(H5Aopen(*file, kVersionAttribute, H5P_DEFAULT));
  const Hdf5Handle space(H5Aget_space(*attribute));
  int version = 0;
  // Other programs' files have no version, or one that is not a number.
  if (H5Sget_simple_extent_npoints(*space) != 1 || H5Aread(*attribute, H5T_NATIVE_INT, &version) < 0) return;
  if (version > kFormatVersion) {
    throw input_error("{} has format version {}, and this wearcast reads up to {}. Update wearcast.", path,
                      version, kFormatVersion);
  }
}

std::vector<std::string> root_names(const Hdf5Handle& file, const std::string& path) {
  const Hdf5Handle root(H5Gopen2(*file, "/", H5P_DEFAULT));
  const Hdf5Handle creation(H5Gget_create_plist(*root));
  unsigned order = 0;
  H5Pget_link_creation_order(*creation, &order);
  const H5_index_t index = (order & H5P_CRT_ORDER_TRACKED) != 0 ? H5_INDEX_CRT_ORDER : H5_INDEX_NAME;

  std::vector<std::string> names;
  const auto add = [](hid_t /*group*/, const char* name, const H5L_info_t* /*link*/, void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  if (H5Literate(*root, index, H5_ITER_INC, nullptr, add, &names) < 0) throw damaged_hdf5_error(path);
  return names;
}

Error layout_error(const std::string& path, const std::string& name, std::string_view what) {
  return input_error(
      "{}: {} is {}. Save one 1-D data set per column at the root of the file, or save the table as CSV.",
      path, in_quotes(name), what);
}

struct ColumnLayout {
  std::int64_t rows;
  bool is_text;
};

/// Nothing for a single value, which describes the file and is no column.
std::optional<ColumnLayout> inspect_column(const Hdf5Handle& file, const std::string& path,
                                           const std::string& name) {
  const Hdf5Handle object(H5Oopen(*file, name.c_str(), H5P_DEFAULT));
  if (!object) throw damaged_hdf5_error(path);
  if (H5Iget_type(*object) == H5I_GROUP) throw layout_error(path, name, "a group");
  if (H5Iget_type(*object) != H5I_DATASET) return std::nullopt;
  const Hdf5Handle space(H5Dget_space(*object));
  const int dimensions = H5Sget_simple_extent_ndims(*space);
  if (dimensions == 0) return std::nullopt;
  if (dimensions > 1) throw layout_error(path, name, fmt::format("an array of {} dimensions", dimensions));
  const H5T_class_t kind = H5Tget_class(*Hdf5Handle(H5Dget_type(*object)));
  if (kind == H5T_COMPOUND) throw layout_error(path, name, "a compound table");
  const hssize_t length = H5Sget_simple_extent_npoints(*space);
  if (length < 0) throw damaged_hdf5_error(path);
  return ColumnLayout{length, kind == H5T_STRING};
}

}  // namespace

Source inspect_hdf5(const std::string& path) {
  const Hdf5Handle file = open_hdf5(path);
  check_version(file, path);
  Source source{.path = path, .format = Format::hdf5};
  for (const std::string& name : root_names(file, path)) {
    const std::optional<ColumnLayout> column = inspect_column(file, path, name);
    if (!column) continue;
    if (!source.names.empty() && column->rows != source.rows) {
      throw input_error("{}: {} has {}, but {} has {}. All columns must have the same length.", path,
                        in_quotes(name), counted(column->rows, "row"), in_quotes(source.names[0]),
                        counted(source.rows, "row"));
    }
    source.rows = column->rows;
    source.names.push_back(column_name(name));
    source.declared_text.push_back(column->is_text);
  }
  if (source.names.empty())
    throw input_error("{} has no columns: there is no 1-D data set at its root.", path);
  return source;
}

}  // namespace wearcast::io
