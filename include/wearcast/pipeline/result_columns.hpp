#pragma once

// The columns that scoring gives after the group and order columns.

#include <optional>
#include <string>
#include <vector>

#include "wearcast/pipeline/pipeline.hpp"

namespace wearcast {

/// What was asked for beside the prediction.
struct Extras {
  std::vector<double> quantiles;
  /// The column of the tools' ages.
  std::string age;
  bool features = false;
};

/// `prediction` is the first. `predictions` are what `predictor` gives for the table, if that is known
/// already.
std::vector<Column> result_columns(const Pipeline& pipeline, const Table& table, const Extras& extras,
                                   std::optional<Predictions> predictions = {});
/// Whether a result column other than `prediction` may have this name.
bool is_further_result(const std::string& name);

}  // namespace wearcast
