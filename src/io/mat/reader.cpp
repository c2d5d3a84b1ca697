#include <algorithm>
#include <map>
#include <utility>

#include "mat/format.hpp"
#include "mat/outline.hpp"
#include "mat/variables.hpp"

namespace wearcast::io {
namespace {

struct OpenMatFile {
  explicit OpenMatFile(const std::string& path) : variables(path) {}

  /// The first row of each of a struct array's elements, and then the number of rows.
  const std::vector<std::size_t>& starts_of(matvar_t& records) {
    std::vector<std::size_t>& rows = starts[&records];
    if (rows.empty()) rows.push_back(0);
    for (std::size_t element = rows.size() - 1; element < MatVariables::length_of(&records); ++element) {
      std::size_t length = 1;
      for (std::size_t field = 0; field < Mat_VarGetNumberOfFields(&records); ++field)
        length =
            std::max(length, MatVariables::length_of(Mat_VarGetStructFieldByIndex(&records, field, element)));
      rows.push_back(rows.back() + length);
    }
    return rows;
  }

  MatVariables variables;
  std::map<const matvar_t*, std::vector<std::size_t>> starts;
};

void read_field(OpenMatFile& file, matvar_t& records, const std::string& field, const RowRequest& request,
                ColumnBuilder& builder) {
  const std::vector<std::size_t>& starts = file.starts_of(records);
  if (std::cmp_not_equal(starts.back(), request.source.rows)) throw damaged_mat_error(request.source.path);
  const auto first = static_cast<std::size_t>(request.first);
  const std::size_t end = first + request.in_share.count;
  auto element = static_cast<std::size_t>(std::ranges::upper_bound(starts, first) - starts.begin()) - 1;
  for (std::size_t row = first; row < end; row = starts[++element]) {
    matvar_t* value = Mat_VarGetStructFieldByName(&records, field.c_str(), element);
    const RowRange rows{request.in_share.first + row - first, std::min(end, starts[element + 1]) - row};
    if (MatVariables::length_of(value) > 1) {
      file.variables.set_cells(*value, row - starts[element], builder, rows);
    } else {
      file.variables.repeat_cell(value, builder, rows);
    }
  }
}

}  // namespace

RowNotes read_mat(const RowRequest& request) {
  const Source& source = request.source;
  OpenMatFile& file = source.opened<OpenMatFile>(source.path);
  std::vector<std::string> paths;
  paths.reserve(request.columns.size());
  for (const WantedColumn& column : request.columns) paths.push_back(source.places[column.position]);
  file.variables.load(paths);

  // A matrix is stored column by column, and its columns stand together among the places.
  std::vector<std::size_t> in_matrix(source.places.size());
  for (std::size_t i = 1; i < in_matrix.size(); ++i)
    in_matrix[i] = source.places[i] == source.places[i - 1] ? in_matrix[i - 1] + 1 : 0;
  for (const auto& [position, builder] : request.columns) {
    std::string path = source.places[position];
    matvar_t& array = file.variables.find(path);
    if (array.class_type == MAT_C_STRUCT) {
      read_field(file, array, path, request, *builder);
      continue;
    }
    // The same array may have been asked for twice.
    const std::size_t start = in_matrix[position] * static_cast<std::size_t>(source.rows) %
                              std::max<std::size_t>(1, MatVariables::length_of(&array));
    file.variables.set_cells(array, start + static_cast<std::size_t>(request.first), *builder,
                             request.in_share);
  }
  return {};
}

}  // namespace wearcast::io
