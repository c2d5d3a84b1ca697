#include "table_reading.hpp"

#include <algorithm>
#include <utility>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/io/gaps.hpp"
#include "wearcast/io/join.hpp"

namespace wearcast::extraction {
namespace {

std::vector<std::string> both(std::vector<std::string> first, const std::vector<std::string>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

void check_named_columns(const ReadOptions& reading, const std::vector<std::string>& names) {
  const auto check = [&](const char* option, const std::string& name) {
    if (name.empty() || find_name(names, name)) return;
    throw input_error("{}: no column \"{}\" in the first raw file, its path or a table from [[join]].{}",
                      spell_option(option), name, suggestion(names, name));
  };
  for (const std::string& name : reading.text) check("text", name);
  for (const std::string& entry : reading.missing) check("missing", parse_gap_mark(entry).column);
}

}  // namespace

ReadOptions for_one_file(ReadOptions reading) {
  reading.path = reading.file_column = reading.failures = reading.trained.path = reading.trained.file_column =
      "";
  reading.joins.clear();
  reading.trained.extraction.clear();
  // Saved options may name a column that the file does not have.
  reading.trained.text = both(reading.trained.text, std::exchange(reading.text, {}));
  reading.trained.missing = both(std::exchange(reading.missing, {}), reading.trained.missing);
  reading.remark = ignore_warning;
  return reading;
}

DataFiles open_table(const Communicator& comm, MemoryTable table, const ReadOptions& reading,
                     const std::vector<std::string>& raw_names, SavedReading trained) {
  std::vector<std::string> names(table.columns.size());
  std::ranges::transform(table.columns, names.begin(), &MemoryColumn::name);
  names = comm.concatenate(names);
  const std::size_t own_columns = names.size();
  ReadOptions quiet = reading;
  quiet.remark = ignore_warning;
  for (const Join& join : reading.joins) names = both(names, JoinedTable(comm, join, names, quiet).columns());
  check_named_columns(reading, both(raw_names, names));

  const SavedReading for_raw = for_one_file(reading).trained;
  trained.path.clear();
  trained.text = both(trained.text, for_raw.text);
  for (const std::string& entry : for_raw.missing) {
    const auto [column, mark] = parse_gap_mark(entry);
    if (!column.empty() || mark.empty()) {
      trained.missing.push_back(entry);
      continue;
    }
    // A feature or a window's number may equal a mark by chance, so marks hold only in the joined columns.
    for (const std::string& name : std::span(names).subspan(own_columns))
      trained.missing.push_back(fmt::format("{}={}", name, mark));
  }
  return {comm,
          std::move(table),
          {.decimal_mark = reading.decimal_mark,
           .encoding = reading.encoding,
           .date_order = reading.date_order,
           .time_zone = reading.time_zone,
           .joins = reading.joins,
           .failures = reading.failures,
           .trained = std::move(trained),
           .remark = reading.remark}};
}

}  // namespace wearcast::extraction
