#pragma once

#include <string>
#include <vector>

#include "hdf5/hdf5.hpp"

namespace wearcast::io {

/// A group or data set. One that is not there is false, and has no attributes, members or shape.
class Hdf5Object {
 public:
  Hdf5Object(hid_t file, std::string path);

  explicit operator bool() const { return static_cast<bool>(handle_); }
  hid_t operator*() const { return *handle_; }
  /// Without a slash at the start. The root's is empty.
  const std::string& path() const { return path_; }
  std::string name() const { return path_.substr(path_.rfind('/') + 1); }

  bool is_group() const { return H5Iget_type(*handle_) == H5I_GROUP; }
  bool is_dataset() const { return H5Iget_type(*handle_) == H5I_DATASET; }
  /// In creation order if the file tracks it, and otherwise by name.
  std::vector<std::string> member_names() const;
  Hdf5Object member(const std::string& name) const {
    return {file_, path_.empty() ? name : path_ + '/' + name};
  }

  std::vector<hsize_t> shape() const;
  Hdf5Handle type() const { return Hdf5Handle(H5Dget_type(*handle_)); }
  H5T_class_t type_class() const { return H5Tget_class(*type()); }

  bool has_attribute(const std::string& name) const { return H5Aexists(*handle_, name.c_str()) > 0; }
  /// None unless the attribute holds strings.
  std::vector<std::string> texts(const std::string& attribute) const;
  /// The attribute's first string, or an empty one.
  std::string text(const std::string& attribute) const;

 private:
  hid_t file_;
  std::string path_;
  Hdf5Handle handle_;
};

/// Room for values as the library reads them. It frees the strings that the library puts into them.
class Hdf5Values {
 public:
  Hdf5Values(hid_t type, std::vector<hsize_t> shape);
  Hdf5Values(const Hdf5Values&) = delete;
  Hdf5Values& operator=(const Hdf5Values&) = delete;
  ~Hdf5Values();

  char* data() { return bytes_.data(); }

 private:
  hid_t type_;
  Hdf5Handle space_;
  std::vector<char> bytes_;
};

/// Reads strings of one type, fixed or variable, from where the library put them.
class StringType {
 public:
  explicit StringType(hid_t type) : is_variable_(H5Tis_variable_str(type) > 0), bytes_(H5Tget_size(type)) {}
  std::size_t bytes() const { return bytes_; }
  std::string_view at(const char* value) const;

 private:
  bool is_variable_;
  std::size_t bytes_;
};

/// Copies and frees a name that the library returned.
std::string owned_text(char* text);

}  // namespace wearcast::io
