#pragma once

#include "command.hpp"
#include "wearcast/api/predict.hpp"

namespace wearcast::cli {

/// The options of a command that writes a table with a row for each that it scores.
OptionGroup scored_table_options();

using ScoreTable = std::function<Table(const Pipeline&, const PredictOptions&, const Context&)>;

struct WrittenTable {
  Pipeline model;
  std::int64_t rows = 0;
};

/// Collective. Loads the model, and writes what `score` gives to --out, unless that holds the user's own
/// data.
WrittenTable write_scored_table(const Communicator& world, const Arguments& arguments,
                                const ScoreTable& score);

}  // namespace wearcast::cli
