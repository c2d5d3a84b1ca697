#pragma once

#include "formats.hpp"

namespace wearcast::io {

bool is_text_file(FileStart& file);
Source inspect_delimited(FileStart& file);
RowNotes read_delimited(const RowRequest& request);
void write_csv(const Communicator& comm, const TableOutput& output);

inline constexpr const char* kCutOff = "The last line seems cut off: complete or remove it";

/// For a table's last row, since a spreadsheet's row of sums would otherwise pass for a measurement.
Fault check_not_summary(std::string_view first_cell, std::size_t row);

/// For any format of lines. Calls `parse` with each row's text and its place in the share. That returns what
/// is wrong with the row as the end of a message, or nothing. `kLinePadding` bytes follow the text.
RowNotes read_lines(const RowRequest& request,
                    const std::function<std::string(std::string_view text, std::size_t row)>& parse);

}  // namespace wearcast::io
