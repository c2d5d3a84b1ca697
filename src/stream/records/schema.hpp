#pragma once

#include <array>
#include <string>
#include <vector>

#include "state/order_tracker.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/name_index.hpp"
#include "wearcast/io/cell_converter.hpp"
#include "wearcast/io/time_zone.hpp"
#include "wearcast/stream/options.hpp"

namespace wearcast::stream {

inline constexpr std::size_t kLongestRecord = std::size_t{1} << 20;
inline constexpr std::size_t kLongestCell = 1000;
/// For a record that lacks a column of a model whose table was extracted.
inline constexpr const char* kAdviceOnRawSignals =
    " Records must be rows as extract writes them. Only predict and evaluate take raw signals.";

/// A column of the records. It may have several uses.
struct Field {
  std::string name;
  bool required = false;
  /// A JSON record may lack it, but a header of CSV that does has it misspelt.
  bool is_in_headers = false;
  // How the model uses it as an input.
  bool is_number = false;
  bool is_text = false;
  bool is_time = false;
  bool is_age = false;
  /// `"name":`, for repeating it in messages.
  std::string member_start;
  /// Whether it had other numbers than 0 and 1 in training, so that "off" or "N" is a stray word.
  bool is_measurement = false;
  /// The end of the message about a record without it.
  std::string advice_if_absent;
};

/// A field's value, as a record spells it.
struct Cell {
  bool present = false;
  /// Whether it was a JSON string, or a quoted CSV cell with a comma. It is a string in messages too.
  bool quoted = false;
  std::string text;
  /// JSON's null or NaN, which are gaps even to a model for which "NaN" is a category.
  bool is_null = false;
};

/// A record before its cells are converted.
struct RawRecord {
  /// By field.
  std::vector<Cell> cells;
  io::Notation notation;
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
  std::string key_members;
  Fingerprint fingerprint;
  /// Set if the order is a time that the clocks show twice.
  std::optional<io::ZonedTime> repeated;
  double event = kMissing;
  /// The value of the column that the model's supported age is in.
  double time = kMissing;
};

/// The fields that a model needs of a record, and the conversion of their cells.
class Schema {
 public:
  Schema(const Pipeline& pipeline, const ScoringOptions& options);

  /// Sets each `member_start`. A field that has one of the `reserved` names gets "input_" before it.
  void name_members(std::span<const std::string> reserved);

  const std::vector<Field>& fields() const { return fields_; }
  std::optional<std::size_t> find(const std::string& name) const { return index_.find_exact(name); }
  /// A `Reading` has this many fields. Those after them are only a life's event and age.
  std::size_t reading_size() const { return reading_size_; }
  /// All fields, as columns of a table.
  const std::vector<ColumnRequest>& requests() const { return requests_; }
  bool holds_numbers(std::size_t field) const { return fields_[field].is_number || field == order_; }
  /// Differs between schemas whose readings do.
  std::string signature() const;
  /// Whether windows or alerts depend on a record's tool.
  bool needs_tool() const { return needs_tool_; }

  /// `key` names the tool if no column does. Throws an input error with the reason if the record cannot be
  /// scored.
  void convert(const RawRecord& raw, std::string_view key, Record& record) const;
  /// In the hour that repeats when summer time ends, a record's order depends on its tool's earlier records.
  void place_repeated_time(const OrderTracker& tracker, Record& record) const;
  /// A sentence that suggests a time zone if the clocks may have gone back since `latest`, or else nothing.
  std::string advice_on_late(const Record& record, double latest) const;

 private:
  std::size_t add_field(const ColumnRequest& request);
  void add_life_fields(const Pipeline& pipeline, const Extras& extras);
  Error bad_cell(std::size_t field, const RawRecord& raw, std::string_view complaint) const;
  io::CellValue value_in(std::size_t field, const RawRecord& raw, bool expects_time) const;
  void read_life(const RawRecord& raw, Record& record) const;
  std::string_view text_in(std::size_t field, const RawRecord& raw, std::string& scratch) const;
  double number_in(std::size_t field, const RawRecord& raw, Record& record) const;
  DateOrder date_order_in(std::size_t field, const RawRecord& raw, const Timestamp& stamp) const;
  double seconds_in(std::size_t field, const RawRecord& raw, const Timestamp& stamp, Record& record) const;
  void name_tool(const RawRecord& raw, std::string_view key, Record& record) const;
  void read_order(std::size_t field, const RawRecord& raw, Record& record) const;

  // By field.
  std::vector<ColumnRequest> requests_;
  std::vector<io::CellConverter> converters_;
  std::vector<Field> fields_;
  NameIndex index_;
  // Positions in `fields_`.
  std::vector<std::size_t> group_;
  /// Names the tool of a record that has no field of `group_`.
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
  mutable std::array<std::string, 2> unexpected_dates_;
  std::optional<io::TimeZone> zone_;
};

}  // namespace wearcast::stream
