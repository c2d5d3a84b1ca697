#include "mat/variables.hpp"

#include <algorithm>

#include "cells/typed_cells.hpp"
#include "mat/unpacked_copy.hpp"
#include "wearcast/core/unicode.hpp"

namespace wearcast::io {
namespace {

/// After some faults libmatio only writes to its log, and goes on with zeros.
bool matio_has_failed = false;

/// The text is const from some version of libmatio on.
void note_matio_message(int level, auto* /*text*/) {
  matio_has_failed =
      matio_has_failed || level == MATIO_LOG_LEVEL_ERROR || level == (MATIO_LOG_LEVEL_CRITICAL);
}

std::string variable_of(const std::string& path) { return path.substr(0, path.find('/')); }

/// Each character's bytes. UTF-8 is the one encoding in which they differ in number.
std::vector<std::string_view> characters_of(const matvar_t& array, std::size_t width) {
  std::vector<std::string_view> characters;
  std::string_view rest(static_cast<const char*>(array.data), array.data == nullptr ? 0 : array.nbytes);
  while (rest.size() >= width) {
    const std::size_t bytes =
        array.data_type == MAT_T_UTF8 ? std::max<std::size_t>(1, first_character(rest).size) : width;
    characters.push_back(rest.substr(0, bytes));
    rest.remove_prefix(bytes);
  }
  return characters;
}

}  // namespace

void MatVariables::load(const std::vector<std::string>& paths) {
  const PackedVariables& packed = packed_ ? *packed_ : packed_.emplace(find_packed_variables(path_));
  std::vector<std::string> plain;
  std::map<std::string, std::vector<std::string>> in_packed;
  for (const std::string& path : paths) {
    const std::string name = variable_of(path);
    if (std::string rest = path; variables_.contains(name) && loaded_.contains(&find(rest))) continue;
    (packed.contains(name) ? in_packed[name] : plain).push_back(path);
  }
  if (!plain.empty()) load_from(path_, plain);
  for (const auto& [name, own] : in_packed) load_from(UnpackedCopy(path_, packed.at(name)).path(), own);
}

void MatVariables::load_from(const std::string& file_path, const std::vector<std::string>& paths) {
  std::set<std::string> wanted;
  for (const std::string& path : paths) wanted.insert(variable_of(path));
  std::erase_if(wanted, [&](const std::string& name) { return variables_.contains(name); });
  Mat_LogInitFunc("wearcast", note_matio_message);
  const std::unique_ptr<mat_t, int (*)(mat_t*)> file(Mat_Open(file_path.c_str(), MAT_ACC_RDONLY), Mat_Close);
  if (!file) throw damaged_mat_error(path_);
  while (!wanted.empty()) {
    matio_has_failed = false;
    const std::shared_ptr<matvar_t> variable(Mat_VarReadNextInfo(file.get()), Mat_VarFree);
    if (!variable) throw damaged_mat_error(path_);
    if (variable->name == nullptr || wanted.erase(variable->name) == 0) continue;
    if (matio_has_failed) throw damaged_mat_error(path_);
    variables_[variable->name] = variable;
  }
  for (std::string path : paths) {
    matvar_t& array = find(path);
    if (!loaded_.insert(&array).second) continue;
    matio_has_failed = false;
    if (Mat_VarReadDataAll(file.get(), &array) != 0 || matio_has_failed) throw damaged_mat_error(path_);
  }
}

matvar_t& MatVariables::find(std::string& path) const {
  const auto take_name = [&] {
    std::string name = variable_of(path);
    path.erase(0, name.size() + 1);
    return name;
  };
  matvar_t* array = variables_.at(take_name()).get();
  while (array != nullptr && !path.empty() && array->class_type == MAT_C_STRUCT && length_of(array) == 1)
    array = Mat_VarGetStructFieldByName(array, take_name().c_str(), 0);
  if (array == nullptr) throw damaged_mat_error(path_);
  return *array;
}

std::size_t MatVariables::length_of(const matvar_t* array) {
  if (array == nullptr || array->dims == nullptr || array->rank < 2) return 0;
  std::size_t size = 1;
  for (const std::size_t length : std::span(array->dims, static_cast<std::size_t>(array->rank)))
    size *= length;
  return array->class_type == MAT_C_CHAR && size > 0 ? array->dims[0] : size;
}

void MatVariables::set_cells(matvar_t& array, std::size_t first, ColumnBuilder& builder,
                             RowRange rows) const {
  if (first + rows.count > length_of(&array)) throw damaged_mat_error(path_);
  if (array.class_type == MAT_C_CELL) {
    for (std::size_t i = 0; i < rows.count; ++i)
      repeat_cell(Mat_VarGetCell(&array, static_cast<int>(first + i)), builder, {rows.first + i, 1});
  } else if (array.class_type == MAT_C_CHAR) {
    const std::vector<std::string> texts = texts_of(array);
    for (std::size_t i = 0; i < rows.count; ++i) builder.set_cell(rows.first + i, texts[first + i]);
  } else {
    set_numbers(array, first, 1, builder, rows);
  }
}

void MatVariables::repeat_cell(matvar_t* array, ColumnBuilder& builder, RowRange rows) const {
  if (length_of(array) > 0 && array->class_type != MAT_C_CHAR)
    return set_numbers(*array, 0, 0, builder, rows);
  const std::string text = length_of(array) == 0 ? "" : texts_of(*array)[0];
  for (std::size_t i = 0; i < rows.count; ++i) builder.set_cell(rows.first + i, text);
}

std::vector<std::string> MatVariables::texts_of(matvar_t& array) const {
  std::vector<std::string> texts(length_of(&array));
  if (array.class_type == MAT_C_CELL) {
    for (std::size_t i = 0; i < texts.size(); ++i) {
      matvar_t* cell = Mat_VarGetCell(&array, static_cast<int>(i));
      if (length_of(cell) > 0 && cell->class_type == MAT_C_CHAR) texts[i] = texts_of(*cell)[0];
    }
    return texts;
  }
  const bool is_wide = array.data_type == MAT_T_UINT16 || array.data_type == MAT_T_UTF16;
  const std::size_t width = is_wide ? 2 : array.data_type == MAT_T_UTF32 ? 4 : 1;
  // The characters go down the columns.
  std::size_t count = 0;
  for (const std::string_view character : characters_of(array, width)) {
    if (!texts.empty()) texts[count++ % texts.size()] += character;
  }
  const char* encoding = width == 1 ? "ISO-8859-1" : width == 2 ? "UTF-16LE" : "UTF-32LE";
  Recoder* recoder =
      array.data_type == MAT_T_UTF8 ? nullptr : &recoders_.try_emplace(width, encoding).first->second;
  for (std::string& text : texts) {
    std::string_view bytes = text;
    std::string recoded = recoder ? "" : text;
    if (recoder && !recoder->convert(bytes, recoded)) throw damaged_mat_error(path_);
    text = trim(recoded.c_str());
  }
  return texts;
}

/// The rows take the numbers from `first` on, or with a `step` of 0 all take that one.
void MatVariables::set_numbers(const matvar_t& array, std::size_t first, std::size_t step,
                               ColumnBuilder& builder, RowRange rows) const {
  const auto set = [&]<class Number>(Number) {
    if (array.data == nullptr || array.isComplex != 0 || array.nbytes != length_of(&array) * sizeof(Number))
      throw damaged_mat_error(path_);
    const Number* numbers = static_cast<const Number*>(array.data) + first;
    set_typed_numbers(builder, rows, [&](std::size_t row) { return numbers[row * step]; });
  };
  switch (array.class_type) {
    case MAT_C_DOUBLE:
      return set(double{});
    case MAT_C_SINGLE:
      return set(float{});
    case MAT_C_INT8:
      return set(std::int8_t{});
    case MAT_C_UINT8:
      return set(std::uint8_t{});
    case MAT_C_INT16:
      return set(std::int16_t{});
    case MAT_C_UINT16:
      return set(std::uint16_t{});
    case MAT_C_INT32:
      return set(std::int32_t{});
    case MAT_C_UINT32:
      return set(std::uint32_t{});
    case MAT_C_INT64:
      return set(std::int64_t{});
    case MAT_C_UINT64:
      return set(std::uint64_t{});
    default:
      throw damaged_mat_error(path_);
  }
}

}  // namespace wearcast::io
