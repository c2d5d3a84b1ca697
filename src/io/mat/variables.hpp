// The values of a MATLAB file's variables, through libmatio.
#pragma once

#include <matio.h>

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cells/column_builder.hpp"
#include "mat/outline.hpp"
#include "wearcast/io/recoder.hpp"

namespace wearcast::io {

/// Holds the arrays that have been asked for. A packed one can be read only from its start, so each is
/// read whole.
class MatVariables {
 public:
  /// The file must have passed `outline_mat`.
  explicit MatVariables(std::string path) : path_(std::move(path)) {}

  /// Reads the arrays at these paths. Each packed variable is unpacked once for all of them.
  void load(const std::vector<std::string>& paths);
  /// Follows a path such as run/force through single structs. Leaves in it what lies past a struct array.
  matvar_t& find(std::string& path) const;

  /// The cells that an array gives a column: its numbers, its rows of text, or one for each of its cells.
  static std::size_t length_of(const matvar_t* array);
  /// Sets `rows` from the array's cells, beginning with the one at `first`.
  void set_cells(matvar_t& array, std::size_t first, ColumnBuilder& builder, RowRange rows) const;
  /// Sets all `rows` to its only cell, or to a gap if it has none.
  void repeat_cell(matvar_t* array, ColumnBuilder& builder, RowRange rows) const;
  /// The rows of a matrix of characters, or the texts in a cell array.
  std::vector<std::string> texts_of(matvar_t& array) const;

 private:
  /// `file_path` is the file itself, or the unpacked copy of the paths' variable.
  void load_from(const std::string& file_path, const std::vector<std::string>& paths);
  void set_numbers(const matvar_t& array, std::size_t first, std::size_t step, ColumnBuilder& builder,
                   RowRange rows) const;

  std::string path_;
  /// Found when first needed.
  std::optional<PackedVariables> packed_;
  std::map<std::string, std::shared_ptr<matvar_t>> variables_;
  /// The arrays whose values have been read.
  std::set<const matvar_t*> loaded_;
  /// From the encodings of characters, by their width.
  mutable std::map<std::size_t, Recoder> recoders_;
};

}  // namespace wearcast::io
