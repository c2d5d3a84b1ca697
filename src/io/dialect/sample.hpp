// The start of a text file, from which its dialect is judged.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats.hpp"
#include "wearcast/io/units.hpp"

namespace wearcast::io {

/// A line, or once it is cut into cells, the lines that quotes join.
struct SampleLine {
  std::int64_t number = 0;
  std::int64_t first_byte = 0;
  /// Where the next line starts.
  std::int64_t end_number = 0;
  std::int64_t end_byte = 0;
  std::string text;
  /// At most one more than `kMostColumns` and a trailing separator give.
  std::vector<std::string> cells;
  const char* quote_problem = nullptr;
  /// Whether it has quotes elsewhere than around cells.
  bool has_stray_quote = false;
};

/// The first lines of a text file.
struct Sample {
  Coding coding;
  /// Past the byte-order mark.
  std::int64_t first_byte = 0;
  /// None is blank.
  std::vector<SampleLine> lines;
  /// The comments above `lines`, without their #.
  std::vector<SampleLine> comments;
  /// From Excel's sep= line.
  std::optional<char> stated_separator;
  /// Whether the file ends with `lines`.
  bool is_whole = false;

  /// Without empty rows and comments.
  std::vector<SampleLine> split(char separator) const;
};

/// Null unless the file is text. It is read once, for all formats that ask.
const Sample* text_sample(FileStart& file);
Sample read_sample(const std::string& path, const Coding& coding, std::int64_t first_byte,
                   const ReadOptions& options);

/// Sets the line's cells.
void split_line(SampleLine& line, char separator);

}  // namespace wearcast::io
