#pragma once

#include "wearcast/dataset/problem.hpp"

namespace wearcast {

/// Collective. Expands a detector's formula. Beside the `reserved` columns and the `texts`, `.` leaves out
/// the conditions, counters and labels.
Warnings settle_watched_signals(const Communicator& comm, const DataFiles& files, const Table& table,
                                std::vector<std::string> reserved, std::span<const std::string> texts,
                                Problem& problem);

}  // namespace wearcast
