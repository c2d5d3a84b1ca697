#include "combine/small_table.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "wearcast/core/names.hpp"
#include "wearcast/core/random.hpp"
#include "wearcast/io/cells.hpp"
#include "wearcast/io/join.hpp"

namespace wearcast::io {
namespace {

/// What a model saves of its training files is applied only where a file needs it, which suits here too.
ReadOptions options_for_table(const ReadOptions& data) {
  const SavedReading& trained = data.trained;
  ReadOptions options{.date_order = data.date_order, .time_zone = data.time_zone};
  options.trained = {.missing = data.missing,
                     .time_zone = trained.time_zone,
                     .encoding = data.encoding.empty() ? trained.encoding : data.encoding,
                     .date_orders = trained.date_orders,
                     .checks_clocks = false};
  std::ranges::copy(trained.missing, std::back_inserter(options.trained.missing));
  if (data.decimal_mark) {
    options.trained.decimal_mark = data.decimal_mark;
    options.trained.separator = data.separator.value_or(data.decimal_mark == ',' ? ';' : ',');
    options.trained.groups_thousands = true;
  }
  // The table is read several times.
  options.remark = [remark = data.remark,
                    made = std::make_shared<std::set<std::string>>()](const Warning& one) {
    if (made->insert(one.text).second) remark(one);
  };
  return options;
}

/// The advice in a reader's message would mislead, where it is about the layout.
Error as_error_of(std::string_view option, const Error& error) {
  const std::string_view text = error.what();
  const bool advises_layout = std::ranges::any_of(
      std::array{"skip", "header", "separator", "dataset", "sheet", "names"},
      [&](const char* name) { return text.find(spell_option(name)) != std::string_view::npos; });
  return {
      error.status(),
      fmt::format(
          "{}: {}{}", spell_option(option), text,
          advises_layout ? " That option is for the data alone, so import this table with it first." : "")};
}

SmallTable open_alone(const std::string& path, const ReadOptions& options) {
  constexpr const char* kAdvice = "Give the larger table as the data, or split it";
  std::error_code failure;
  if (const auto bytes = std::filesystem::file_size(path, failure); !failure && bytes > kMostJoinedBytes)
    throw input_error("{} is larger than the limit of {} MB. {}.", path, kMostJoinedBytes / 1'000'000,
                      kAdvice);
  SmallTable table{{Communicator::self(), std::vector{path}, options_for_table(options)}};
  const std::int64_t rows = table.file.count_rows();
  if (rows > kMostJoinedRows)
    throw input_error("{} has more than the limit of {}. {}.", path, counted(kMostJoinedRows, "row"),
                      kAdvice);
  table.rows = static_cast<std::size_t>(rows);
  return table;
}

}  // namespace

SmallTable open_small_table(const Communicator& comm, std::string_view option, const std::string& path,
                            const ReadOptions& options) {
  std::optional<SmallTable> table;
  comm.together([&] {
    try {
      table = open_alone(path, options);
    } catch (const Error& error) {
      throw as_error_of(option, error);
    }
  });
  const std::vector<std::string>& names = table.value().file.column_names();
  const std::vector<std::uint64_t> shapes =
      comm.all_gather(hash_text(list_names(names, names.size())) + table.value().rows);
  if (std::ranges::count(shapes, shapes[0]) < comm.size())
    throw input_error("{} is not the same for all ranks. Wait until it has been written, or work on a copy.",
                      path);
  return std::move(table).value();
}

Column read_key_column(const DataFiles& table, const std::string& name) {
  const auto read_as = [&](ColumnKind kind) { return std::move(table.read({{name, kind}}).columns[0]); };
  Column column = read_as(ColumnKind::identifier);
  if (!column.is_text) return column;
  const auto is_number = [](const std::string& text) {
    return parse_cell(text, Decimal::point).type == CellType::number ||
           parse_cell(text, Decimal::comma).type == CellType::number;
  };
  const auto has_mark = [](const std::string& text) { return text.find_first_of(".,") != std::string::npos; };
  if (std::ranges::all_of(column.levels, is_number))
    return std::ranges::any_of(column.levels, has_mark) ? read_as(ColumnKind::number) : column;
  const auto is_time = [](const std::string& text) { return parse_timestamp(text).has_value(); };
  return std::ranges::all_of(column.levels, is_time) ? read_as(ColumnKind::time) : column;
}

Error clocks_differ_error(const std::string& path, const std::string& column) {
  return input_error(
      "The times in {} cannot be compared with the data's \"{}\": only one of the two has a time zone, or a "
      "date. Name the other's zone with [[time-zone]], or write both alike.",
      path, column);
}

}  // namespace wearcast::io
