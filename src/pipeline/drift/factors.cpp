#include "drift/factors.hpp"

#include <algorithm>
#include <cmath>

#include "wearcast/numeric/dense.hpp"
#include "wearcast/table/table.hpp"

namespace wearcast::drift {
namespace {

using FactorMatrix = std::array<FactorValues, kFactors>;

double product_of(const FactorValues& a, const FactorValues& b) {
  return (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3]);
}

FactorValues product_of(const FactorMatrix& matrix, const FactorValues& vector) {
  FactorValues result{};
  for (std::size_t k = 0; k < kFactors; ++k) result[k] = product_of(matrix[k], vector);
  return result;
}

void add_multiple(FactorValues& sum, double factor, const FactorValues& values) {
  for (std::size_t k = 0; k < kFactors; ++k) sum[k] += factor * values[k];
}

FactorMatrix inverse_of(const FactorMatrix& matrix) {
  const numeric::Square upper =
      numeric::shifted_cholesky(kFactors, [&](std::size_t row, std::span<double> values) {
        std::ranges::copy(std::span(matrix[row]).subspan(row), values.begin());
      });
  FactorMatrix inverse{};
  for (std::size_t k = 0; k < kFactors; ++k) {
    inverse[k][k] = 1;
    std::ranges::copy(numeric::solve(upper, numeric::solve_transposed(upper, inverse[k])),
                      inverse[k].begin());
  }
  return inverse;
}

}  // namespace

Factors Factors::fit(std::span<const double> rows, std::size_t inputs) {
  constexpr int kIterations = 15;
  // Otherwise two inputs that nearly equal each other would take a factor for themselves.
  constexpr double kLeastNoise = 0.01;
  const std::size_t count = rows.size() / inputs;
  const auto row_at = [&](std::size_t row) { return rows.subspan(row * inputs, inputs); };
  Factors factors{std::vector<FactorValues>(inputs), std::vector<double>(inputs, 0.5)};
  std::vector<double> variances(inputs);
  for (std::size_t j = 0; j < inputs; ++j) {
    // Some rows give the first directions. A factor that starts at 0 stays there.
    for (std::size_t k = 0; k < std::min(kFactors, inputs - 1); ++k)
      factors.loadings[j][k] = row_at((count - 1) * k * k / 9)[j] / 2;
    for (std::size_t row = 0; row < count; ++row)
      variances[j] += row_at(row)[j] * row_at(row)[j] / static_cast<double>(count);
  }
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    const Regressions given(factors);
    FactorMatrix moments = given.covariance();
    std::vector<FactorValues> cross(inputs);
    for (std::size_t row = 0; row < count; ++row) {
      const FactorValues values = given.factors_of(row_at(row));
      FactorValues share{};
      add_multiple(share, 1 / static_cast<double>(count), values);
      for (std::size_t k = 0; k < kFactors; ++k) add_multiple(moments[k], values[k], share);
      for (std::size_t j = 0; j < inputs; ++j) add_multiple(cross[j], row_at(row)[j], share);
    }
    const FactorMatrix inverse = inverse_of(moments);
    for (std::size_t j = 0; j < inputs; ++j) {
      factors.loadings[j] = product_of(inverse, cross[j]);
      factors.noise_variances[j] =
          std::max(kLeastNoise, variances[j] - product_of(factors.loadings[j], cross[j]));
    }
  }
  return factors;
}

Regressions::Regressions(const Factors& factors, std::span<const double> example)
    : loadings_(factors.loadings), weights_(loadings_.size()) {
  FactorMatrix precision{};
  for (std::size_t k = 0; k < kFactors; ++k) precision[k][k] = 1;
  for (std::size_t j = 0; j < loadings_.size(); ++j) {
    if (!example.empty() && is_missing(example[j])) continue;
    add_multiple(weights_[j], 1 / factors.noise_variances[j], loadings_[j]);
    for (std::size_t k = 0; k < kFactors; ++k) add_multiple(precision[k], loadings_[j][k], weights_[j]);
  }
  covariance_ = inverse_of(precision);
  for (std::size_t j = 0; j < loadings_.size(); ++j) {
    corrections_.push_back(1 / (1 - product_of(loadings_[j], product_of(covariance_, weights_[j]))));
    spreads_.push_back(std::sqrt(factors.noise_variances[j] * corrections_[j]));
  }
}

FactorValues Regressions::factors_of(std::span<const double> values) const {
  FactorValues sum{};
  for (std::size_t j = 0; j < values.size(); ++j)
    add_multiple(sum, is_missing(values[j]) ? 0 : values[j], weights_[j]);
  return product_of(covariance_, sum);
}

void Regressions::write_residuals(std::span<const double> values, std::span<double> residuals) const {
  const FactorValues factors = factors_of(values);
  for (std::size_t j = 0; j < values.size(); ++j)
    residuals[j] = (values[j] - product_of(loadings_[j], factors)) * corrections_[j];
}

}  // namespace wearcast::drift
