#include "linear/residuals.hpp"

#include <array>

#include "linear/kernels.hpp"

namespace wearcast::linear {

Buffer<double> precise_residuals(const Columns& columns, const LinearPredictor& predictor) {
  Buffer<double> residuals(columns.rows().size());
  std::array<double, kBlockRows> scratch{};
  for_each_block(residuals.size(), [&](RowRange block) {
    double* sums = &residuals[block.first];
    std::array<double, kBlockRows> errors{};
    std::fill_n(sums, block.count, -predictor.intercept);
    for (std::size_t j = 1; j < columns.size(); ++j) {
      const double coefficient = j == columns.label() ? 1 : -predictor.coefficients[columns.feature(j)];
      add_products_precisely(columns[j].read(block, scratch.data()), coefficient, sums, errors.data());
    }
    add_scaled({sums, block.count}, 1, errors);
  });
  return residuals;
}

}  // namespace wearcast::linear
