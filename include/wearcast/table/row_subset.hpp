#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "wearcast/table/table.hpp"

namespace wearcast {

/// Some of a table's rows, in their order, but numbered from 0 and shared out anew. All calls are collective.
class RowSubset {
 public:
  /// `rows` are this rank's, ascending, and counted from the start of the share `whole`.
  RowSubset(Communicator comm, const Share& whole, std::vector<std::size_t> rows);

  /// From a value for each row of the whole share to one for each of this rank's rows of the subset.
  Buffer<double> take(std::span<const double> values) const;
  Column take(const Column& column) const { return column.with(take(column.values)); }
  /// A table without files.
  Table take_columns(const Table& table) const;
  /// Each row keeps its file and its place there.
  Table take(const Table& table) const;

  /// The reverse of `take`. The other rows are missing.
  Buffer<double> put_back(std::span<const double> values) const;

  /// The rows' positions in the whole table, counted from 1.
  Buffer<double> row_numbers() const;

 private:
  template <class ValueOf>
  Buffer<double> share_out(ValueOf value_of) const;

  Communicator comm_;
  Share whole_;
  std::vector<std::size_t> rows_;
  /// Where `rows_` stand in the subset, and the part of it that this rank gets.
  Share held_;
  Share share_;
};

}  // namespace wearcast
