#pragma once

#include "wearcast/api/predict.hpp"

namespace wearcast {

struct ExplainOptions {
  /// It takes no extras.
  PredictOptions scoring;
  /// The column of `predict` to explain, for a forecast or for classes. By default it is the first, or with
  /// over two classes each row's likeliest.
  std::string output;
  /// See `ContributionRequest`.
  std::int64_t samples = static_cast<std::int64_t>(ContributionRequest().samples);
};

/// This rank's share of the rows: their group and order columns, `base`, `contribution_INPUT` for each input
/// column, `contribution_filter_and_bounds` if those changed any, and their sum `prediction`. Then come
/// `standard_error` if they are sampled, and `class` if there are several to explain.
Table explain(const Pipeline& model, DataSource source, const ExplainOptions& options = {},
              const Context& context = {});

}  // namespace wearcast
