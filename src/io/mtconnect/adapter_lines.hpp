// An adapter writes lines of time|name|value|name|value..., in the protocol that MTConnect calls SHDR.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "source.hpp"
#include "text/line_reader.hpp"

namespace wearcast::io {

/// Splits a line at each | that has no backslash before it, and takes the quotes off its cells.
void split_adapter_line(std::string_view line, std::vector<std::string_view>& cells);

/// All that is needed to read on from a line.
struct AdapterPosition {
  std::int64_t byte = 0;
  /// The lines and readings before it.
  std::int64_t lines = 0;
  std::int64_t readings = 0;
};

struct AdapterReading {
  std::string_view name;
  std::string_view value;
};

/// Gives the lines that hold readings. It passes over commands, assets and time series.
class AdapterLines {
 public:
  AdapterLines(const Source& source, const AdapterPosition& start);

  /// False at the end of the file. Throws an input error for a malformed line.
  bool next();
  /// After the latest line.
  const AdapterPosition& position() const { return position_; }

  // About the latest line, and valid until the next.
  std::string_view time() const;
  const std::vector<AdapterReading>& readings() const { return readings_; }
  bool lacked_line_ending() const { return lines_.lacked_line_ending(); }

 private:
  void find_readings();
  bool is_condition(std::size_t name) const;
  Error malformed_line_error() const;

  const Source& source_;
  LineReader lines_;
  AdapterPosition position_;
  std::vector<std::string_view> cells_;
  std::vector<AdapterReading> readings_;
  /// The line that ends an asset's document, while inside one.
  std::string document_end_;
};

}  // namespace wearcast::io
