#pragma once

#include "wearcast/dataset/problem.hpp"
#include "wearcast/io/gaps.hpp"

namespace wearcast {

/// Collective. Throws an input error if a column that the problem learns from has a number that loggers write
/// for a gap, such as -999 or 65535, far from its other values. `readings` are numbers known not to be gaps.
void check_no_unnamed_gaps(const Communicator& comm, const Table& table, const Problem& problem,
                           const GapMarks& readings);

/// The same check for the `samples` of one raw signal, from `place` on. Impacts and clipping also give values
/// far from the rest, so only the usual marks count.
void check_no_unnamed_gaps(std::span<const double> samples, const std::string& place, const std::string& name,
                           const GapMarks& readings);

}  // namespace wearcast
