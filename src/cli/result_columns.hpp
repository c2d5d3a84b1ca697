// The columns that `predict` writes after the group and order columns.
#pragma once

#include "cli/command.hpp"
#include "wearcast/pipeline/pipeline.hpp"

namespace wearcast::cli {

/// What was asked for beside the prediction.
struct Extras {
  std::vector<double> quantiles;
  /// The column of the tools' ages.
  std::string age;
  bool features = false;
};

OptionGroup extra_options();
/// Throws an input error for what the model cannot give.
Extras extras_wanted(const Arguments& arguments, const Pipeline& pipeline, const DataFiles& files);
/// Collective. Throws an input error, with its place, for an age that is missing or negative.
void check_ages(const Communicator& world, const Table& table, const Extras& extras, const RowMask& rows);

/// `prediction` is the first.
std::vector<Column> result_columns(const Pipeline& pipeline, const Table& table, const Extras& extras);
/// Whether one of the others may have this name.
bool is_further_result(const std::string& name);

}  // namespace wearcast::cli
