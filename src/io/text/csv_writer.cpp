#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <string>
#include <vector>

#include "output/on_root.hpp"
#include "text/format.hpp"

namespace wearcast::io {
namespace {

constexpr std::size_t kNumberBytes = 32;

std::string csv_cell(std::string text) {
  if (needs_formula_guard(text)) text.insert(0, 1, '\'');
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

/// By column and level.
using LevelCells = std::vector<std::vector<std::string>>;

LevelCells cells_of_levels(const Table& table) {
  LevelCells cells;
  for (const Column& column : table.columns)
    std::ranges::transform(column.levels, std::back_inserter(cells.emplace_back()), csv_cell);
  return cells;
}

/// `rows` has the values, and `table` the columns' types.
void append_row(const Table& table, const LevelCells& levels, const std::vector<Buffer<double>>& rows,
                std::size_t row, std::string& text) {
  const auto is_absent = [&](const Buffer<double>& values) { return is_missing(values[row]); };
  // Readers skip a line that has nothing but separators.
  if (std::ranges::all_of(rows, is_absent)) text += "\"\"";
  for (std::size_t position = 0; position < rows.size(); ++position) {
    const Column& column = table.columns[position];
    if (position > 0) text += ',';
    const double value = rows[position][row];
    if (is_missing(value)) continue;
    if (column.is_text) {
      text += levels[position][static_cast<std::size_t>(value)];
    } else if (column.time) {
      text += column.spell(value);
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
    std::size_t bytes = 0;
    for (const std::string& level : column.levels) bytes += level.size();
    row_bytes += kNumberBytes + bytes / std::max<std::size_t>(1, column.levels.size());
  }
  return static_cast<std::int64_t>(kPieceBytes / row_bytes) + 1;
}

}  // namespace

void write_csv(const Communicator& comm, const TableOutput& output) {
  const Table& table = output.table;
  on_root(comm, [&] { output.file->append(header_line(table)); });
  // The file needs one share after another. So that no rank waits for its turn or keeps its whole share as
  // text, each round deals the next rows out to all ranks.
  const std::int64_t total = table.share.total_rows;
  const std::int64_t piece_rows = rows_per_piece(table);
  const LevelCells levels = cells_of_levels(table);
  std::string text;
  for (std::int64_t done = 0; done < total; done += piece_rows * comm.size()) {
    const std::int64_t first = std::min(total, done + piece_rows * comm.rank());
    const auto rows = static_cast<std::size_t>(std::min(piece_rows, total - first));
    std::vector<Buffer<double>> piece;
    piece.reserve(table.columns.size());
    for (const Column& column : table.columns)
      piece.push_back(fetch_share(comm, column.values, table.share, {total, first, rows}));
    text.clear();
    for (std::size_t row = 0; row < rows; ++row) append_row(table, levels, piece, row, text);
    send_to_root(comm, text, [&](int /*rank*/, std::string_view bytes) { output.file->append(bytes); });
  }
}

}  // namespace wearcast::io
