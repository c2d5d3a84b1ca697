#include <algorithm>

#include "console.hpp"
#include "output/output_folder.hpp"
#include "wearcast/frontend/file_options.hpp"
#include "wearcast/frontend/input_options.hpp"
#include "wearcast/io/write.hpp"
#include "wearcast/table/statistics.hpp"

namespace wearcast::cli {
namespace {

/// Neighbouring files with the same format share a line.
std::string describe_files(const Table& table, const std::vector<std::string>& formats) {
  std::string text;
  for (std::size_t first = 0, end = 0; first < formats.size(); first = end) {
    while (end < formats.size() && formats[end] == formats[first]) ++end;
    const std::int64_t end_row = end < formats.size() ? table.files[end].first_row : table.share.total_rows;
    const auto others = static_cast<std::int64_t>(end - first - 1);
    text += fmt::format("{}{}: {}, {}\n", table.files[first].path,
                        others > 0 ? " and " + counted(others, "more file") : "",
                        counted(end_row - table.files[first].first_row, "row"), formats[first]);
  }
  return text;
}

std::string type_of(const Column& column, const ReadingReport& report) {
  if (column.time) return column.time.clock == Clock::time_of_day ? "time of day" : "timestamp";
  if (std::ranges::count(report.spelled_numbers, column.name) > 0) return "digits";
  return column.is_text ? "text" : "number";
}

/// Collective.
std::string describe_columns(const Communicator& world, const Table& table, const ReadingReport& report) {
  std::vector<BlockReader> readers;
  readers.reserve(table.columns.size());
  for (const Column& column : table.columns) readers.push_back(read_from(column.values));
  const std::vector<Moments> seen = moments(world, readers, RowMask(table.share.rows, 1));

  std::vector<std::vector<std::string>> rows{{"column", "type", "gaps", "values"}};
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    const Column& column = table.columns[i];
    const std::string values = seen[i].count == 0 ? "none"
                               : column.is_text
                                   ? fmt::format("{} distinct", column.levels.size())
                                   : column.spell(seen[i].minimum) + " to " + column.spell(seen[i].maximum);
    rows.push_back({column.name, type_of(column, report),
                    std::to_string(table.share.total_rows - seen[i].count), values});
  }
  return text_table(rows, "llrl");
}

void import_files(const Communicator& world, const Arguments& arguments) {
  const std::string out = arguments.required("out");
  check_new_table(world, arguments, out);
  DataSource source = data_source(arguments);
  const DataFiles files = open_data(source, console_context(world));
  ReadingReport report;
  const Table table = read_whole(files, report);
  check_not_input(world, out, table);
  write_table(world, table, out, {report.spelled_numbers, files.reading().extraction});
  print(world, describe_files(table, report.formats) + '\n' + describe_columns(world, table, report));
  tell(world, fmt::format("Wrote {} and {} to {}.", counted(table.share.total_rows, "row"),
                          counted(std::ssize(table.columns), "column"), out));
}

}  // namespace

Command import_command() {
  return {.name = "import",
          .summary = "Join data files into one HDF5 table, and say what was found in them",
          .usage = "DATA... --out FILE.h5",
          .takes_data = true,
          .groups = {file_options(),
                     {"Output",
                      {{"out", "FILE", "a .h5 or .parquet file, or .csv for plain text"},
                       {"force", "", "replace the file"}}}},
          .examples = {"wearcast import export.csv --encoding windows-1252 --missing ERR --out cuts.h5",
                       "mpirun -n 4 wearcast import logs --file-column tool --out fleet.h5"},
          .run = import_files};
}

}  // namespace wearcast::cli
