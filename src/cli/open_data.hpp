// How commands open their DATA, with the reading options of the command line and of the model.
#pragma once

#include "command.hpp"
#include "wearcast/dataset/problem.hpp"

namespace wearcast::cli {

/// Collective. `trained` is the problem of the model that will score the data, if there is one.
DataFiles open_data(const Communicator& world, const Arguments& arguments, const Problem* trained = nullptr);

/// Collective. For the training rows, just as `files` read them: saves in the problem how they were read.
void settle_reading(const Communicator& world, const Arguments& arguments, const DataFiles& files,
                    const Table& table, Problem& problem);

}  // namespace wearcast::cli
