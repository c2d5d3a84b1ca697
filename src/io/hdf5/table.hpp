// Where the columns of a table lie in an HDF5 file.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hdf5/object.hpp"
#include "hdf5/periods.hpp"
#include "inner_tables.hpp"
#include "wearcast/core/timestamps.hpp"

namespace wearcast::io {

/// A run of values in a data set.
struct Hdf5Place {
  std::string dataset;
  /// The member, in a compound type.
  std::string member;
  /// Among the values of one row, in a matrix or an array.
  std::size_t position = 0;
  /// Whether rows run along the last dimension, as MATLAB has them.
  bool transposed = false;
};

enum class Hdf5Content {
  /// Numbers or strings, by the HDF5 type.
  plain,
  /// Counts of `tick_nanoseconds`: times if there is a clock, and otherwise lengths of time.
  ticks,
  /// Positions in `categories`.
  codes,
  pickled,
  /// MATLAB's text: a row of UTF-16, or a reference to one.
  characters,
  references,
};

struct Hdf5Column {
  std::string name;
  Hdf5Place place;
  bool is_text = false;
  Hdf5Content content = Hdf5Content::plain;
  std::int64_t tick_nanoseconds = 1;
  Clock clock = Clock::none;
  Hdf5Place categories;
  /// Set if the file numbers periods, whose starts are then the ticks.
  std::optional<Period> period;
};

using Hdf5Table = InnerTable<Hdf5Column>;

/// The tables at `paths`, side by side. `file_path` is for messages.
Hdf5Table open_tables(hid_t file, const std::string& file_path, const std::vector<std::string>& paths);

/// The tables directly in the group.
std::vector<Hdf5Table> tables_in(const Hdf5Object& group);
/// Nothing for a single value. A single column is named as its data set.
std::optional<Hdf5Table> dataset_table(const Hdf5Object& dataset, const Hdf5Object& group);
/// Nothing unless pandas wrote the group.
std::optional<Hdf5Table> pandas_table(const Hdf5Object& group);

/// The columns of a 1-D data set of a compound type. Those of an array member have its name, and differ in
/// position.
std::vector<Hdf5Column> compound_columns(const Hdf5Object& dataset);
/// All values of a short 1-D data set or of one member, spelled.
std::vector<std::string> read_texts(const Hdf5Object& dataset, const std::string& member = "");

}  // namespace wearcast::io
