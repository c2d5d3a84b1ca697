#pragma once

#include <hdf5.h>

#include <string>
#include <utility>

#include "wearcast/core/error.hpp"

namespace wearcast::io {

/// Written as the root attribute `format_version`. A file of wearcast's with a higher one is refused.
inline constexpr int kFormatVersion = 1;
inline constexpr const char* kVersionAttribute = "format_version";
/// A root attribute that marks wearcast's files, since other programs have a `format_version` too. Files of
/// version 1 may lack it.
inline constexpr const char* kWriterAttribute = "written_by_wearcast";
/// Marks strings that keep the digits of numbers. They are read as the same cells of a text file would be.
inline constexpr const char* kSpelledNumbersAttribute = "spelled_numbers";
/// A root attribute with the record of how the table was extracted.
inline constexpr const char* kExtractionAttribute = "wearcast_extraction";

/// Owns an HDF5 identifier of any kind. One that a failed call returned is false, and makes every call that
/// takes it fail too, so a chain of calls needs one check.
class Hdf5Handle {
 public:
  explicit Hdf5Handle(hid_t id) : id_(id) {}
  Hdf5Handle(Hdf5Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  ~Hdf5Handle() { close(); }

  hid_t operator*() const { return id_; }
  explicit operator bool() const { return id_ >= 0; }
  /// Returns whether it succeeded.
  bool close() { return id_ >= 0 && H5Idec_ref(std::exchange(id_, H5I_INVALID_HID)) >= 0; }

 private:
  hid_t id_;
};

/// File access without locks, which many cluster file systems lack. Also silences HDF5's own error reports.
Hdf5Handle hdf5_access();
/// Opens it for reading, or throws an input error.
Hdf5Handle open_hdf5(const std::string& path);
Error damaged_hdf5_error(const std::string& path);

/// Whether it is NumPy's bool, as h5py writes that.
bool is_bool(hid_t type);
/// The type of an array's elements, or any other type itself.
Hdf5Handle element_type(hid_t type);

/// In HDF5 a slash separates groups, so "mm/min" is stored with a division slash (U+2215).
std::string dataset_name(const std::string& column);
std::string column_name(const std::string& dataset);

}  // namespace wearcast::io
