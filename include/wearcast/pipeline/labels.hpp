#pragma once

#include <cstdint>
#include <span>

#include "wearcast/pipeline/problem.hpp"

namespace wearcast {

/// Rows over all ranks.
struct RowCounts {
  std::int64_t unlabelled = 0;
  /// Without an event column, every labelled row.
  std::int64_t failed = 0;
  std::int64_t censored = 0;
};

/// The labels of a share's rows. They may refer to the table.
struct Labels {
  std::span<const double> values;
  /// The rows that have a label, and an event where the problem has one.
  RowMask present;
  /// Those of them that are not censored, so that the label is the true value.
  RowMask failed;
  RowCounts counts;
  ComputedColumns computed;
};

/// Throws an input error, with the row's place, for an event other than 0 or 1 and for a label too large to
/// square.
Labels read_labels(const Communicator& comm, const Table& table, const Problem& problem);

/// Throws an input error, with the row's place, for a negative label.
void check_lives(const Communicator& comm, const Table& table, const Labels& labels);

RowMask both(const RowMask& first, const RowMask& second);

}  // namespace wearcast
