#include "linear/solver/gram.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "wearcast/table/fixed_point_sums.hpp"

namespace wearcast::linear {
namespace {

/// The rows that a mean is taken over.
struct WeightedRows {
  const RowMask& mask;
  OptionalColumn weights;
  double total_weight = 0;
};

/// Coefficients that divide the data by a triangle, column by column: each new column is a combination of the
/// old one and of the new ones before it.
std::vector<double> substitution_steps(const Square& divisor) {
  std::vector<double> steps;
  for (std::size_t j = 0; j < divisor.size; ++j) {
    for (std::size_t i = 0; i < j; ++i) steps.push_back(-divisor(i, j) / divisor(j, j));
    steps.push_back(1 / divisor(j, j));
  }
  return steps;
}

/// The mean product of each pair of columns, in the upper triangle. Given a `divisor`, each row of the data
/// is first multiplied by that triangle's inverse. Either way no mean is much above 1.
Square gram_matrix(const Columns& columns, const WeightedRows& rows, const Square& divisor = Square()) {
  const std::size_t size = columns.size();
  const std::vector<double> steps = substitution_steps(divisor);
  const double share = 1 / rows.total_weight;
  FixedPointSums sums(packed_start(size));
  std::vector<double> products(size);
  alignas(64) std::array<double, kBlockRows> weights{};
  alignas(64) std::array<double, kBlockRows> weighted{};
  columns.for_each_block(rows.mask, [&](RowRange range, double* block) {
    if (rows.weights)
      standardize(rows.weights->subspan(range.first, range.count), &rows.mask[range.first], {}, nullptr,
                  weights.data());
    for (std::size_t j = 0; j < size; ++j) {
      double* column = block + j * kBlockRows;
      if (!steps.empty()) combine_columns(block, std::span(steps).subspan(packed_start(j), j + 1), column);
      if (rows.weights) multiply_columns(weights.data(), column, weighted.data());
      dot_columns(block, rows.weights ? weighted.data() : column, std::span(products).first(j + 1));
      for (std::size_t i = 0; i <= j; ++i) sums.add(packed_start(j) + i, products[i] * share);
    }
  });
  sums.reduce(columns.comm());

  Square gram(size);
  for (std::size_t j = 0; j < size; ++j) {
    for (std::size_t i = 0; i <= j; ++i) gram(i, j) = sums.value(packed_start(j) + i);
  }
  return gram;
}

/// Shifted Cholesky QR.
GramRoot root_of(const Columns& columns, const WeightedRows& rows, double most_condition) {
  GramRoot root{.rows = count_rows(columns.comm(), rows.mask), .total_weight = rows.total_weight};
  const bool has_weight = std::isnormal(rows.total_weight);
  Square gram = has_weight ? gram_matrix(columns, rows) : Square(columns.size());
  std::vector<double> norms;
  for (std::size_t j = 0; j < gram.size; ++j) {
    norms.push_back(std::sqrt(gram(j, j)));
    root.spreads.push_back(j == 0 ? 0 : std::sqrt(std::max(0.0, gram(j, j) - gram(0, j) * gram(0, j))));
  }
  root.sizes = columns.has_intercept() ? root.spreads : norms;
  root.upper = shifted_cholesky(std::move(gram));
  if (has_weight && condition(root.upper, norms) > most_condition)
    root.upper = multiply_triangles(shifted_cholesky(gram_matrix(columns, rows, root.upper)), root.upper);
  return root;
}

}  // namespace

GramRoot gram_root(const Columns& columns, const RowMask& rows, double most_condition) {
  const double total = weight_of(columns.comm(), rows, columns.weights());
  return root_of(columns, {rows, columns.weights(), total}, most_condition);
}

std::vector<GramRoot> curvature_roots(const Columns& columns, const RowLoss& loss,
                                      std::span<const double> coefficients, double most_condition) {
  std::vector<Buffer<double>> weights(coefficients.size() / columns.size());
  for (Buffer<double>& column : weights) column.resize(columns.rows().size());
  std::vector<ExactSum> totals(weights.size());
  columns.for_each_term(
      loss, coefficients, [&](RowRange rows, const double* /*block*/, std::span<RowTerms> terms) {
        for (std::size_t k = 0; k < terms.size(); ++k) {
          std::copy_n(terms[k].curvatures.begin(), rows.count, &weights[k][rows.first]);
          totals[k].add(lane_sum(rows.count, [&](std::size_t i) { return terms[k].curvatures[i]; }));
        }
      });
  columns.comm().sum(totals);
  std::vector<GramRoot> roots;
  roots.reserve(weights.size());
  for (std::size_t k = 0; k < weights.size(); ++k)
    roots.push_back(root_of(columns, {columns.rows(), weights[k], totals[k].value()}, most_condition));
  return roots;
}

}  // namespace wearcast::linear
