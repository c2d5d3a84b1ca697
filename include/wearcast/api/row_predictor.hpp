#pragma once

#include "wearcast/io/memory_table.hpp"
#include "wearcast/io/read.hpp"
#include "wearcast/pipeline/pipeline.hpp"

namespace wearcast {

/// Whether no prediction depends on its tool's other rows.
bool predicts_rows_alone(const Pipeline& model);

/// Gives only a model's own outputs, without the checks and the flags of `predict`, for one table after
/// another. It is for one thread at a time.
class RowPredictor {
 public:
  /// Refers to `model`, which must predict rows alone. `names` are those of the columns that will be passed.
  RowPredictor(const Pipeline& model, std::vector<std::string> names);

  Predictions operator()(std::span<const ColumnView> columns);

 private:
  void find_plain_features();
  bool copy_plain_numbers(std::span<const ColumnView> columns);

  const Pipeline& model_;
  std::vector<std::string> names_;
  std::vector<ColumnRequest> requests_;
  Design design_;
  Model::Predictor predict_;
  /// If each feature is one of the columns as it stands, that column's position. Otherwise it is empty.
  std::vector<std::size_t> positions_;
  Buffer<double> values_;
};

}  // namespace wearcast
