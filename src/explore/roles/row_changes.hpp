#pragma once

#include <span>
#include <vector>

#include "wearcast/table/table.hpp"

namespace wearcast {

/// How a column changes from one row to the next.
struct RowChanges {
  std::int64_t pairs = 0;
  std::int64_t ups = 0;
  std::int64_t downs = 0;
  std::int64_t ups_by_one = 0;
  // These count cells rather than pairs.
  std::int64_t gaps = 0;
  std::int64_t fractions = 0;
  std::int64_t zeros = 0;
  std::int64_t ones = 0;

  std::int64_t changes() const { return ups + downs; }
};

/// Collective. For each column, over the pairs of neighbouring rows that agree in all of `keys`.
std::vector<RowChanges> count_changes(const Communicator& comm, const Table& table,
                                      std::span<const std::size_t> keys);

}  // namespace wearcast
