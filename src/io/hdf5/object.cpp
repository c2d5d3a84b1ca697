#include "hdf5/object.hpp"

#include <cstring>
#include <utility>

namespace wearcast::io {

Hdf5Object::Hdf5Object(hid_t file, std::string path)
    : file_(file), path_(std::move(path)), handle_(H5Oopen(file, ('/' + path_).c_str(), H5P_DEFAULT)) {}

std::vector<std::string> Hdf5Object::member_names() const {
  const Hdf5Handle creation(H5Gget_create_plist(*handle_));
  unsigned order = 0;
  H5Pget_link_creation_order(*creation, &order);
  const H5_index_t index = (order & H5P_CRT_ORDER_TRACKED) != 0 ? H5_INDEX_CRT_ORDER : H5_INDEX_NAME;

  std::vector<std::string> names;
  const auto add = [](hid_t /*group*/, const char* name, const H5L_info_t* /*link*/, void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  if (H5Literate(*handle_, index, H5_ITER_INC, nullptr, add, &names) < 0) names.clear();
  return names;
}

std::vector<hsize_t> Hdf5Object::shape() const {
  const Hdf5Handle space(H5Dget_space(*handle_));
  std::vector<hsize_t> sizes(static_cast<std::size_t>(std::max(0, H5Sget_simple_extent_ndims(*space))));
  H5Sget_simple_extent_dims(*space, sizes.data(), nullptr);
  return sizes;
}

std::vector<std::string> Hdf5Object::texts(const std::string& attribute) const {
  if (!has_attribute(attribute)) return {};
  const Hdf5Handle opened(H5Aopen(*handle_, attribute.c_str(), H5P_DEFAULT));
  const Hdf5Handle type(H5Aget_type(*opened));
  const hssize_t count = H5Sget_simple_extent_npoints(*Hdf5Handle(H5Aget_space(*opened)));
  if (H5Tget_class(*type) != H5T_STRING || count <= 0) return {};
  Hdf5Values values(*type, {static_cast<hsize_t>(count)});
  if (H5Aread(*opened, *type, values.data()) < 0) return {};
  const StringType strings(*type);
  std::vector<std::string> all(static_cast<std::size_t>(count));
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = strings.at(values.data() + i * strings.bytes());
  return all;
}

std::string Hdf5Object::text(const std::string& attribute) const {
  const std::vector<std::string> all = texts(attribute);
  return all.empty() ? "" : all[0];
}

Hdf5Values::Hdf5Values(hid_t type, std::vector<hsize_t> shape)
    : type_(type),
      space_(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr)),
      bytes_(H5Tget_size(type) *
             static_cast<std::size_t>(std::max<hssize_t>(0, H5Sget_simple_extent_npoints(*space_)))) {}

Hdf5Values::~Hdf5Values() {
  // Freeing visits every value, which would double the time for plain numbers.
  if (H5Tdetect_class(type_, H5T_VLEN) <= 0 && H5Tdetect_class(type_, H5T_STRING) <= 0) return;
#if H5_VERSION_GE(1, 12, 0)
  H5Treclaim(type_, *space_, H5P_DEFAULT, bytes_.data());
#else
  H5Dvlen_reclaim(type_, *space_, H5P_DEFAULT, bytes_.data());
#endif
}

std::string_view StringType::at(const char* value) const {
  if (!is_variable_) return {value, strnlen(value, bytes_)};
  const char* text = nullptr;
  std::memcpy(static_cast<void*>(&text), value, sizeof text);
  return text == nullptr ? "" : text;
}

std::string owned_text(char* text) {
  std::string copy = text == nullptr ? "" : text;
  H5free_memory(text);
  return copy;
}

}  // namespace wearcast::io
