#pragma once

#include <map>
#include <string>

#include "wearcast/extraction/options.hpp"
#include "wearcast/io/saved_reading.hpp"

namespace wearcast::extraction {

/// All that it takes to extract the same columns from other files.
struct Recipe {
  /// They name every column, so nothing is guessed again.
  ExtractOptions options;
  /// Of the raw files.
  SavedReading reading;
  /// By signal, where the raw files stated one.
  std::map<std::string, std::string> units;
  /// As `ExtractionKeys::recording`.
  std::string recording;
};

/// The JSON that docs/formats.md describes.
std::string text_of(const Recipe& recipe);
/// Throws an input error if it is damaged, or of a later version.
Recipe read_recipe(const std::string& text);

}  // namespace wearcast::extraction
