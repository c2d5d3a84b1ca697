// Finding the rows of a small table by keys that the data may spell in another way.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "wearcast/io/read.hpp"

namespace wearcast::io {

/// One key column of a small table. Its distinct keys are numbered.
class KeyColumn {
 public:
  /// Reads the table's column `name`, which pairs with `data_name`. With `ReadOptions::text` for either, keys
  /// are compared as they are written.
  KeyColumn(const DataFiles& table, const std::string& name, std::string data_name,
            const ReadOptions& options);

  const Column& column() const { return column_; }
  /// How to read the data's column.
  const ColumnRequest& request() const { return request_; }
  /// Missing for an empty cell.
  double key_of_row(std::size_t row) const { return keys_[row]; }

  /// Missing if the table has no such key. Throws an input error if the text could mean several.
  double find(std::string_view text) const;
  /// The key of each of the data's rows. Also throws if two names would be taken for the same one.
  Buffer<double> find_all(const Column& data) const;

 private:
  std::string form_of(std::string_view text) const;

  std::string path_;
  Column column_;
  ColumnRequest request_;
  bool is_exact_ = false;
  std::vector<double> keys_;
  std::unordered_map<std::string, double> by_form_;
  /// The first two rows with different keys, such as run_1 and test_1, that hold each number.
  std::unordered_map<std::string, std::pair<std::size_t, std::optional<std::size_t>>> by_number_;
};

/// A small table's rows by all its key columns.
class KeyedRows {
 public:
  KeyedRows(std::vector<KeyColumn> columns, std::size_t rows);

  const std::vector<KeyColumn>& columns() const { return columns_; }
  std::vector<ColumnRequest> requests() const;
  /// The first row with the same keys as this one. Nothing if one of its keys is empty.
  std::optional<std::size_t> first_like(std::size_t row) const;

  /// The first row with these keys.
  std::optional<std::size_t> find(std::span<const std::string> texts) const;
  /// Collective. That row for each of the data's, or missing. `data` starts with the key columns.
  Buffer<double> find_all(const Communicator& comm, const Table& data) const;

  // These are for messages.
  /// "tool/cut"
  std::string title() const;
  /// "T1/3"
  std::string spell(std::size_t row) const;
  /// Collective. "T1/3, T2/1": the first few keys for which `find_all` found no row.
  std::string spell_unmatched(const Communicator& comm, const Table& data,
                              std::span<const double> rows) const;

 private:
  template <class KeyOf>
  std::optional<std::size_t> look_up(KeyOf key_of) const;

  std::vector<KeyColumn> columns_;
  /// By the bytes of the keys' numbers.
  std::unordered_map<std::string, std::size_t> first_rows_;
};

/// How many keys a message names.
inline constexpr std::size_t kKeysNamed = 6;

}  // namespace wearcast::io
