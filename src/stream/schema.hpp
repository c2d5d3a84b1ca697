#pragma once

// What a model needs of a record, and how cells become that.

#include <string>
#include <vector>

#include "io/cells.hpp"
#include "stream/sequence.hpp"
#include "wearcast/stream/options.hpp"

namespace wearcast::stream {

inline constexpr std::size_t kLongestRecord = std::size_t{1} << 20;
inline constexpr std::size_t kLongestCell = 1000;
/// The tool of records that name none.
inline constexpr std::string_view kOnlyTool = "all rows";

/// A column of the records. It may have several uses.
struct Field {
  std::string name;
  bool required = false;
  /// As the model's input.
  bool is_number = false;
  bool is_text = false;
  bool is_time = false;
  bool is_age = false;
  /// Of the member that repeats it in messages.
  std::string member_start;
};

/// A field as a record spells it.
struct Cell {
  bool present = false;
  /// Whether it was a JSON string, which stays one in messages.
  bool quoted = false;
  /// Empty for null.
  std::string text;
};

/// The model's inputs, by field.
struct Reading {
  std::vector<double> numbers;
  /// Empty where missing.
  std::vector<std::string> texts;
};

struct Record {
  Reading reading;
  std::string tool;
  double order = kMissing;
  /// The group and order columns as JSON members, each with a comma after it.
  std::string names;
  Fingerprint fingerprint;
};

class Schema {
 public:
  /// A group or order column that has one of the `reserved` names gets "input_" before it in messages.
  Schema(const Problem& problem, const ScoringOptions& options, std::span<const std::string> reserved = {});

  const std::vector<Field>& fields() const { return fields_; }
  /// Differs between schemas whose readings do.
  std::string signature() const;
  /// Whether windows or alerts depend on it.
  bool needs_tool() const { return needs_tool_; }

  /// `cells` are by field, and `key` names the tool if no column does. Throws an input error with the reason
  /// if the record cannot be scored.
  void convert(std::span<const Cell> cells, io::Decimal decimal, std::string_view key, Record& record) const;

 private:
  std::size_t add_field(const std::string& name, bool required);
  bool marks_gap(std::string_view text, io::Decimal decimal) const;
  void name_tool(std::span<const Cell> cells, std::string_view key, Record& record) const;
  void read_order(const Cell& cell, io::Decimal decimal, Record& record) const;
  double number_in(const Field& field, const Cell& cell, io::Decimal decimal, bool takes_time) const;

  std::vector<Field> fields_;
  std::vector<std::size_t> group_;
  /// Serves if the record has none of those.
  std::optional<std::size_t> file_;
  std::optional<std::size_t> order_;
  bool one_series_;
  bool needs_tool_;
  bool needs_order_;
  std::optional<DateOrder> date_order_;
  /// Each with its number, if it is one.
  std::vector<std::pair<std::string, double>> gap_marks_;
};

}  // namespace wearcast::stream
