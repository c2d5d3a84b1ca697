// The steps of finding a delimited file's dialect from its first lines.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "dialect/sample.hpp"

namespace wearcast::io {

using Lines = std::span<const SampleLine>;

/// Whether commas are both separator and decimal mark. Throws an input error where that is in doubt.
bool has_split_numbers(const std::string& path, const Sample& sample, const ReadOptions& options);

/// Whether its quotes are in order only if a backslash escapes some, as in R's write.table.
bool has_escaped_quotes(const Sample& sample);
/// Gives the header an empty first name if the rows start with R's row names, for which it has no cell.
void name_row_names(Source& source, std::vector<SampleLine>& lines);

/// The separators that could have made the sample, likeliest first. There is at least one.
std::vector<char> possible_separators(const std::string& path, const Sample& sample,
                                      const ReadOptions& options);

/// Where a table starts among the first lines of a file.
struct TableStart {
  /// The position of the header, or of the first row if there is none.
  std::size_t line = 0;
  Header header = Header::absent;
  std::size_t columns = 0;
  /// Empty cells after the last column, from trailing separators.
  std::size_t spare_cells = 0;
  bool has_second_units = false;

  std::size_t first_row() const {
    return line + static_cast<std::size_t>(header) + (has_second_units ? 1 : 0);
  }
};

/// `lines` holds at least one line, and no empty ones. Throws an input error where there is doubt.
TableStart find_table(const std::string& path, Lines lines, std::optional<Header> stated);

/// Sets the source's names and units, and where its rows start, and adds that to its description. Text files
/// and sheets both go by it. `lines` are as for `find_table`, and `comments` stand above them.
void find_heading(Source& source, std::vector<SampleLine>& lines, const std::vector<SampleLine>& comments,
                  const ReadOptions& options);

/// Whether it starts with a key such as "Sampling rate:", as the lines of an instrument's preamble do.
bool is_setting(const SampleLine& line);

/// Columns may be named by frequencies, positions, sensor numbers or dates. Returns what sets the first line
/// apart from the others as such a header would be, or null if it looks like a row.
const char* sign_of_numeric_names(Lines lines);

/// How the sampled rows write numbers. `source` has its separator and names. Throws an input error where a
/// column seems to have points between thousands.
Notation find_notation(const Source& source, Lines rows, const ReadOptions& options);

}  // namespace wearcast::io
