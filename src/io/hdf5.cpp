#include "io/hdf5.hpp"

#include <string_view>

namespace wearcast::io {
namespace {

constexpr std::string_view kDivisionSlash = "\xE2\x88\x95";

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

}  // namespace

Hdf5Handle hdf5_access() {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  Hdf5Handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_file_locking(*access, false, true);
  return access;
}

Hdf5Handle open_hdf5(const std::string& path) {
  const Hdf5Handle access = hdf5_access();
  // Text is read a slab at a time, and a compressed chunk should be unpacked only once.
  H5Pset_cache(*access, 0, 521, std::size_t{32} << 20, 1.0);
  Hdf5Handle file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, *access));
  if (!file) throw damaged_hdf5_error(path);
  return file;
}

Error damaged_hdf5_error(const std::string& path) {
  return input_error("{} is damaged, cut off or not HDF5. Copy or export it again.", path);
}

std::string dataset_name(std::string column) { return replace_all(std::move(column), "/", kDivisionSlash); }
std::string column_name(std::string dataset) { return replace_all(std::move(dataset), kDivisionSlash, "/"); }

}  // namespace wearcast::io
