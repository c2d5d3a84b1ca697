#include "model/model_figures.hpp"

#include <cmath>

namespace wearcast::report {

RowMask ReportedModel::rows() const {
  RowMask chosen = sample.sampled;
  for (std::size_t row = 0; row < chosen.size(); ++row) {
    if (!(sample.parts[row] >= 0) || !std::isfinite(diagnostics.predictions[row])) chosen[row] = 0;
  }
  return chosen;
}

const char* ReportedModel::kind_of_rows() const {
  if (is_validated()) return "validation rows";
  return scored_on == ScoredOn::training_rows ? "training rows" : "scored rows";
}

const char* ReportedModel::scored_rows() const {
  if (is_validated()) return "all validation rows";
  return scored_on == ScoredOn::training_rows ? "the same training rows as the scores at the top"
                                              : "all scored rows";
}

}  // namespace wearcast::report
