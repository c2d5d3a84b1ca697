#pragma once

// What a model needs of a record, and how cells become that.

#include <array>
#include <string>
#include <vector>

#include "state/order_tracker.hpp"
#include "wearcast/io/cell_converter.hpp"
#include "wearcast/io/time_zone.hpp"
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
  /// Whether it had other numbers than 0 and 1 in training, so that "off" or "N" is a stray word.
  bool is_measurement = false;
  /// The end of the message about a record without it.
  std::string advice_if_absent;
};

/// A field as a record spells it.
struct Cell {
  bool present = false;
  /// Whether it was a JSON string, or had a comma among commas. It is a string in messages too.
  bool quoted = false;
  std::string text;
  /// JSON's null or NaN, which are gaps even to a model for which "NaN" is a category.
  bool is_null = false;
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
  /// Set if the order is a time that the clocks show twice.
  std::optional<io::ZonedTime> repeated;
  double event = kMissing;
  /// Its value of the column that the model's supported age is in.
  double time = kMissing;
};

class Schema {
 public:
  /// A group or order column that has one of the `reserved` names gets "input_" before it in messages.
  Schema(const Pipeline& pipeline, const ScoringOptions& options, std::span<const std::string> reserved = {});

  const std::vector<Field>& fields() const { return fields_; }
  /// The first fields, which a `Reading` has. The others only tell of a tool's life.
  std::size_t reading_size() const { return reading_size_; }
  /// All fields, as columns of a table.
  const std::vector<ColumnRequest>& requests() const { return requests_; }
  /// Whether its cells show the decimal mark.
  bool holds_numbers(std::size_t field) const { return fields_[field].is_number || field == order_; }
  /// Differs between schemas whose readings do.
  std::string signature() const;
  /// Whether windows or alerts depend on it.
  bool needs_tool() const { return needs_tool_; }

  /// `cells` are by field, and `key` names the tool if no column does. Throws an input error with the reason
  /// if the record cannot be scored.
  void convert(std::span<const Cell> cells, io::Notation notation, std::string_view key,
               Record& record) const;
  /// In the hour that repeats when summer time ends, a record's order depends on its tool's earlier records.
  void place_repeated_time(const Sequence& sequence, Record& record) const;
  /// The end of a message. It names --time-zone if the clocks may have gone back since the tool's `latest`.
  std::string advice_on_late(const Record& record, double latest) const;

 private:
  std::size_t add_field(const ColumnRequest& request);
  void add_life_fields(const Pipeline& pipeline, const Extras& extras);
  void read_life(std::span<const Cell> cells, io::Notation notation, Record& record) const;
  std::string_view text_in(std::size_t field, const Cell& cell, io::Notation notation,
                           std::string& scratch) const;
  double number_in(std::size_t field, const Cell& cell, io::Notation notation, Record& record) const;
  DateOrder date_order_in(std::size_t field, const Cell& cell, const Timestamp& stamp) const;
  double seconds_in(std::size_t field, const Cell& cell, const Timestamp& stamp, Record& record) const;
  void name_tool(std::span<const Cell> cells, io::Notation notation, std::string_view key,
                 Record& record) const;
  void read_order(const Cell& cell, io::Notation notation, Record& record) const;

  // By field.
  std::vector<ColumnRequest> requests_;
  std::vector<io::CellConverter> converters_;
  std::vector<Field> fields_;
  std::vector<std::size_t> group_;
  /// Serves if the record has none of those.
  std::optional<std::size_t> file_;
  std::optional<std::size_t> order_;
  std::optional<std::size_t> event_;
  std::optional<std::size_t> time_;
  std::size_t reading_size_ = 0;
  bool one_series_;
  bool needs_tool_;
  bool needs_order_;
  io::DateRules dates_;
  /// For dates without dots and with them: the first that did not have the expected order of day and month.
  mutable std::array<std::string, 2> odd_dates_;
  std::optional<io::TimeZone> zone_;
};

}  // namespace wearcast::stream
