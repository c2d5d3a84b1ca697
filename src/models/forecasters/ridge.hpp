#pragma once

#include <functional>
#include <vector>

#include "wearcast/models/learner.hpp"
#include "wearcast/numeric/dense.hpp"

namespace wearcast::forecasters {

/// Standardised values are kept this close to 0, so that their sums fit in fixed point.
inline constexpr double kLargestValue = 1e4;

/// Each row of the design gives one example for each of some signals, with a target for each step.
struct RidgeExamples {
  std::size_t first_signal = 0;
  std::size_t signals = 1;
  std::size_t inputs = 0;
  std::function<void(std::size_t row, std::size_t signal, double* inputs)> write_inputs;
  /// Gets the inputs of some rows, and their targets are to be written. A target that is not known is
  /// missing.
  std::function<void(std::span<const std::size_t> rows, std::size_t signal,
                     numeric::MatrixView<const double> inputs, numeric::MatrixView<double> targets)>
      write_targets;
};

/// Ridge regression for all targets at once, in closed form. A matrix of coefficients has a row for each
/// input and a column for each target. It refers to its arguments, and all calls are collective.
class Ridge {
 public:
  /// `rows` are among those of `examples`, which give the weights.
  Ridge(const Communicator& comm, const Examples& examples, const RidgeExamples& own, const RowMask& rows);

  /// The penalty is relative to the inputs' mean sum of squares. Where targets are missing, each target's own
  /// fit is approached in rounds, until the error of its predictions is about that share of their size.
  std::vector<double> solve(double penalty, double tolerance) const;
  /// The weighted sum of squared errors on other rows, for each matrix. An empty one predicts 0.
  std::vector<double> errors(const RowMask& rows, std::span<const std::vector<double>> candidates) const;

 private:
  /// Takes the inputs and the targets of some examples, each times the root of its weight.
  using Visitor = std::function<void(numeric::MatrixView<const double>, numeric::MatrixView<double>)>;
  /// Visits the examples of one block of rows and one signal at a time.
  void for_each_block_of(const RowMask& rows, const Visitor& visit) const;
  /// Multiplies each target's column by the Gram matrix of the examples that lack that target.
  std::vector<double> gram_of_gaps_times(std::span<const double> matrix) const;

  const Communicator& comm_;
  const Examples& examples_;
  const RidgeExamples& own_;
  double largest_weight_ = 1;
  /// Keeps the sums below 1.
  double scale_ = 1;
  numeric::Square gram_;
  /// Inputs times targets, with 0 for the missing ones.
  std::vector<double> cross_;
  /// The rows that have a missing target.
  RowMask incomplete_;
};

}  // namespace wearcast::forecasters
