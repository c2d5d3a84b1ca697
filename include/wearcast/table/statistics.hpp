#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "wearcast/table/share.hpp"

namespace wearcast {

/// Gives the values of a block of rows, either in place or written to `scratch` (room for `kBlockRows`).
using BlockReader = std::function<std::span<const double>(RowRange block, double* scratch)>;

BlockReader read_from(std::span<const double> values);

/// Statistics of the masked rows that are not missing. With no such rows, every member is 0.
struct Moments {
  std::int64_t count = 0;
  double mean = 0;
  /// The sum of squared distances from the mean.
  double squares = 0;
  double minimum = 0;
  double maximum = 0;
};

std::vector<Moments> moments(const Communicator& comm, std::span<const BlockReader> columns,
                             const RowMask& mask);
Moments moments(const Communicator& comm, std::span<const double> values, const RowMask& mask);

/// This share's rows of a sample of about `most` masked rows, spread evenly over the input, or all masked
/// rows if there are no more. The choice depends on row identity alone.
std::vector<std::size_t> sample_rows(const Communicator& comm, const Share& share, const RowMask& mask,
                                     std::int64_t most);

/// The values at all ranks' `rows`, in input order, on every rank.
std::vector<double> gather_rows(const Communicator& comm, std::span<const double> values,
                                std::span<const std::size_t> rows);

/// Spearman's correlation, over the positions where neither is missing.
double rank_correlation(std::span<const double> first, std::span<const double> second);

/// Drops missing values and sorts the rest, with -0 as 0.
void sort_present(std::vector<double>& values);

}  // namespace wearcast
