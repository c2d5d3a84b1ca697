#pragma once

// The columns that scoring gives after the group and order columns.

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
  /// For a forecast, each as in "temperature > 80".
  std::vector<std::string> limits;
  /// The column with the label where it was measured, and gaps elsewhere.
  std::string measured;
  /// The level of the confidence intervals of fitted lives, or 0.
  double confidence = 0;
  /// Whether to add each history term, before any further step.
  bool history_terms = false;
};

/// `prediction` is the first. `unclipped` are the model's predictions for the table's rows, without the
/// bounds.
std::vector<Column> result_columns(const Pipeline& pipeline, const Table& table, const Extras& extras,
                                   Predictions unclipped, const RowStages& stages = {});
/// Whether a result column after the first, of `predict` or `explain`, may have this name.
bool is_further_result(const std::string& name);

}  // namespace wearcast
