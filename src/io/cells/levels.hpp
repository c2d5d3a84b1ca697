#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "cells/fault.hpp"
#include "wearcast/io/cell_converter.hpp"

namespace wearcast::io {

/// The distinct texts of a column on one rank, numbered as they come.
class Levels {
 public:
  /// A run of one word, such as a tool's name, is looked up once.
  bool repeats(std::string_view text) const { return last_ < texts_.size() && text == texts_[last_]; }
  void forget_last() { last_ = std::numeric_limits<std::size_t>::max(); }
  double last() const { return static_cast<double>(last_); }
  /// Adds the text if it is new, until `kMostDistinctTexts` is exceeded.
  double position_of(std::size_t row, std::string_view text);

  const std::vector<std::string>& texts() const { return texts_; }
  const FirstCell& first_invalid() const { return first_invalid_; }
  std::vector<std::string> release() &&;

 private:
  struct Hash {
    using is_transparent = void;
    std::size_t operator()(std::string_view text) const { return std::hash<std::string_view>()(text); }
  };

  std::vector<std::string> texts_;
  std::unordered_map<std::string, std::size_t, Hash, std::equal_to<>> positions_;
  std::size_t last_ = 0;
  FirstCell first_invalid_;
};

/// Collective. As `share_levels`, with all spellings of one category joined.
void share_categories(const Communicator& comm, const CellConverter& cells, Column& column);

/// Collective. Joins the shared levels 0,5 and 0.5, if both occur.
void join_decimal_spellings(const Communicator& comm, Column& column);

/// Makes a column of identifiers numeric if each has an `identifier_number`.
void convert_identifiers(Column& column);

}  // namespace wearcast::io
