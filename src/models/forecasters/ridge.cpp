#include "forecasters/ridge.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "wearcast/core/exact_sum.hpp"
#include "wearcast/table/fixed_point_sums.hpp"

namespace wearcast::forecasters {
namespace {

constexpr int kMostRounds = 40;

using View = numeric::MatrixView<double>;
using ConstView = numeric::MatrixView<const double>;

/// Sums of inputs times targets, which do not depend on the order of their blocks.
class CrossSums {
 public:
  CrossSums(std::size_t count, double scale) : scale_(scale), sums_(count), block_(count) {}

  void add(ConstView inputs, ConstView targets) {
    numeric::multiply(inputs.transposed(), targets, {block_.data(), inputs.columns, targets.columns});
    for (std::size_t i = 0; i < block_.size(); ++i) sums_.add(i, block_[i] * scale_);
  }
  /// Collective.
  std::vector<double> totals(const Communicator& comm) {
    sums_.reduce(comm);
    for (std::size_t i = 0; i < block_.size(); ++i) block_[i] = sums_.value(i);
    return std::move(block_);
  }

 private:
  double scale_;
  FixedPointSums sums_;
  std::vector<double> block_;
};

std::span<double> values_of(View matrix) { return {matrix.data, matrix.rows * matrix.columns}; }

/// For each column, the dot product of the two matrices' columns.
std::vector<double> column_dots(std::span<const double> a, std::span<const double> b, std::size_t columns) {
  std::vector<double> dots(columns);
  for (std::size_t i = 0; i < a.size(); ++i) dots[i % columns] += a[i] * b[i];
  return dots;
}

/// It is 0 where the divisor is not positive.
std::vector<double> ratios(std::vector<double> values, std::span<const double> divisors) {
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = divisors[i] > 0 ? values[i] / divisors[i] : 0;
  return values;
}

}  // namespace

Ridge::Ridge(const Communicator& comm, const Examples& examples, const RidgeExamples& own,
             const RowMask& rows)
    : comm_(comm), examples_(examples), own_(own), gram_(own.inputs), incomplete_(rows.size()) {
  if (examples.weights) largest_weight_ = moments(comm, *examples.weights, examples.rows).maximum;
  scale_ = 1 / (kLargestValue * kLargestValue * static_cast<double>(own.signals) *
                static_cast<double>(count_rows(comm, examples.rows)));
  numeric::GramSums gram(own.inputs);
  CrossSums cross(own.inputs * examples.horizon, scale_);
  for_each_block_of(rows, [&](ConstView inputs, View targets) {
    std::ranges::replace_if(values_of(targets), is_missing, 0.0);
    gram.add(inputs.transposed(), scale_);
    cross.add(inputs, targets.read_only());
  });
  comm.sum(gram.words());
  for (std::size_t i = 0; i < own.inputs; ++i) gram.read_row(i, gram_.row(i).subspan(i));
  cross_ = cross.totals(comm);

  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (std::size_t signal = own.first_signal; rows[row] != 0 && signal < own.first_signal + own.signals;
         ++signal) {
      for (std::size_t step = 1; step <= examples.horizon; ++step)
        incomplete_[row] |= is_missing(examples.target(row, signal, step)) ? 1 : 0;
    }
  }
}

void Ridge::for_each_block_of(const RowMask& rows, const Visitor& visit) const {
  Buffer<double> inputs(kBlockRows * own_.inputs);
  Buffer<double> targets(kBlockRows * examples_.horizon);
  std::vector<std::size_t> chosen;
  for_each_block(rows.size(), [&](RowRange block) {
    chosen.clear();
    for (std::size_t row = block.first; row < block.first + block.count; ++row) {
      if (rows[row] != 0) chosen.push_back(row);
    }
    const View own_inputs{inputs.data(), chosen.size(), own_.inputs};
    const View own_targets{targets.data(), chosen.size(), examples_.horizon};
    for (std::size_t k = 0; k < own_.signals && !chosen.empty(); ++k) {
      for (std::size_t i = 0; i < chosen.size(); ++i)
        own_.write_inputs(chosen[i], own_.first_signal + k, &own_inputs(i, 0));
      own_.write_targets(chosen, own_.first_signal + k, own_inputs.read_only(), own_targets);
      for (std::size_t i = 0; i < chosen.size(); ++i) {
        const double root =
            examples_.weights ? std::sqrt((*examples_.weights)[chosen[i]] / largest_weight_) : 1;
        for (const View& matrix : {own_inputs, own_targets}) {
          for (double& value : std::span(&matrix(i, 0), matrix.columns))
            value = root * std::clamp(value, -kLargestValue, kLargestValue);
        }
      }
      visit(own_inputs.read_only(), own_targets);
    }
  });
}

std::vector<double> Ridge::gram_of_gaps_times(std::span<const double> matrix) const {
  CrossSums sums(cross_.size(), scale_);
  Buffer<double> predicted(kBlockRows * examples_.horizon);
  for_each_block_of(incomplete_, [&](ConstView inputs, View targets) {
    numeric::multiply(inputs, {matrix.data(), own_.inputs, examples_.horizon},
                      {predicted.data(), inputs.rows, examples_.horizon});
    const std::span<double> values = values_of(targets);
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = is_missing(values[i]) ? std::clamp(predicted[i], -kLargestValue, kLargestValue) : 0;
    sums.add(inputs, targets.read_only());
  });
  return sums.totals(comm_);
}

std::vector<double> Ridge::solve(double penalty, double tolerance) const {
  const std::size_t size = own_.inputs;
  double trace = 0;
  for (std::size_t i = 0; i < size; ++i) trace += gram_(i, i);
  // A window less its mean has one input too many, so some penalty is always needed.
  const double added = std::max(penalty, 1e-10) * trace / static_cast<double>(size);
  const numeric::Square upper =
      numeric::shifted_cholesky(size, [&](std::size_t row, std::span<double> values) {
        std::ranges::copy(gram_.row(row).subspan(row), values.begin());
        values[0] += added;
      });
  const numeric::Square inverse = numeric::solve_transposed(upper, numeric::identity(size));
  const auto solved = [&](std::vector<double> cross) {
    std::vector<double> half(cross.size());
    numeric::multiply(inverse.view(), {cross.data(), size, examples_.horizon},
                      {half.data(), size, examples_.horizon});
    numeric::multiply(inverse.view().transposed(), {half.data(), size, examples_.horizon},
                      {cross.data(), size, examples_.horizon});
    return cross;
  };
  std::vector<double> coefficients = solved(cross_);
  if (count_rows(comm_, incomplete_) == 0) return coefficients;

  // A target's own Gram matrix lacks the rows in which it is missing. Conjugate gradients solve for all
  // targets side by side, with the matrix of all rows as the preconditioner.
  const std::size_t targets = examples_.horizon;
  const std::vector<double> explained = column_dots(cross_, coefficients, targets);
  std::vector<double> residual = gram_of_gaps_times(coefficients);
  std::vector<double> direction(residual.size());
  // The penalised matrix of all rows, times the direction.
  std::vector<double> of_all_rows(residual.size());
  std::vector<double> errors(targets);
  for (int round = 0; round < kMostRounds; ++round) {
    const std::vector<double> descent = solved(residual);
    const std::vector<double> before = std::exchange(errors, column_dots(residual, descent, targets));
    for (std::size_t k = 0; k < targets; ++k) {
      if (errors[k] <= tolerance * tolerance * explained[k]) errors[k] = 0;
    }
    if (numeric::largest_magnitude(errors) == 0) break;
    const std::vector<double> kept = ratios(errors, before);
    for (std::size_t i = 0; i < direction.size(); ++i) {
      direction[i] = descent[i] + kept[i % targets] * direction[i];
      of_all_rows[i] = residual[i] + kept[i % targets] * of_all_rows[i];
    }
    const std::vector<double> change = numeric::difference(of_all_rows, gram_of_gaps_times(direction));
    const std::vector<double> lengths = ratios(errors, column_dots(direction, change, targets));
    for (std::size_t i = 0; i < direction.size(); ++i) {
      coefficients[i] += lengths[i % targets] * direction[i];
      residual[i] -= lengths[i % targets] * change[i];
    }
  }
  return coefficients;
}

std::vector<double> Ridge::errors(const RowMask& rows,
                                  std::span<const std::vector<double>> candidates) const {
  std::vector<ExactSum> sums(candidates.size());
  Buffer<double> errors;
  for_each_block_of(rows, [&](ConstView inputs, View targets) {
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      errors.assign(targets.data, targets.data + targets.rows * targets.columns);
      if (!candidates[i].empty()) {
        numeric::multiply(inputs, {candidates[i].data(), own_.inputs, examples_.horizon},
                          {errors.data(), targets.rows, targets.columns}, numeric::Update::subtract);
      }
      sums[i].add(lane_sum(errors.size(),
                           [&](std::size_t k) { return is_missing(errors[k]) ? 0 : errors[k] * errors[k]; }));
    }
  });
  comm_.sum(sums);
  std::vector<double> totals(sums.size());
  std::ranges::transform(sums, totals.begin(), &ExactSum::value);
  return totals;
}

}  // namespace wearcast::forecasters
