#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cells/fault.hpp"
#include "wearcast/io/cell_converter.hpp"
#include "wearcast/io/read.hpp"

namespace wearcast::io {

/// The distinct texts of a column on one rank, numbered as they come.
class Levels {
 public:
  explicit Levels(std::size_t most = kMostDistinctTexts) : most_(most) {}

  /// What is a word in one file may be a number or a gap in the next.
  void start_file() { ++file_; }

  /// The position of a text that `position_of` has had since the file started. It is a shortcut, which may
  /// also miss one.
  std::optional<double> find_in_file(std::string_view text) {
    return entries_.empty() ? std::nullopt : look_up(text);
  }

  /// Adds the text if it is new. Once there are too many, positions mean nothing.
  double position_of(std::size_t row, std::string_view text);

  /// Collective. Whether the ranks together are sure to have too many categories. It compares only hashes,
  /// and so takes a fraction of the time and memory of sharing the texts.
  bool are_too_many(const Communicator& comm, const CellConverter& cells) const;

  const FirstCell& first_invalid() const { return first_invalid_; }
  std::vector<std::string> release() &&;

 private:
  static constexpr std::uint32_t kEmpty = std::numeric_limits<std::uint32_t>::max();

  /// A place in the hash table, which is probed linearly.
  struct Entry {
    std::uint32_t hash = 0;
    std::uint32_t position = kEmpty;
  };

  std::size_t size() const { return files_.size(); }
  std::string_view text_at(std::size_t position) const {
    return {bytes_.data() + starts_[position], starts_[position + 1] - starts_[position]};
  }
  std::optional<double> look_up(std::string_view text);
  /// The text's entry, or else the empty one where it belongs.
  Entry& entry_of(std::string_view text, std::uint32_t hash);
  void grow();

  std::size_t most_;
  /// The texts, one after another.
  Buffer<char> bytes_;
  Buffer<std::size_t> starts_{0};
  /// For each text, the last value of `file_` at which it was seen.
  Buffer<std::uint32_t> files_;
  Buffer<Entry> entries_;
  std::uint32_t file_ = 0;
  /// A run of one word, such as a tool's name, is hashed once.
  std::uint32_t last_ = 0;
  FirstCell first_invalid_;
};

/// Collective. As `share_levels`, with all spellings of one category joined.
void share_categories(const Communicator& comm, const CellConverter& cells, Column& column);

/// Collective. Joins the shared levels 0,5 and 0.5, if both occur.
void join_decimal_spellings(const Communicator& comm, Column& column);

/// Makes a column of identifiers numeric if each has an `identifier_number`.
void convert_identifiers(Column& column);

}  // namespace wearcast::io
