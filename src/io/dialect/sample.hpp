// The first lines of a text file, in which its dialect is detected.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats.hpp"
#include "wearcast/io/units.hpp"

namespace wearcast::io {

/// One line. `Sample::split` joins the lines that a quoted cell spans.
struct SampleLine {
  std::int64_t number = 0;
  std::int64_t first_byte = 0;
  /// Where the next line starts.
  std::int64_t end_number = 0;
  std::int64_t end_byte = 0;
  std::string text;
  /// Cut short just past `kMostColumns`.
  std::vector<std::string> cells;
  const char* quote_problem = nullptr;
  /// Whether it has quotes elsewhere than around cells.
  bool has_stray_quote = false;
};

struct Sample {
  Coding coding;
  /// Past the byte-order mark.
  std::int64_t first_byte = 0;
  /// Without blank ones.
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

inline constexpr std::size_t kLeastSampleLines = 20;
/// Whether that many of a file's first lines and bytes will do to judge it.
bool is_enough_sample(std::size_t lines, std::size_t bytes);

/// Null unless the file is text. It is read once, for all formats that ask.
const Sample* text_sample(FileStart& file);
Sample read_sample(const std::string& path, const Coding& coding, std::int64_t first_byte,
                   const ReadOptions& options);

void split_line(SampleLine& line, char separator);

}  // namespace wearcast::io
