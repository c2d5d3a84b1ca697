#pragma once

#include <string>
#include <vector>

#include "records/schema.hpp"

namespace wearcast::stream {

/// What is known so far of the CSV lines of one partition or pipe.
struct CsvLayout {
  /// Empty until there is a header.
  std::vector<std::string> columns;
  char separator = ',';
  io::Decimal decimal = io::Decimal::point;
  /// Why the header is of no use, if so.
  std::string fault;
  /// Each column's field, if the model uses it.
  std::vector<std::optional<std::size_t>> fields;
  /// Whether the last line was the header, so that the next may hold units.
  bool follows_header = false;
};

/// Picks the fields out of lines of CSV.
class CsvRecords {
 public:
  /// Keeps references to all three. Throws an input error if the options' `columns` lack a required one.
  CsvRecords(const Schema& schema, const ScoringOptions& options, const SavedReading& trained);

  /// Completes a layout from a saved state. This run's options go before what was saved.
  void resume(CsvLayout& layout) const;
  /// Takes the line for the header if it names at least half of the required fields.
  bool take_header(std::string_view line, CsvLayout& layout) const;
  /// Returns false, and no cells, for a header, its units or a line without cells. Throws an input error for
  /// a line that does not fit the layout.
  bool read(std::string_view line, CsvLayout& layout, RawRecord& raw) const;

 private:
  void match(CsvLayout& layout) const;
  bool find_layout(std::string_view line, CsvLayout& layout) const;
  bool holds_units(std::string_view line, char separator, std::span<const Cell> cells) const;
  io::Notation notation(std::string_view line, CsvLayout& layout, std::span<const Cell> cells) const;
  void begin_layout(std::vector<std::string> columns, char separator, CsvLayout& layout) const;

  const Schema& schema_;
  const std::vector<std::string>& given_columns_;
  std::optional<char> given_separator_;
  std::optional<io::Decimal> given_decimal_;
  const SavedReading& trained_;
  /// In the order in which they are tried.
  std::string separators_;
};

}  // namespace wearcast::stream
