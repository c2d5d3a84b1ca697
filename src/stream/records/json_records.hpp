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
  void read(std::string_view text, RawRecord& raw);

 private:
  struct Member {
    std::string name;
    std::optional<std::size_t> field;
    /// Whether the name has the field's own letter case and Unicode form.
    bool exact = false;
    /// Whether JSON writes the name without escapes.
    bool is_plain = false;
  };

  const Member& take_name(std::size_t position, JsonCursor& cursor);
  [[noreturn]] void refuse_without(const Field& field) const;

  const Schema& schema_;
  std::unordered_map<std::string, std::size_t> by_name_;
  std::unordered_map<std::string, std::size_t> by_folded_name_;
  /// The members of the last object, since the next most likely has the same.
  std::vector<Member> members_;
  /// By field: whether this record's cell came from a member with its exact name.
  std::vector<std::uint8_t> is_exact_;
};

}  // namespace wearcast::stream
