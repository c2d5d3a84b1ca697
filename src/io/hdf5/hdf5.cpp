#include "hdf5/hdf5.hpp"

#include <absl/strings/str_replace.h>

#include "source.hpp"

namespace wearcast::io {

Hdf5Handle hdf5_access() {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  Hdf5Handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_file_locking(*access, false, true);
  return access;
}

Hdf5Handle open_hdf5(const std::string& path) {
  const Hdf5Handle access = hdf5_access();
  Hdf5Handle file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, *access));
  if (!file) throw damaged_hdf5_error(path);
  return file;
}

Error damaged_hdf5_error(const std::string& path) { return damaged_file_error(path, "HDF5"); }

bool is_bool(hid_t type) {
  return H5Tget_class(type) == H5T_ENUM && H5Tget_nmembers(type) == 2 &&
         H5Tget_member_index(type, "FALSE") == 0 && H5Tget_member_index(type, "TRUE") == 1;
}

Hdf5Handle element_type(hid_t type) {
  return Hdf5Handle(H5Tget_class(type) == H5T_ARRAY ? H5Tget_super(type) : H5Tcopy(type));
}

std::string dataset_name(const std::string& column) { return absl::StrReplaceAll(column, {{"/", "\u2215"}}); }
std::string column_name(const std::string& dataset) {
  return absl::StrReplaceAll(dataset, {{"\u2215", "/"}});
}

}  // namespace wearcast::io
