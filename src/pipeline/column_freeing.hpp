#pragma once

#include <vector>

#include "wearcast/pipeline/pipeline.hpp"

namespace wearcast {

/// Frees each column of a table once a learner has read the last feature that is made from it.
class ColumnFreeing {
 public:
  /// Frees the tools at once, and the columns that the examples do not refer to.
  ColumnFreeing(const FreeableRows& rows, const Examples& examples);

  void free_features_before(std::size_t position);

 private:
  /// By feature, the columns that no later one needs.
  std::vector<std::vector<Column*>> last_used_by_;
  std::size_t freed_features_ = 0;
};

}  // namespace wearcast
