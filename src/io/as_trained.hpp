#pragma once

// How a model's saved reading options apply to the files that it scores, and how they are found in training.

#include <algorithm>
#include <span>

#include "text/row_index.hpp"

namespace wearcast::io {

/// `inspect_file` with the options that suit this file. A file is first judged for itself, and gets the
/// training files' layout only if it does not give the model's columns that way.
Source inspect_as_trained(const std::string& path, const ReadOptions& options);

void save_options(const ReadOptions& options, const Source& first, SavedReading& reading);
/// Adds the separator and the decimal mark, if the text files agree on them.
void add_dialect(std::span<const Source> sources, std::span<const RowIndex> indices,
                 const ReadOptions& options, SavedReading& reading);

/// The value that all have, if there are any.
template <class Value>
std::optional<Value> common_value(const std::vector<Value>& values) {
  if (values.empty() || std::ranges::count(values, values[0]) != std::ssize(values)) return std::nullopt;
  return values[0];
}

}  // namespace wearcast::io
