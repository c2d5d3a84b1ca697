#pragma once

#include <string>
#include <vector>

#include "wearcast/dataset/lives.hpp"
#include "wearcast/dataset/preparation.hpp"

namespace wearcast {

/// Collective. Adds the column of a `remaining` call. If it is the label's, this also adds the tools, events
/// and ages, and returns a sentence on how the tools ended.
Warnings add_remaining(const Communicator& comm, const Problem& problem, const Expression& call,
                       const Lives& lives, const LifeLeft& left, Table& table);

/// Collective. By tool, from a file that has the group's columns and one more, or else one number for each
/// tool: in ascending order if their names are numbers, and otherwise in the order of their first rows.
std::vector<double> read_lives_left(const Communicator& comm, const LifeLeft& left, const Problem& problem,
                                    const Table& table, const Column& tools);

}  // namespace wearcast
