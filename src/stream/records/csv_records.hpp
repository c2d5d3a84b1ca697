#pragma once

#include <string>
#include <vector>

#include "records/schema.hpp"

namespace wearcast::stream {

/// What one source's lines have told of themselves so far.
struct CsvLayout {
  /// Empty until there is a header.
  std::vector<std::string> columns;
  char separator = ',';
  io::Decimal decimal = io::Decimal::point;
  /// Why the header is of no use, if so.
  std::string fault;
  /// By column.
  std::vector<std::optional<std::size_t>> fields;
  /// Whether the last line was the header, so that the next may hold units.
  bool follows_header = false;
};

/// Picks the fields out of lines of CSV.
class CsvRecords {
 public:
  /// Throws an input error if the format's columns lack a required one.
  CsvRecords(const Schema& schema, RecordFormat format, const SavedReading& trained);

  /// Sets the layout's `fields` and `fault` from its columns.
  void match(CsvLayout& layout) const;
  /// Takes the line for the header if it names at least half of the required fields.
  bool take_header(std::string_view line, CsvLayout& layout) const;
  /// Returns false, and no cells, for a header, its units or a line without cells. Throws an input error for
  /// a line that does not fit the layout.
  bool read(std::string_view line, CsvLayout& layout, std::span<Cell> cells) const;
  /// How the line that was just read writes numbers. The first that shows it settles the layout's mark.
  io::Notation notation(std::string_view line, CsvLayout& layout, std::span<const Cell> cells) const;

 private:
  bool start(std::string_view line, CsvLayout& layout) const;
  bool holds_units(std::string_view line, char separator, std::span<const Cell> cells) const;
  void begin_layout(std::vector<std::string> columns, char separator, CsvLayout& layout) const;

  const Schema& schema_;
  RecordFormat format_;
  const SavedReading& trained_;
  std::string separators_;
};

}  // namespace wearcast::stream
