// The options that ask for more than the prediction.
#pragma once

#include "command.hpp"
#include "wearcast/pipeline/result_columns.hpp"

namespace wearcast::cli {

OptionGroup extra_options();
/// Throws an input error for what the model cannot give.
Extras extras_wanted(const Arguments& arguments, const Pipeline& pipeline);
/// The same, with the age's column as the files spell it.
Extras extras_wanted(const Arguments& arguments, const Pipeline& pipeline, const DataFiles& files);
/// Collective. Throws an input error, with its place, for an age that is missing or negative.
void check_ages(const Communicator& world, const Table& table, const Extras& extras, const RowMask& rows);

}  // namespace wearcast::cli
