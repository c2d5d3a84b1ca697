#include "linear/gram.hpp"

#include <array>
#include <cmath>
#include <vector>

#include "linear/kernels.hpp"

namespace wearcast::linear {
namespace {

/// Sums that do not depend on the order of their terms. Mean products of standardised or whitened columns are
/// at most about 1, so two integers hold each, where an `ExactSum` apiece could take a gigabyte.
class FixedPointSums {
 public:
  explicit FixedPointSums(std::size_t count) : words_(2 * count) {}

  void add(std::size_t index, double term) {
    const double scaled = term * kHighScale;
    const auto high = static_cast<std::int64_t>(scaled);
    words_[2 * index] += high;
    words_[2 * index + 1] += static_cast<std::int64_t>((scaled - static_cast<double>(high)) * kLowScale);
  }

  void reduce(const Communicator& comm) { comm.sum(words_); }

  double value(std::size_t index) const {
    const double low = static_cast<double>(words_[2 * index + 1]) / kLowScale;
    return (static_cast<double>(words_[2 * index]) + low) / kHighScale;
  }

 private:
  // Room for sums up to 2^9, of 2^31 blocks.
  static constexpr double kHighScale = 0x1p54;
  static constexpr double kLowScale = 0x1p32;

  std::vector<std::int64_t> words_;
};

/// Where a column starts in a packed upper triangle.
std::size_t packed_start(std::size_t column) { return column * (column + 1) / 2; }

/// Forward substitution as combinations: column j of the quotient, from the quotient's earlier columns and
/// column j of the data.
std::vector<double> substitution_steps(std::span<const double> divisor, std::size_t size) {
  std::vector<double> steps;
  if (divisor.empty()) return steps;
  for (std::size_t j = 0; j < size; ++j) {
    const double pivot = divisor[j * size + j];
    for (std::size_t i = 0; i < j; ++i) steps.push_back(-divisor[i * size + j] / pivot);
    steps.push_back(1 / pivot);
  }
  return steps;
}

void weigh_rows(std::span<const float> weights, std::size_t size, double* block) {
  std::array<double, kBlockRows> roots{};
  for (std::size_t i = 0; i < weights.size(); ++i) roots[i] = std::sqrt(static_cast<double>(weights[i]));
  for (std::size_t j = 0; j < size; ++j) {
    for (std::size_t i = 0; i < kBlockRows; ++i) block[j * kBlockRows + i] *= roots[i];
  }
}

}  // namespace

Buffer<double> gram_matrix(const Columns& columns, const WeightedRows& rows,
                           std::span<const double> divisor) {
  const std::size_t size = columns.size();
  const std::vector<double> steps = substitution_steps(divisor, size);
  const double row_weight = 1 / rows.total_weight;
  FixedPointSums sums(packed_start(size));
  std::vector<double> products(size);
  columns.for_each_block(rows.mask, [&](RowRange range, double* block) {
    if (!rows.weights.empty()) weigh_rows(rows.weights.subspan(range.first, range.count), size, block);
    for (std::size_t j = 0; j < size; ++j) {
      double* column = block + j * kBlockRows;
      if (!steps.empty()) combine_columns(block, std::span(steps).subspan(packed_start(j), j + 1), column);
      dot_columns(block, column, std::span(products).first(j + 1));
      for (std::size_t i = 0; i <= j; ++i) sums.add(packed_start(j) + i, products[i] * row_weight);
    }
  });
  sums.reduce(columns.comm());

  Buffer<double> gram(size * size, 0.0);
  for (std::size_t j = 0; j < size; ++j) {
    for (std::size_t i = 0; i <= j; ++i) gram[i * size + j] = sums.value(packed_start(j) + i);
  }
  return gram;
}

}  // namespace wearcast::linear
