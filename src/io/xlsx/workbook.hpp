#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "xlsx/archive.hpp"

namespace wearcast::io {

struct SheetName {
  std::string name;
  std::string part;
  bool is_hidden = false;
};

/// What a cell's format shows its number as. A workbook has no other sign that it is a date.
enum class Shown : std::uint8_t { number, date, time };

/// What the sheets have in common.
class Workbook {
 public:
  /// Throws an input error that says what other kind of archive it is.
  explicit Workbook(const std::string& path);

  const Archive& archive() const { return archive_; }
  /// Without those that are charts.
  const std::vector<SheetName>& sheets() const { return sheets_; }
  /// Whether the program that wrote it left the formulas for a spreadsheet to compute.
  bool asks_for_calculation() const { return asks_for_calculation_; }

  Shown shown_as(std::size_t style) const { return style < styles_.size() ? styles_[style] : Shown::number; }
  /// From the days that a cell holds to seconds since 1970.
  double seconds_of_date(double days) const;

  /// The strings are read only as far as they are asked for.
  const std::string& shared_string(std::size_t index);
  /// Reads the rest of them, so that their checksum is compared.
  void finish_strings();

 private:
  void read_styles(const std::string& part);

  Archive archive_;
  std::vector<SheetName> sheets_;
  std::vector<Shown> styles_;
  bool counts_from_1904_ = false;
  bool asks_for_calculation_ = false;
  std::optional<ElementReader> string_reader_;
  std::deque<std::string> strings_;
};

/// A shared or inline string, without its formatting and the spaces around it.
std::string text_of(pugi::xml_node string);

}  // namespace wearcast::io
