#pragma once

#include <memory>

#include "linear/settings.hpp"

namespace wearcast::linear {

/// The columns that a lasso of least squares is fitted on. Most coefficients are usually 0, so it starts with
/// the likeliest features, and takes in others whose slope shows that they should not be. It refers to `all`.
class WorkingSet {
 public:
  /// Collective.
  WorkingSet(const Columns& all, const LinearSettings& settings);

  /// The ones, the chosen features and the label.
  const Columns& columns() const { return *chosen_; }
  /// Collective. Takes the coefficients of the best fit's residual on `columns()`. Returns false if that is
  /// the best fit on all columns too. Otherwise the set grows, and the coefficients get zeros for the new
  /// columns.
  bool grow(std::vector<double>& coefficients);

 private:
  const Columns& all_;
  /// By column, the slope that the lasso holds back at 0.
  std::vector<double> thresholds_;
  std::vector<std::size_t> positions_;
  std::unique_ptr<Columns> chosen_;
};

}  // namespace wearcast::linear
