#pragma once

// Saving how training files were read, and applying that to the files that the model scores.

#include <algorithm>
#include <span>

#include "source.hpp"

namespace wearcast::io {

/// As `inspect_file`, but falls back on the training files' layout if the model's columns are not found.
Source inspect_as_trained(const std::string& path, const ReadOptions& options);

void save_options(const ReadOptions& options, const Source& first, SavedReading& reading);
/// Adds the separator and the decimal mark, if the text files agree on them.
void add_dialect(std::span<const Source> sources, const ReadOptions& options, SavedReading& reading);

/// Nothing if the values differ, or there are none.
template <class Value>
std::optional<Value> common_value(const std::vector<Value>& values) {
  if (values.empty() || std::ranges::count(values, values[0]) != std::ssize(values)) return std::nullopt;
  return values[0];
}

}  // namespace wearcast::io
