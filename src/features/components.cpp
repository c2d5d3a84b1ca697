#include "wearcast/features/components.hpp"

#include <algorithm>
#include <array>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/numeric/dense.hpp"
#include "wearcast/table/fixed_point_sums.hpp"

namespace wearcast {
namespace {

/// In the lower triangle, and in units of the largest variance.
numeric::Square covariance(const Communicator& comm, std::span<const Feature> inputs,
                           std::span<const Moments> seen, const RowMask& rows) {
  const std::size_t size = inputs.size();
  FixedPointSums correlations(packed_start(size));
  Buffer<double> block(size * kBlockRows);
  for_each_block(rows.size(), [&](RowRange range) {
    for (std::size_t j = 0; j < size; ++j) {
      double* column = &block[j * kBlockRows];
      const std::span<const double> values = inputs[j].read(range, column);
      const double factor = seen[j].squares > 0 ? 1 / std::sqrt(seen[j].squares) : 0;
      for (std::size_t i = 0; i < range.count; ++i)
        column[i] = rows[range.first + i] != 0 ? (values[i] - seen[j].mean) * factor : 0;
      for (std::size_t k = 0; k <= j; ++k) {
        const double* other = &block[k * kBlockRows];
        correlations.add(packed_start(j) + k,
                         lane_sum(range.count, [=](std::size_t i) { return column[i] * other[i]; }));
      }
    }
  });
  correlations.reduce(comm);

  const double largest = std::ranges::max(seen, {}, &Moments::squares).squares;
  if (largest == 0) throw input_error("[[pca]] needs a numeric feature that is not constant.");
  numeric::Square matrix(size);
  for (std::size_t j = 0; j < size; ++j) {
    for (std::size_t k = 0; k <= j; ++k) {
      matrix(j, k) = correlations.value(packed_start(j) + k) * std::sqrt(seen[j].squares / largest) *
                     std::sqrt(seen[k].squares / largest);
    }
  }
  return matrix;
}

void check_size(std::size_t inputs, double wanted) {
  if (wanted > 1 && wanted != std::floor(wanted))
    throw input_error("[[pca]] must be a whole number, or a share below 1, not {}.", wanted);
  const std::string available = counted(static_cast<std::int64_t>(inputs), "numeric feature");
  if (std::max(1.0, wanted) > static_cast<double>(inputs))
    throw input_error("[[pca {}]] asks for more components than the formula's {}.", wanted, available);
  if (inputs > kMostComponentInputs)
    throw input_error("The formula gives {}, and [[pca]] takes at most {}.", available, kMostComponentInputs);
}

}  // namespace

Buffer<double> Components::scores(std::size_t component, std::span<const Feature> inputs,
                                  std::size_t rows) const {
  Buffer<double> totals(rows, 0.0);
  std::array<double, kBlockRows> scratch{};
  for_each_block(rows, [&](RowRange block) {
    for (std::size_t j = 0; j < inputs.size(); ++j) {
      const std::span<const double> values = inputs[j].read(block, scratch.data());
      const double mean = means[j];
      const double loading = loadings[component][j];
      for (std::size_t i = 0; i < block.count; ++i) totals[block.first + i] += (values[i] - mean) * loading;
    }
  });
  return totals;
}

Components fit_components(const Communicator& comm, std::span<const Feature> inputs, const RowMask& rows,
                          double wanted) {
  check_size(inputs.size(), wanted);
  std::vector<BlockReader> readers(inputs.size());
  std::ranges::transform(inputs, readers.begin(), &Feature::reader);
  const std::vector<Moments> seen = moments(comm, readers, rows);
  numeric::Square matrix = covariance(comm, inputs, seen, rows);
  double trace = 0;
  for (std::size_t i = 0; i < matrix.size; ++i) trace += matrix(i, i);
  const std::vector<double> variances = numeric::eigendecompose(matrix);

  Components components;
  for (const Moments& input : seen) components.means.push_back(input.mean);
  constexpr double kRounding = 1e-15;
  double kept = 0;
  for (std::size_t i = matrix.size; i-- > 0;) {
    const double share = variances[i] / trace;
    if ((wanted < 1 ? kept : static_cast<double>(components.size())) >= wanted || share < kRounding) break;
    const std::span<const double> vector = matrix.row(i);
    std::vector<double>& loadings = components.loadings.emplace_back(vector.begin(), vector.end());
    const double largest = std::ranges::max(loadings, {}, [](double x) { return std::abs(x); });
    for (double& loading : loadings) loading = (largest < 0 ? -loading : loading) + 0.0;
    kept += components.shares.emplace_back(share);
  }
  return components;
}

}  // namespace wearcast
