#pragma once

// Converts a cell's text to its value. Files, memory and live records all use this, so they cannot disagree.

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "wearcast/io/cells.hpp"
#include "wearcast/io/gaps.hpp"
#include "wearcast/io/read.hpp"

namespace wearcast::io {

/// What is known of the order of day, month and year before any date is read.
struct DateRules {
  /// From `ReadOptions::date_order`.
  std::optional<DateOrder> stated;
  DateOrders trained;

  /// The order of a single date, or nothing if the user has to state it.
  std::optional<DateOrder> order_of(const Timestamp& stamp) const;
};

/// A cell of a column that is not known to be text.
struct CellValue {
  enum class Type {
    gap,
    /// Such as "-": a gap among numbers and times, but a category among words.
    placeholder,
    number,
    /// TRUE or FALSE.
    truth,
    /// Such as "yes", which may also be a category.
    truth_word,
    time,
    /// Meant as a number, but not readable as one.
    malformed,
    word,
  };

  Type type = Type::gap;
  double number = kMissing;
  /// Why a malformed cell is not a number.
  CellType flaw = CellType::word;
  /// A truth word's position in `kTruthPairs`.
  std::size_t pair = 0;
  Timestamp stamp;
};

/// The rules for the cells of one column.
class CellConverter {
 public:
  CellConverter(const ColumnRequest& request, GapMarks gaps, const DateRules& dates);

  /// The value, or missing if that number marks a gap.
  double number(double value) const { return gaps_.marks(value) ? kMissing : value; }
  /// A shortcut for most cells. If it returns true, `value` would give the same number.
  bool take_plain_number(std::string_view text, Notation notation, double& result) const;
  /// `expects_time` only changes what is tried first.
  CellValue value(std::string_view text, Notation notation, bool expects_time = false) const;

  /// For a column of text or identifiers.
  bool is_gap(std::string_view text, Notation notation) const;
  /// The category or tool that a text cell names. The result may refer to `text` or `scratch`.
  std::string_view category(std::string_view text, std::string& scratch) const;
  /// Whether the cell is a date that is a known category in one order of day and month, but not in the other.
  bool is_doubtful_date(std::string_view text) const;
  bool has_marked_numbers() const { return gaps_.has_numbers(); }

 private:
  void add_known_dates(const std::vector<std::string>& texts, const DateRules& dates);
  /// Null unless the cell is a known date in another spelling. Empty if that depends on the order.
  const std::string* known_date(std::string_view text) const;
  CellValue word_value(std::string_view text) const;
  std::string_view usual_spelling(std::string_view text, std::string& scratch) const;

  GapMarks gaps_;
  bool is_identifier_;
  bool takes_times_;
  bool takes_truth_words_;
  /// From each spelling of a known text to that text.
  std::map<std::string, std::string, std::less<>> known_;
  /// The known texts that are dates, by their time, since `replay` and `import` respell dates.
  std::map<std::pair<Clock, double>, std::string> known_dates_;
  bool has_other_spellings_ = false;
};

/// The value of a tool's name that is just a number: 3 and 3.0, but not 03.
/// pandas adds ".0" to the whole numbers of any file that has a gap.
std::optional<double> identifier_number(std::string_view text);

/// How the training files wrote numbers, if that says anything about rows with this separator.
std::optional<Notation> trained_notation(const SavedReading& trained, char separator);

// These end a message that starts with a cell. None has a full stop.
std::string complaint_about(std::string_view text, CellType flaw, Decimal decimal);
std::string complaint_about_time();
std::string complaint_about_encoding();
std::string date_order_advice();

}  // namespace wearcast::io
