#pragma once

#include <optional>

#include "formats.hpp"
#include "hdf5/cells.hpp"
#include "hdf5/pickle.hpp"
#include "wearcast/io/recoder.hpp"

namespace wearcast::io {

/// Moves the cells of an HDF5 column into a builder, by what they stand for.
class Hdf5ColumnReader {
 public:
  /// `subject` starts messages.
  Hdf5ColumnReader(hid_t file, const Hdf5Column& column, ColumnBuilder& builder, std::string subject);

  const Hdf5Column& column() const { return column_; }
  ColumnBuilder& builder() const { return builder_; }
  const std::string& subject() const { return subject_; }

  /// `first` is the row of the share. `width` counts the values in a row of the data set.
  void take(const Hdf5Cells& cells, std::size_t first, std::size_t width);
  /// The pickle holds all rows of a block.
  void take(const Pickle& block, const RowRequest& rows);

 private:
  void take_plain(const Hdf5Cells& cells, std::size_t first);
  void take_ticks(const Hdf5Cells& cells, std::size_t first);
  void take_codes(const Hdf5Cells& cells, std::size_t first);
  void take_characters(const Hdf5Cells& cells, std::size_t first, std::size_t width);
  void take_references(const Hdf5Cells& cells, std::size_t first);
  void set_utf16(std::size_t row, std::string_view bytes);
  Error type_error() const;

  hid_t file_;
  const Hdf5Column& column_;
  ColumnBuilder& builder_;
  std::string subject_;
  std::vector<std::string> categories_;
  std::optional<Recoder> from_utf16_;
};

}  // namespace wearcast::io
