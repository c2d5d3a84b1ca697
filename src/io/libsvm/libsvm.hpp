#pragma once

// LIBSVM's text: a label, then INDEX:VALUE for each feature that is not 0.

#include <optional>
#include <span>
#include <string_view>

#include "readers.hpp"

namespace wearcast::io {

/// Whether all the lines have that form, and some have a feature.
bool looks_like_libsvm(std::span<const std::string_view> lines);

/// Collective. Names the columns of the LIBSVM sources, after a pass over them for the range of their
/// indices. A `known` layout keeps its base. There is none if no source is LIBSVM.
std::optional<LibsvmLayout> settle_libsvm(const Communicator& comm, std::span<Source> sources,
                                          const std::optional<LibsvmLayout>& known);

/// Hands the values of each line to the columns that want them.
class LibsvmParser {
 public:
  LibsvmParser(const Source& source, std::span<const Target> targets);

  /// Returns what is wrong with the line, as the end of a message, or nothing.
  std::string parse(std::string_view line, std::size_t row);

 private:
  std::int64_t base_;
  std::span<const Target> targets_;
  /// By column; empty where the line has no value.
  std::vector<std::string_view> cells_;
};

}  // namespace wearcast::io
