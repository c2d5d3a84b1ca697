#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "io/cells.hpp"
#include "io/writers.hpp"

namespace wearcast::io {
namespace {

constexpr std::size_t kNumberBytes = 32;

std::string csv_cell(std::string text) {
  // A spreadsheet would run these as formulas.
  if (text.find_first_of("=+-@\t\r") == 0 && parse_cell(text, Decimal::point).type != CellType::number) {
    text.insert(0, 1, '\'');
  }
  // Every character that a reader might take for a separator or a comment.
  if (text.find_first_of(",;|\t \"\r\n#") == std::string::npos) return text;
  std::string cell = "\"";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

std::string header_line(const Table& table) {
  std::string line;
  for (const Column& column : table.columns) {
    if (&column != &table.columns.front()) line += ',';
    line += csv_cell(column.name);
  }
  return line + '\n';
}

void quote_levels(Table& table) {
  for (Column& column : table.columns) {
    for (std::string& level : column.levels) level = csv_cell(std::move(level));
  }
}

void append_row(const Table& table, std::size_t row, std::string& text) {
  const auto is_absent = [&](const Column& column) { return is_missing(column.values[row]); };
  // Readers skip a line that has nothing but separators.
  if (std::ranges::all_of(table.columns, is_absent)) text += "\"\"";
  for (const Column& column : table.columns) {
    if (&column != &table.columns.front()) text += ',';
    const double value = column.values[row];
    if (is_missing(value)) continue;
    if (column.is_text) {
      text += column.levels[static_cast<std::size_t>(value)];
    } else {
      std::array<char, kNumberBytes> digits;
      const char* end = fmt::format_to(digits.data(), FMT_COMPILE("{}"), value + 0.0);
      text.append(digits.data(), static_cast<std::size_t>(end - digits.data()));
    }
  }
  text += '\n';
}

std::int64_t rows_per_piece(const Table& table) {
  std::size_t row_bytes = 1;
  for (const Column& column : table.columns) {
    std::size_t widest = kNumberBytes;
    for (const std::string& level : column.levels) widest = std::max(widest, level.size());
    row_bytes += widest;
  }
  return static_cast<std::int64_t>(kPieceBytes / row_bytes) + 1;
}

}  // namespace

void write_csv(const Communicator& comm, const Table& table, PendingFile* file) {
  comm.together([&] {
    if (comm.is_root()) file->append(header_line(table));
  });
  // The file needs one share after another. So that no rank waits for its turn or keeps its whole share as
  // text, each round deals the next rows out to all ranks.
  const std::int64_t total = table.share.total_rows;
  const std::int64_t piece_rows = rows_per_piece(table);
  std::string text;
  for (std::int64_t done = 0; done < total; done += piece_rows * comm.size()) {
    const std::int64_t first = std::min(total, done + piece_rows * comm.rank());
    const auto rows = static_cast<std::size_t>(std::min(piece_rows, total - first));
    Table piece = fetch_share(comm, table, {total, first, rows});
    quote_levels(piece);
    text.clear();
    for (std::size_t row = 0; row < rows; ++row) append_row(piece, row, text);
    collect(comm, text, [&](int /*rank*/, std::string_view bytes) { file->append(bytes); });
  }
}

}  // namespace wearcast::io
