#include "wearcast/linear/linear_fit.hpp"

#include <algorithm>
#include <array>

#include "linear/objective.hpp"

namespace wearcast {

void linear_predictor(const LinearFit& fit, const Design& design, std::span<double> out) {
  std::array<double, kBlockRows> scratch{};
  for_each_block(out.size(), [&](RowRange block) {
    const std::span<double> sums = out.subspan(block.first, block.count);
    std::ranges::fill(sums, fit.intercept);
    for (std::size_t j = 0; j < fit.coefficients.size(); ++j) {
      if (fit.coefficients[j] == 0) continue;
      linear::add_scaled(sums, fit.coefficients[j], design.features[j].read(block, scratch.data()));
    }
  });
}

}  // namespace wearcast
