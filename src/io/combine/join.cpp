#include "wearcast/io/join.hpp"

#include <algorithm>
#include <filesystem>

#include "combine/columns.hpp"
#include "combine/keys.hpp"
#include "combine/small_table.hpp"
#include "combine/stages.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast {
namespace io {

struct KeyPair {
  std::string in_data;
  std::string in_table;
};

namespace {

/// The two sides of an entry of `Join::on`.
KeyPair sides_of(const std::string& entry, std::span<const std::string> data) {
  const std::size_t sign = entry.find('=');
  if (sign == std::string::npos || find_name(data, entry)) return {entry, entry};
  return {std::string(trim(entry.substr(0, sign))), std::string(trim(entry.substr(sign + 1)))};
}

/// The keys with which a model's training data was joined to a table like this one, or none.
std::vector<std::string> trained_keys(const SavedReading& trained, std::span<const std::string> data,
                                      std::span<const std::string> table) {
  const auto is_in_table = [&](const std::string& name) { return find_name(table, name).has_value(); };
  const auto fits = [&](const std::string& entry) {
    const KeyPair pair = sides_of(entry, data);
    return find_name(data, pair.in_data) && is_in_table(pair.in_table);
  };
  for (const SavedJoin& join : trained.joins) {
    if (std::ranges::any_of(join.columns, is_in_table) && std::ranges::all_of(join.on, fits)) return join.on;
  }
  return {};
}

std::vector<KeyPair> pair_keys(const Join& join, const std::vector<std::string>& data,
                               const std::vector<std::string>& table, const SavedReading& trained) {
  std::vector<std::string> entries = join.on.empty() ? trained_keys(trained, data, table) : join.on;
  if (entries.empty()) {
    std::ranges::copy_if(
        table, std::back_inserter(entries),
        [index = NameIndex(data)](const std::string& name) { return index.find(name).has_value(); });
    // pandas and R number each table's rows in a first column without a name.
    const bool numbers_rows = !entries.empty() && (entries[0] == "V1" || entries[0] == "Unnamed: 0");
    if (numbers_rows && entries.size() > 1 && entries[1] != "V2") entries.erase(entries.begin());
  }
  if (entries.empty()) {
    throw input_error(
        "[[join]]: {} has the columns {}, and the data has none of those. Pair the keys as in "
        "[[on DATA_COLUMN=TABLE_COLUMN]]. If the key is in the files' names, make it a column with [[path]].",
        join.file, list_names(table));
  }
  const auto resolve = [](const std::vector<std::string>& names, const std::string& name,
                          std::string_view place) {
    if (const auto position = find_name(names, name)) return names[*position];
    const std::string hint = suggestion(names, name);
    throw input_error("[[on]]: no column \"{}\" in {}.{}", name, place,
                      hint.empty() ? fmt::format(" Its columns are {}.", list_names(names)) : hint);
  };
  std::vector<KeyPair> pairs;
  for (const std::string& entry : entries) {
    const KeyPair pair = sides_of(entry, data);
    pairs.push_back({resolve(data, pair.in_data, "the data"), resolve(table, pair.in_table, join.file)});
  }
  return pairs;
}

KeyedRows index_by_keys(const Communicator& comm, const SmallTable& table, const std::vector<KeyPair>& pairs,
                        const ReadOptions& options) {
  const std::string& path = table.file.first_path();
  if (table.rows == 0) throw input_error("[[join]]: there are no rows in {}, only column names.", path);
  std::vector<KeyColumn> columns;
  comm.together([&] {
    for (const KeyPair& pair : pairs) columns.emplace_back(table.file, pair.in_table, pair.in_data, options);
  });
  KeyedRows rows(std::move(columns), table.rows);
  for (std::size_t row = 0; row < table.rows; ++row) {
    const std::size_t first = rows.first_like(row).value_or(row);
    if (first == row) continue;
    const Table places = table.file.read({});
    const bool is_spelled_alike = rows.spell(row) == rows.spell(first);
    throw input_error("{}: the key {} = {} is repeated from {}{}. Keep one row for each key, or {}.",
                      places.locate(row), rows.title(), rows.spell(row), places.locate(first),
                      is_spelled_alike ? "" : ", which has " + rows.spell(first),
                      is_spelled_alike ? message("name further key columns with [[on]]")
                                       : message("name the column with [[text]] if those differ"));
  }
  return rows;
}

}  // namespace

struct JoinContents {
  JoinContents(const Communicator& comm, const Join& join, const std::vector<std::string>& data,
               const ReadOptions& options)
      : path(join.file),
        table(open_small_table(comm, "join", path, options)),
        pairs(pair_keys(join, data, table.file.column_names(), options.trained)),
        rows(index_by_keys(comm, table, pairs, options)) {
    for (const KeyPair& pair : pairs) keys.push_back(pair.in_data);
    NameIndex taken(data);
    for (const std::string& name : table.file.column_names()) {
      if (std::ranges::count(pairs, name, &KeyPair::in_table) > 0) continue;
      std::string own = name;
      for (int suffix = 1; taken.find_exact(own) || (find_name(data, own) && own == name); ++suffix)
        own = fmt::format("{}.{}", name, suffix);
      taken.add(columns.emplace_back(own));
      in_table.push_back(name);
    }
    if (columns.empty()) {
      throw input_error(
          "[[join]]: {} adds nothing, since all its columns are keys: {}. Name fewer with [[on]].", path,
          list_names(keys));
    }
  }

  /// The report is by the table's own names.
  Table read(std::vector<ColumnRequest> requests, ReadingReport* report) const {
    const NameIndex index(columns);
    std::vector<std::string> names;
    for (ColumnRequest& request : requests) {
      names.push_back(request.name);
      if (const auto position = index.find(request.name)) request.name = in_table[*position];
      request.required = true;
    }
    Table whole = table.file.read(requests, report);
    for (std::size_t i = 0; i < names.size(); ++i) whole.columns[i].name = names[i];
    return whole;
  }

  std::string path;
  SmallTable table;
  std::vector<KeyPair> pairs;
  KeyedRows rows;
  std::vector<std::string> keys;
  /// The other columns, as the data and as the table call them.
  std::vector<std::string> columns;
  std::vector<std::string> in_table;
};

namespace {

class JoinStage final : public AddedColumns {
 public:
  JoinStage(SharedStage before, JoinContents join)
      : AddedColumns(std::move(before), join.columns), join_(std::move(join)) {}

 private:
  std::vector<ColumnRequest> keys(std::span<const ColumnRequest> /*requests*/) const override {
    return join_.rows.requests();
  }

  std::vector<Column> make(const Table& data, const std::vector<ColumnRequest>& wanted,
                           ReadingReport& report) const override {
    const Buffer<double> rows = join_.rows.find_all(comm(), data);
    tell_of_unmatched(data, rows);
    Table whole;
    ReadingReport found;
    comm().together([&] { whole = join_.read(wanted, &found); });
    std::vector<Column> columns;
    const NameIndex index(join_.columns);
    for (const Column& column : whole.columns) {
      columns.push_back(take_rows(comm(), column, rows));
      const std::string& own = join_.in_table[index.find(column.name).value_or(0)];
      if (std::ranges::count(found.spelled_numbers, own) > 0) report.spelled_numbers.push_back(column.name);
      if (found.spellings.contains(own))
        report.spellings[column.name] = spellings_of(found.spellings[own], rows);
    }
    return columns;
  }

  static Spellings spellings_of(const Spellings& whole, std::span<const double> rows) {
    Spellings spellings;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const auto text = is_missing(rows[row]) ? std::nullopt : whole.at(static_cast<std::size_t>(rows[row]));
      if (text) spellings.set(row, *text);
    }
    return spellings;
  }

  void tell_of_unmatched(const Table& data, std::span<const double> rows) const {
    std::vector<double> is_used(join_.table.rows);
    for (const double row : rows) {
      if (!is_missing(row)) is_used[static_cast<std::size_t>(row)] = 1;
    }
    comm().max(is_used);
    std::vector<std::string> unused;
    for (std::size_t row = 0; row < is_used.size(); ++row) {
      if (is_used[row] == 0) unused.push_back(unused.size() <= kKeysNamed ? join_.rows.spell(row) : "");
    }
    const std::int64_t unmatched = comm().sum(std::ranges::count_if(rows, is_missing));
    const std::string title = join_.rows.title();
    const std::string keys = join_.rows.spell_unmatched(comm(), data, rows);
    if (unmatched == data.share.total_rows) {
      throw input_error(
          "[[join]]: no row of {} matches the data. It has {} = {}, and the data has {}. Check the keys, or "
          "name others with [[on]].",
          join_.path, title, list_names(unused, kKeysNamed), keys);
    }
    if (unmatched > 0) {
      remark(fmt::format("{} has no row for {} of the data's {}, whose joined cells are empty: {} = {}.",
                         join_.path, with_thousands(std::to_string(unmatched)),
                         counted(data.share.total_rows, "row"), title, keys));
    }
    if (!unused.empty()) {
      remark(fmt::format("{}: the data has no row for {} of its {}: {} = {}.", join_.path,
                         with_thousands(std::to_string(unused.size())), counted(std::ssize(is_used), "row"),
                         title, list_names(unused, kKeysNamed)));
    }
  }

  JoinContents join_;
};

}  // namespace

SharedStage with_join(SharedStage before, const Join& join, SavedJoin& saved) {
  const ReadOptions& options = before->options();
  JoinContents contents(before->comm(), join, before->names(), options);
  saved = {.file = std::filesystem::path(join.file).filename(), .columns = contents.columns};
  for (const auto& [in_data, in_table] : contents.pairs)
    saved.on.push_back(same_name(in_data, in_table) ? in_data : fmt::format("{}={}", in_data, in_table));
  std::vector<std::string> renamed;
  for (std::size_t i = 0; i < contents.columns.size(); ++i) {
    if (contents.columns[i] != contents.in_table[i]) renamed.push_back(in_quotes(contents.columns[i]));
  }
  if (!renamed.empty()) {
    options.remark({WarningKind::file_reading,
                    fmt::format("{}: the data has some of its columns' names too, so those are called {}.",
                                join.file, list_names(renamed, 5))});
  }
  return std::make_shared<JoinStage>(std::move(before), std::move(contents));
}

}  // namespace io

JoinedTable::JoinedTable(const Communicator& comm, const Join& join,
                         const std::vector<std::string>& data_columns, const ReadOptions& options)
    : contents_(std::make_shared<io::JoinContents>(comm, join, data_columns, options)) {}

const std::string& JoinedTable::path() const { return contents_->path; }
const std::vector<std::string>& JoinedTable::keys() const { return contents_->keys; }
const std::vector<std::string>& JoinedTable::columns() const { return contents_->columns; }

std::optional<std::size_t> JoinedTable::find(std::span<const std::string> key_values) const {
  return contents_->rows.find(key_values);
}

Table JoinedTable::read(const std::vector<ColumnRequest>& requests) const {
  return contents_->read(requests, nullptr);
}

}  // namespace wearcast
