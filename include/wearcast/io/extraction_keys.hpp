#pragma once

#include <string>
#include <vector>

#include "wearcast/io/saved_reading.hpp"

namespace wearcast {

inline constexpr const char* kWindowColumn = "window";

/// The columns that say where each row of an extracted table came from.
struct ExtractionKeys {
  std::vector<std::string> path_fields;
  /// Holds the raw files' names. Empty if the fields of their paths are enough.
  std::string file_column;
  /// Tells the raw files apart, if several were divided into cuts or windows. Otherwise empty.
  std::string recording;
  /// The fields, the file, the columns of `--by` and the window, as far as the table has them.
  std::vector<std::string> all;
  /// The tables that were joined during the extraction.
  std::vector<SavedJoin> joins;
};

/// From `SavedReading::extraction`. Without a record, all are empty.
ExtractionKeys extraction_keys(const std::string& record);

}  // namespace wearcast
