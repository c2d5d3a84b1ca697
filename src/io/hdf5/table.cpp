// Tables as h5py and MATLAB write them.

#include "hdf5/table.hpp"

#include <algorithm>

#include "wearcast/core/names.hpp"
#include "wearcast/io/cells.hpp"
#include "wearcast/io/read.hpp"

namespace wearcast::io {
namespace {

bool holds_text(const Hdf5Handle& type) {
  const H5T_class_t kind = H5Tget_class(*type);
  return kind == H5T_STRING || (kind == H5T_ENUM && !is_bool(*type));
}

bool lists_names(const Hdf5Object& dataset) {
  return std::ranges::count(kNameLists, dataset.name()) > 0 && dataset.shape().size() == 1 &&
         dataset.shape()[0] <= kMostColumns && dataset.type_class() == H5T_STRING;
}

/// From an attribute of the matrix or its group, or from a data set beside it.
std::vector<std::string> matrix_names(const Hdf5Object& matrix, const Hdf5Object& group, std::size_t width) {
  for (const char* list : kNameLists) {
    const Hdf5Object beside = group.member(list);
    for (std::vector<std::string> names :
         {matrix.texts(list), group.texts(list),
          lists_names(beside) ? read_texts(beside) : std::vector<std::string>()}) {
      if (names.size() == 1) names = split_list(std::string(names[0]));
      if (names.size() == width) return names;
    }
  }
  return std::vector<std::string>(width);
}

/// With names, even one row or one column counts as a matrix.
bool has_names(const Hdf5Object& matrix, const Hdf5Object& group, hsize_t width) {
  return width > 0 && width <= kMostColumns && !matrix_names(matrix, group, width)[0].empty();
}

Hdf5Table matrix_table(const Hdf5Object& matrix, const Hdf5Object& group, bool transposed) {
  const std::vector<hsize_t> shape = matrix.shape();
  const auto width = static_cast<std::size_t>(std::min<hsize_t>(shape[transposed ? 0 : 1], kMostColumns + 1));
  Hdf5Table table{matrix.path(), "matrix", static_cast<std::int64_t>(shape[transposed ? 1 : 0])};
  const bool is_text = holds_text(matrix.type());
  for (const std::string& name : matrix_names(matrix, group, width))
    table.columns.push_back({name, {matrix.path(), "", table.columns.size(), transposed}, is_text});
  return table;
}

Hdf5Table compound_table(const Hdf5Object& dataset) {
  Hdf5Table table{dataset.path(), "compound table", static_cast<std::int64_t>(dataset.shape()[0]),
                  compound_columns(dataset)};
  // From the end, where the longest position of each array comes first.
  std::string array;
  for (std::size_t left = table.columns.size(); left-- > 0;) {
    Hdf5Column* column = &table.columns[left];
    if (column->place.position > 0) array = column->place.member;
    if (column->place.member == array) column->name += fmt::format("_{}", column->place.position + 1);
  }
  return table;
}

Hdf5Table refused(const Hdf5Object& object, const std::string& what, std::string_view advice) {
  return Hdf5Table::refused(object.path(), what, advice);
}

}  // namespace

std::vector<Hdf5Column> compound_columns(const Hdf5Object& dataset) {
  const Hdf5Handle type = dataset.type();
  std::vector<Hdf5Column> columns;
  for (unsigned index = 0; static_cast<int>(index) < H5Tget_nmembers(*type); ++index) {
    const std::string name = owned_text(H5Tget_member_name(*type, index));
    const Hdf5Handle whole(H5Tget_member_type(*type, index));
    const Hdf5Handle element = element_type(*whole);
    const std::size_t count = H5Tget_size(*whole) / std::max<std::size_t>(1, H5Tget_size(*element));
    for (std::size_t position = 0; position < count && columns.size() <= kMostColumns; ++position)
      columns.push_back({name, {dataset.path(), name, position}, holds_text(element)});
  }
  return columns;
}

std::optional<Hdf5Table> dataset_table(const Hdf5Object& dataset, const Hdf5Object& group) {
  const std::vector<hsize_t> shape = dataset.shape();
  const std::string matlab_class = dataset.text("MATLAB_class");
  if (shape.empty() || dataset.has_attribute("MATLAB_empty")) return std::nullopt;
  if (dataset.has_attribute("MATLAB_object_decode")) {
    return refused(dataset,
                   fmt::format("a MATLAB {}, whose layout only MATLAB knows", in_quotes(matlab_class)),
                   "Export a table with writetable, or save its columns as numbers and cellstr.");
  }
  if (shape.size() > 2)
    return refused(dataset, fmt::format("an array of {} dimensions", shape.size()), "Save it as a matrix.");
  if (shape.size() == 1 && dataset.type_class() == H5T_COMPOUND && H5Tget_nmembers(*dataset.type()) > 0)
    return compound_table(dataset);

  Hdf5Column column{column_name(dataset.name()), {dataset.path()}, holds_text(dataset.type())};
  if (dataset.has_attribute(kSpelledNumbersAttribute)) column.is_text = false;
  if (shape.size() == 2 && matlab_class == "char") {
    column.content = Hdf5Content::characters;
  } else if (shape.size() == 2 && ((shape[0] != 1 && shape[1] != 1) || has_names(dataset, group, shape[1]))) {
    return matrix_table(dataset, group, !matlab_class.empty());
  } else if (matlab_class == "cell") {
    column.content = Hdf5Content::references;
  }
  column.is_text = column.is_text || column.content != Hdf5Content::plain;
  column.place.transposed = shape.size() == 2 && (shape[0] == 1 || column.content == Hdf5Content::characters);
  return Hdf5Table{
      dataset.path(), "column", static_cast<std::int64_t>(shape[column.place.transposed ? 1 : 0]), {column}};
}

std::vector<Hdf5Table> tables_in(const Hdf5Object& group) {
  std::vector<Hdf5Table> tables;
  std::vector<Hdf5Table> columns;
  std::vector<Hdf5Table> name_lists;
  for (const std::string& name : group.member_names()) {
    const Hdf5Object member = group.member(name);
    if (!member)
      tables.push_back(refused(member, "damaged, or a link to nothing", "Copy or export the file again."));
    std::optional<Hdf5Table> table = member.is_dataset() ? dataset_table(member, group) : std::nullopt;
    if (!table) continue;
    if (table->description != "column") {
      tables.push_back(std::move(*table));
    } else {
      if (lists_names(member)) name_lists.push_back(*table);
      columns.push_back(std::move(*table));
    }
  }
  for (const Hdf5Table& list : name_lists) {
    const auto is_named = [&](const Hdf5Table& one) {
      return one.description == "matrix" && std::ssize(one.columns) == list.rows;
    };
    if (std::ranges::any_of(tables, is_named))
      std::erase_if(columns, [&](const Hdf5Table& one) { return one.path == list.path; });
  }
  if (auto joined = join_columns(group.path(), std::move(columns)))
    tables.insert(tables.begin(), std::move(*joined));
  return tables;
}

}  // namespace wearcast::io
