// Choosing among the tables inside one file. HDF5 and MATLAB files follow the same rules.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "source.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::io {

/// What a list of a matrix's column names may be called.
inline constexpr std::array<const char*, 6> kNameLists{"columns", "column_names", "colnames",
                                                       "names",   "header",       "fields"};

/// A `Place` says where a column lies. It has a `name` and `is_text`.
template <class Place>
struct InnerTable {
  /// Its name in `ReadOptions::datasets`.
  std::string path;
  std::string description;
  std::int64_t rows = 0;
  /// Cut short just past `kMostColumns`.
  std::vector<Place> columns;
  /// Why it cannot be read, as the end of a message.
  std::string refusal;

  static InnerTable refused(const std::string& own_path, const std::string& what, std::string_view advice) {
    return {own_path, what, -1, {}, fmt::format("{} is {}. {}", in_quotes(own_path), what, advice)};
  }

  Source source(const std::string& file_path, std::string_view format) const {
    Source source{.path = file_path, .description = fmt::format("{}, {}", format, description), .rows = rows};
    for (const Place& column : columns) {
      source.names.push_back(column.name);
      source.declared_text.push_back(column.is_text);
    }
    return source;
  }
};

/// Single values are settings, unless there is nothing else.
template <class Place>
void drop_settings(std::vector<InnerTable<Place>>& tables) {
  if (std::ranges::any_of(tables, [](const auto& table) { return table.rows > 1; }))
    std::erase_if(tables, [](const auto& table) { return table.rows == 1; });
}

/// One table of all the single columns in a group.
template <class Place>
std::optional<InnerTable<Place>> join_columns(const std::string& group,
                                              std::vector<InnerTable<Place>> columns) {
  drop_settings(columns);
  if (columns.empty()) return std::nullopt;
  InnerTable<Place> table{group.empty() ? "/" : group, "group of columns", columns[0].rows};
  for (const InnerTable<Place>& one : columns) {
    table.columns.push_back(one.columns[0]);
    if (one.rows == table.rows || !table.refusal.empty()) continue;
    table.refusal = message("{} has {}, but {} has {}. Name data sets of one length, as in [[dataset A,B]].",
                            in_quotes(one.path), counted(one.rows, "row"), in_quotes(columns[0].path),
                            counted(table.rows, "row"));
  }
  return table;
}

/// What the name of a group stands for. Its joined columns, if any, are the first of its `tables`.
template <class Place>
std::optional<InnerTable<Place>> table_of_group(const std::string& group,
                                                std::vector<InnerTable<Place>> tables) {
  if (tables.empty()) return std::nullopt;
  // The group's own columns, unless they are the settings of its one matrix.
  if (tables.size() == 2 && tables[0].rows == 1) return std::move(tables[1]);
  if (tables.size() == 1 || tables[0].path == (group.empty() ? "/" : group)) return std::move(tables[0]);
  return std::nullopt;
}

template <class Place>
std::string list_tables(const std::vector<InnerTable<Place>>& tables) {
  std::vector<std::string> texts;
  for (const InnerTable<Place>& table : tables) {
    const std::string size = fmt::format(" of {} by {}", table.rows, table.columns.size());
    texts.push_back(fmt::format("{} ({}{})", in_quotes(table.path), table.description,
                                table.refusal.empty() ? size : ""));
  }
  return list_names(texts);
}

/// Sets the table that was asked for as `path` beside those in `all`, whose own path is that of the first.
template <class Place>
void append_table(const std::string& file_path, const std::string& path, InnerTable<Place> table,
                  InnerTable<Place>& all) {
  if (!table.refusal.empty()) throw input_error("{}: {}", file_path, table.refusal);
  if (table.rows < 0 || table.columns.empty()) throw damaged_file_error(file_path, "a table");
  if (all.columns.empty()) {
    all.path = path;
  } else if (table.rows != all.rows) {
    throw input_error("[[dataset]]: in {}, {} has {}, but {} has {}. Tables side by side need the same rows.",
                      file_path, in_quotes(path), counted(table.rows, "row"), in_quotes(all.path),
                      counted(all.rows, "row"));
  }
  all.description +=
      fmt::format("{}{} {}", all.columns.empty() ? "" : " and ", table.description, in_quotes(table.path));
  all.rows = table.rows;
  std::ranges::move(table.columns, std::back_inserter(all.columns));
  check_column_count(fmt::format("{}, {}", file_path, in_quotes(path)), all.columns.size());
}

/// `table_at` gives the table at a path, if there is one. `all_tables` is only called for a message.
template <class Place>
InnerTable<Place> side_by_side(const std::string& file_path, const std::vector<std::string>& paths,
                               const auto& table_at, const auto& all_tables) {
  InnerTable<Place> all;
  for (const std::string& path : paths) {
    std::optional<InnerTable<Place>> table = table_at(path);
    if (!table) {
      throw input_error("[[dataset]]: {} has no table {}. It has {}.", file_path, in_quotes(path),
                        list_tables(all_tables()));
    }
    append_table(file_path, path, std::move(*table), all);
  }
  return all;
}

/// For a file of which no table was named. It has at least one.
template <class Place>
InnerTable<Place> only_table(const std::string& file_path, std::vector<InnerTable<Place>> tables) {
  if (tables.size() > 1) {
    throw input_error(
        "{} has {}: {}. Choose one with [[dataset]], or set several side by side with [[dataset A,B]].",
        file_path, counted(std::ssize(tables), "table"), list_tables(tables));
  }
  InnerTable<Place> all;
  const std::string path = tables[0].path;
  append_table(file_path, path, std::move(tables[0]), all);
  return all;
}

}  // namespace wearcast::io
