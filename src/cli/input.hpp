// How every command that takes DATA opens and filters it.
#pragma once

#include "cli/command.hpp"
#include "wearcast/pipeline/pipeline.hpp"

namespace wearcast::cli {

OptionGroup input_options();

/// Collective. `trained` is the problem of the model that will score the data, if there is one.
DataFiles open_data(const Communicator& world, const Arguments& arguments, const Problem* trained = nullptr);

/// `--where`. Its columns are added to `requests` last, so that the others' types do not depend on it.
std::optional<Expression> read_filter(const Arguments& arguments, const DataFiles& files,
                                      std::vector<ColumnRequest>& requests);

/// `--threshold` and `--thresholds`, for commands that score.
OptionGroup threshold_options();
/// Collective. The model, with any thresholds of the command line in place of its own.
Pipeline load_for_scoring(const Communicator& world, const Arguments& arguments);

}  // namespace wearcast::cli
