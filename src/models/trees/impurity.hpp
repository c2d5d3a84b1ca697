#pragma once

#include "trees/criterion.hpp"
#include "trees/training_set.hpp"

namespace wearcast {

/// Gini's impurity, or the entropy in bits. A channel holds one class's weight. Without weights the first
/// class needs none, since the rows are counted anyway.
class Impurity final : public Criterion {
 public:
  /// Writes the rows' classes to `targets`.
  Impurity(const KeptRows& rows, std::size_t classes, bool entropy, Targets& targets);

  void gains(const LeftSides& sides, const Cell& total, double* gains) const override;
  double gain_unit() const override;
  double weight(const Cell& cell) const override { return total_of(cell) * weight_unit_; }
  std::size_t outputs() const override { return outputs_for(classes_); }
  double output(const Cell& cell, std::size_t index) const override;

 private:
  double total_of(const Cell& cell) const;
  double weight_of(const Cell& cell, std::size_t label) const;

  std::size_t classes_;
  /// The class of the first channel.
  std::size_t first_;
  bool entropy_;
  double weight_unit_;
};

}  // namespace wearcast
