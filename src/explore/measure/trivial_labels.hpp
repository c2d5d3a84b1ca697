#pragma once

// Ways in which the data gives its label away, so that a model would score well without learning anything.

#include "wearcast/explore/exploration.hpp"

namespace wearcast {

/// Collective. See `Exploration::common_life`.
std::optional<double> find_common_life(const Communicator& comm, const Labels& labels);

/// Collective. See `Exploration::deciding_texts`.
std::vector<std::size_t> find_deciding_texts(const Communicator& comm, const Table& table,
                                             const Exploration& found);

/// A few of the compared `columns`, of which the label is a weighted sum in the sampled rows. None if every
/// such sum leaves more than the share `tolerance` of the label's variance.
std::vector<std::size_t> find_exact_sum(const Exploration& found, std::span<const std::size_t> columns,
                                        double tolerance);

}  // namespace wearcast
