#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "wearcast/dataset/problem.hpp"

namespace wearcast {

/// How a column behaved in training, which is what a broken sensor departs from.
struct InputRange {
  std::string column;
  double least = 0;
  double most = 0;
  std::int64_t gaps = 0;
  /// The most rows of one tool that had the same value, one after another in the input. It is 0 for a
  /// setting, which no tool ever changed.
  std::int64_t longest_run = 0;
  /// The share of the tools that have no value at all.
  double empty_tools = 0;
  /// 99 in 100 of the values other than 0 are at least this far from it.
  double small_size = 0;
  /// Of text, only the gaps are known.
  bool is_text = false;

  /// How far an unseen tool may go beyond the training tools.
  double margin() const { return (most - least) / 2; }

  bool operator==(const InputRange&) const = default;
};

/// Collective. For each column that the features read and the masked rows have a value of. `tools` names
/// the tool of every row.
std::vector<InputRange> input_ranges(const Communicator& comm, const Problem& problem, const Table& table,
                                     const Column& tools, const RowMask& rows);

}  // namespace wearcast
