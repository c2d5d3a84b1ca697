// Finding the table in a MATLAB file. A struct counts as a group of an HDF5 file, as it does with -v7.3.

#include <absl/strings/str_split.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "inner_tables.hpp"
#include "mat/format.hpp"
#include "mat/outline.hpp"
#include "mat/variables.hpp"

namespace wearcast::io {
namespace {

struct MatColumn {
  std::string name;
  /// The path of its array, which the columns of a matrix share.
  std::string place;
  bool is_text = false;
};

using MatTable = InnerTable<MatColumn>;

std::string path_in(const std::string& group, const std::string& name) {
  return group.empty() ? name : fmt::format("{}/{}", group, name);
}

bool is_group(const MatArray& array) { return array.kind == MAT_C_STRUCT && array.size() == 1; }

/// An empty array, a number or a line of text.
bool is_one_cell(const MatArray& array) {
  if (array.kind == MAT_C_CHAR) return array.size() == 0 || (array.rows == 1 && array.dimensions == 2);
  return array.kind == MAT_C_EMPTY || (array.is_numeric() && !array.is_complex && array.size() <= 1);
}

bool has_numbers(const MatArray& array) { return array.is_numeric() && array.size() > 0; }

bool holds_text(const MatArray& array) {
  return array.kind == MAT_C_CHAR ||
         (array.kind == MAT_C_CELL && std::ranges::none_of(array.children, has_numbers));
}

/// Whether a field of a struct array has text and no numbers. Any element may be a gap, written [] or ''.
bool is_text_field(const MatArray& records, std::size_t field, std::size_t fields) {
  bool has_text = false;
  for (std::size_t at = field; at < records.children.size(); at += fields) {
    if (has_numbers(records.children[at])) return false;
    has_text = has_text || records.children[at].kind == MAT_C_CHAR;
  }
  return has_text;
}

/// Each element is a row. If it has signals, it is a row for each sample, and its single values are repeated.
MatTable struct_array_table(const MatArray& array, const std::string& path) {
  const std::size_t fields = array.children.size() / array.size();
  MatTable table{path, "struct array"};
  for (std::size_t field = 0; field < fields; ++field) {
    const std::string& name = array.children[field].name;
    table.columns.push_back({name, path_in(path, name), is_text_field(array, field, fields)});
  }
  for (std::size_t element = 0; element < array.size(); ++element) {
    std::size_t length = 1;
    for (std::size_t field = 0; field < fields; ++field) {
      const MatArray& value = array.children[element * fields + field];
      if (is_one_cell(value)) continue;
      const bool is_signal = value.is_numeric() && !value.is_complex && value.is_vector();
      if (!is_signal || (length > 1 && value.size() != length)) {
        return MatTable::refused(
            path,
            fmt::format("a struct array whose element {} has {} in {}", element + 1,
                        is_signal ? "a vector of another length" : "no number, text or vector",
                        in_quotes(table.columns[field].name)),
            "Remove that field with rmfield.");
      }
      length = value.size();
    }
    table.rows += static_cast<std::int64_t>(length);
  }
  return table;
}

/// Nothing for an empty array. A matrix's columns have no names yet.
std::optional<MatTable> array_table(const MatArray& array, const std::string& path) {
  if (array.kind == MAT_C_OPAQUE || array.kind == MAT_C_OBJECT) {
    return MatTable::refused(
        path, fmt::format("a MATLAB {}, whose layout only MATLAB knows", in_quotes(array.class_name)),
        "Export a table with writetable, or save its columns as numbers and cellstr.");
  }
  if (array.size() == 0 || array.kind == MAT_C_EMPTY || array.kind == MAT_C_FUNCTION) return std::nullopt;
  if (array.kind == MAT_C_STRUCT)
    return array.children.empty() ? std::nullopt : std::optional(struct_array_table(array, path));
  if (array.kind == MAT_C_SPARSE) return MatTable::refused(path, "a sparse matrix", "Convert it with full.");
  if (array.is_complex) return MatTable::refused(path, "complex", "Save its real and imag, or its abs.");
  if (array.dimensions > 2)
    return MatTable::refused(path, fmt::format("an array of {} dimensions", array.dimensions),
                             "Save it as a matrix.");
  if (array.kind == MAT_C_CELL && !(array.is_vector() && std::ranges::all_of(array.children, is_one_cell))) {
    return MatTable::refused(path, "a cell array that is not one column of numbers or texts",
                             "Export it with writecell, or save each column as a variable.");
  }
  if (array.kind == MAT_C_CHAR || array.is_vector()) {
    const std::size_t rows = array.kind == MAT_C_CHAR ? array.rows : array.size();
    return MatTable{path, "column", static_cast<std::int64_t>(rows), {{array.name, path, holds_text(array)}}};
  }
  return MatTable{path, "matrix", static_cast<std::int64_t>(array.rows),
                  std::vector(std::min(array.columns, kMostColumns + 1), MatColumn{"", path})};
}

/// The list of texts in the group that names this many columns, or null.
const MatArray* name_list(const MatArray& group, std::size_t width) {
  const auto list = std::ranges::find_if(group.children, [&](const MatArray& array) {
    return std::ranges::count(kNameLists, array.name) > 0 && holds_text(array) &&
           (array.kind == MAT_C_CHAR ? array.rows : array.size()) == width;
  });
  return list == group.children.end() ? nullptr : &*list;
}

class MatTables {
 public:
  explicit MatTables(const std::string& path) : path_(path), root_(outline_mat(path)), variables_(path) {}

  std::vector<MatTable> all() {
    std::vector<MatTable> tables;
    add_all(root_, "", tables);
    drop_settings(tables);
    if (tables.empty()) throw input_error("{} has no table: there is no vector or matrix in it.", path_);
    return tables;
  }

  /// Takes run.force, as MATLAB writes it, as well as run/force.
  std::optional<MatTable> at(const std::string& wanted) {
    const MatArray* group = nullptr;
    const MatArray* array = &root_;
    std::string group_path;
    std::string path;
    const std::vector<std::string> names = absl::StrSplit(wanted, absl::ByAnyChar("./"), absl::SkipEmpty());
    for (const std::string& name : names) {
      const auto field = std::ranges::find(array->children, name, &MatArray::name);
      if (!is_group(*array) || field == array->children.end()) return std::nullopt;
      group = std::exchange(array, &*field);
      group_path = std::exchange(path, path_in(path, name));
    }
    if (is_group(*array)) return table_of_group(path, tables_in(*array, path));
    return named_table(*array, *group, group_path);
  }

 private:
  void add_all(const MatArray& group, const std::string& path, std::vector<MatTable>& tables) {
    std::ranges::move(tables_in(group, path), std::back_inserter(tables));
    for (const MatArray& array : group.children) {
      if (is_group(array)) add_all(array, path_in(path, array.name), tables);
    }
  }

  std::vector<MatTable> tables_in(const MatArray& group, const std::string& path) {
    std::vector<MatTable> tables;
    std::vector<MatTable> columns;
    for (const MatArray& array : group.children) {
      std::optional<MatTable> table = is_group(array) ? std::nullopt : named_table(array, group, path);
      if (table) (table->description == "column" ? columns : tables).push_back(*std::move(table));
    }
    for (const MatTable& table : tables) {
      const MatArray* list = table.description == "matrix" ? name_list(group, table.columns.size()) : nullptr;
      if (list != nullptr)
        std::erase_if(columns, [&](const MatTable& column) { return column.columns[0].name == list->name; });
    }
    if (auto joined = join_columns(path, std::move(columns)))
      tables.insert(tables.begin(), *std::move(joined));
    return tables;
  }

  std::optional<MatTable> named_table(const MatArray& array, const MatArray& group,
                                      const std::string& group_path) {
    std::optional<MatTable> table = array_table(array, path_in(group_path, array.name));
    if (!table || table->description != "matrix") return table;
    const MatArray* list = name_list(group, table->columns.size());
    if (list == nullptr) return table;
    std::string list_path = path_in(group_path, list->name);
    variables_.load({list_path});
    const std::vector<std::string> names = variables_.texts_of(variables_.find(list_path));
    if (names.size() != table->columns.size()) throw damaged_mat_error(path_);
    for (std::size_t i = 0; i < names.size(); ++i) table->columns[i].name = names[i];
    return table;
  }

  const std::string& path_;
  MatArray root_;
  MatVariables variables_;
};

}  // namespace

bool is_mat(FileStart& file) {
  using namespace std::string_view_literals;
  // A line of text comes first, and then the version and a mark of the byte order.
  const std::string_view mark =
      std::string_view(file.bytes).substr(std::min<std::size_t>(124, file.bytes.size()), 4);
  return file.bytes.starts_with("MATLAB 5.0 MAT-file") || mark == "\0\1IM"sv || mark == "\1\0MI"sv;
}

Source inspect_mat(FileStart& file) {
  MatTables tables(file.path);
  const MatTable table =
      file.options.datasets.empty()
          ? only_table(file.path, tables.all())
          : side_by_side<MatColumn>(
                file.path, file.options.datasets, [&](const std::string& path) { return tables.at(path); },
                [&] { return tables.all(); });
  Source source = table.source(file.path, "MATLAB");
  for (const MatColumn& column : table.columns) source.places.push_back(column.place);
  return source;
}

}  // namespace wearcast::io
