#pragma once

#include <cstdint>
#include <span>

#include "linear/columns.hpp"
#include "wearcast/core/buffer.hpp"

namespace wearcast::linear {

/// The mean product of each pair of columns over the `count` rows of `subset`, in the upper triangle of a
/// square matrix stored by rows. Collective.
/// If `divisor` holds such a triangle, each row of the data is first multiplied by its inverse.
Buffer<double> gram_matrix(const Columns& columns, const RowMask& subset, std::int64_t count,
                           std::span<const double> divisor = {});

}  // namespace wearcast::linear
