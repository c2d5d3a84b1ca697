#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "records/json_cursor.hpp"
#include "records/schema.hpp"

namespace wearcast::stream {

/// Picks the fields out of JSON objects. Other members are checked and passed over, without building them.
class JsonRecords {
 public:
  explicit JsonRecords(const Schema& schema);

  /// Throws an input error if `text` is not one object, or lacks a required field.
  void read(std::string_view text, std::span<Cell> cells);

 private:
  struct Match {
    std::optional<std::size_t> field;
    /// Rather than in another letter case or Unicode form.
    bool exact = false;
    /// Whether JSON writes the name without escapes.
    bool is_plain = false;
  };

  /// Takes the name of the member at that position.
  Match match(std::size_t position, JsonCursor& cursor);
  [[noreturn]] void refuse_without(const Field& field) const;

  const Schema& schema_;
  std::unordered_map<std::string, std::size_t> by_name_;
  std::unordered_map<std::string, std::size_t> by_folded_name_;
  /// By position in the last object, since the next most likely has the same members.
  std::vector<std::string> names_;
  std::vector<Match> matches_;
  std::vector<std::uint8_t> is_exact_;
};

}  // namespace wearcast::stream
