#include "wearcast/features/components.hpp"

#include <algorithm>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/features/feature_runs.hpp"
#include "wearcast/numeric/eigensystem.hpp"

namespace wearcast {
namespace {

/// In the upper triangle, and in units of the largest variance.
numeric::Square covariance(const Communicator& comm, std::span<const Feature> inputs,
                           std::span<const Moments> seen, const RowMask& rows) {
  const std::size_t size = inputs.size();
  numeric::GramSums correlations(size);
  Buffer<double> block(size * kBlockRows);
  for_each_block(rows.size(), [&](RowRange range) {
    for (std::size_t j = 0; j < size; ++j) {
      double* column = &block[j * kBlockRows];
      const std::span<const double> values = inputs[j].read(range, column);
      const double factor = seen[j].squares > 0 ? 1 / std::sqrt(seen[j].squares) : 0;
      for (std::size_t i = 0; i < range.count; ++i)
        column[i] = rows[range.first + i] != 0 ? (values[i] - seen[j].mean) * factor : 0;
    }
    correlations.add({block.data(), size, range.count, kBlockRows}, 1);
  });
  comm.sum(correlations.words());

  const double largest = std::ranges::max(seen, {}, &Moments::squares).squares;
  if (largest == 0) throw input_error("[[pca]] needs a numeric feature that is not constant.");
  numeric::Square matrix(size);
  for (std::size_t j = 0; j < size; ++j) {
    correlations.read_row(j, matrix.row(j).subspan(j));
    for (std::size_t k = j; k < size; ++k)
      matrix(j, k) *= std::sqrt(seen[j].squares / largest) * std::sqrt(seen[k].squares / largest);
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

// Saved models must predict as they did, so this keeps to products that are rounded before they are added.
std::vector<Buffer<double>> Components::scores(std::span<const Feature> inputs, std::size_t rows) const {
  std::vector<Buffer<double>> totals(size(), Buffer<double>(rows, 0.0));
  Buffer<double> centred(inputs.size() * kBlockRows);
  for_each_block(rows, [&](RowRange block) {
    for (std::size_t j = 0; j < inputs.size(); ++j) {
      double* column = &centred[j * kBlockRows];
      std::ranges::transform(inputs[j].read(block, column), column,
                             [mean = means[j]](double value) { return value - mean; });
    }
    // A few inputs at a time stay in the cache for all components.
    constexpr std::size_t kInputs = 8;
    for (std::size_t first = 0; first < inputs.size(); first += kInputs) {
      for (std::size_t k = 0; k < size(); ++k) {
        for (std::size_t j = first; j < std::min(first + kInputs, inputs.size()); ++j)
          numeric::add_scaled({&totals[k][block.first], block.count}, loadings[k][j],
                              {&centred[j * kBlockRows], block.count});
      }
    }
  });
  return totals;
}

Components fit_components(const Communicator& comm, std::span<const Feature> inputs, const RowMask& rows,
                          double wanted) {
  check_size(inputs.size(), wanted);
  const std::vector<Moments> seen = feature_moments(comm, inputs, rows);
  numeric::Square matrix = covariance(comm, inputs, seen, rows);
  double trace = 0;
  for (std::size_t i = 0; i < matrix.size; ++i) trace += matrix(i, i);
  const numeric::Eigensystem eigensystem(std::move(matrix));

  Components components;
  for (const Moments& input : seen) components.means.push_back(input.mean);
  constexpr double kRounding = 1e-15;
  double kept = 0;
  for (const double variance : eigensystem.values()) {
    const double share = variance / trace;
    const double reached = wanted < 1 ? kept : static_cast<double>(components.shares.size());
    if (reached >= wanted || share < kRounding) break;
    kept += components.shares.emplace_back(share);
  }
  components.loadings = eigensystem.vectors(components.shares.size());
  for (std::vector<double>& loadings : components.loadings) {
    const double largest = std::ranges::max(loadings, {}, [](double x) { return std::abs(x); });
    for (double& loading : loadings) loading = (largest < 0 ? -loading : loading) + 0.0;
  }
  return components;
}

}  // namespace wearcast
