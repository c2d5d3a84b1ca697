// How every command that takes DATA opens and filters it.
#pragma once

#include "command.hpp"
#include "open_data.hpp"
#include "wearcast/dataset/preparation.hpp"
#include "wearcast/pipeline/flags.hpp"

namespace wearcast::cli {

OptionGroup input_options();

/// `--remaining`, for commands that take labels.
Option remaining_option();

/// Collective. Sets the problem's filters from the command line, and reads `requests` and what else those
/// and the history terms need. Nothing is prepared yet.
Table read_rows(const Arguments& arguments, const DataFiles& files, std::vector<ColumnRequest> requests,
                bool with_labels, Problem& problem);
/// Of `--remaining`. Throws an input error if the label has no use for it.
LifeLeft life_left(const Arguments& arguments, const DataFiles& files, const Problem& problem);

/// `--group`, `--order`, `--event` and `--resample`, for commands that score.
OptionGroup role_options();
/// The model's problem, for other data: with the command line's roles in place of its own.
Problem problem_for_scoring(const Pipeline& pipeline, const Arguments& arguments, const DataFiles& files);

/// Replaces the model's step by that of `--resample`, if it is given.
void override_sampling(const Arguments& arguments, Problem& problem);

/// `--allow-unusual-inputs`.
Option unusual_inputs_option();
/// Collective. Refuses a prepared table with a column that is wholly unlike the training data, and prepares
/// its flags.
void check_and_flag(const Communicator& world, const Arguments& arguments, const Pipeline& pipeline,
                    const Problem& problem, const Extras& extras, Table& table);
/// Adds the columns that flags go by, where the data has them.
void request_flag_columns(std::vector<ColumnRequest>& requests, const Pipeline& pipeline,
                          const Problem& problem);

/// `--threshold` and `--thresholds`, for commands that score.
OptionGroup threshold_options();
/// Collective. The model, with any thresholds of the command line in place of its own.
Pipeline load_for_scoring(const Communicator& world, const Arguments& arguments);

}  // namespace wearcast::cli
