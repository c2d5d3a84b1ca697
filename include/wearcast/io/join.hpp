#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "wearcast/io/read.hpp"

namespace wearcast {
namespace io {
struct JoinContents;
}

// Every rank holds the whole of a joined table, or of a table of failures.
inline constexpr std::int64_t kMostJoinedRows = 1'000'000;
inline constexpr std::uintmax_t kMostJoinedBytes = 500'000'000;

/// A small table whose rows are found by their keys. Copies share it.
class JoinedTable {
 public:
  /// Collective. `data_columns` include the path's fields and the columns of earlier joins. Throws an input
  /// error if there is no key, or if two rows have the same one.
  JoinedTable(const Communicator& comm, const Join& join, const std::vector<std::string>& data_columns,
              const ReadOptions& options);

  const std::string& path() const;
  /// The key columns, as the data spells their names.
  const std::vector<std::string>& keys() const;
  /// The columns that it adds to the data.
  const std::vector<std::string>& columns() const;

  /// The row with these values of `keys`. Letter case, leading zeros and a prefix that only one side has do
  /// not matter, so run_01 finds 1. Throws an input error if a value could mean several keys. Not collective.
  std::optional<std::size_t> find(std::span<const std::string> key_values) const;
  /// All rows of some of `columns`. Not collective.
  Table read(const std::vector<ColumnRequest>& requests) const;

 private:
  std::shared_ptr<const io::JoinContents> contents_;
};

}  // namespace wearcast
