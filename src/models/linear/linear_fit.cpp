#include "linear/linear_fit.hpp"

#include <algorithm>
#include <array>

#include "linear/objective.hpp"

namespace wearcast::linear {

Buffer<double> LinearPredictor::values(const Design& design) const {
  Buffer<double> totals(design.share.rows);
  std::array<double, kBlockRows> scratch{};
  for_each_block(totals.size(), [&](RowRange block) {
    const std::span<double> sums(&totals[block.first], block.count);
    std::ranges::fill(sums, intercept);
    for (std::size_t j = 0; j < coefficients.size(); ++j) {
      if (coefficients[j] == 0) continue;
      add_scaled(sums, coefficients[j], design.features[j].read(block, scratch.data()));
    }
    if (design.offsets) add_scaled(sums, 1, design.offsets->subspan(block.first));
  });
  return totals;
}

}  // namespace wearcast::linear
