#include "trees/grower/row_major_bins.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace wearcast::trees {

void RowMajorBins::prepare() {
  if (!cells_.empty()) return;
  cells_.resize(columns_.rows() * stride_ + kPadding);
  std::ranges::fill(std::span(cells_).last(kPadding), 0);
  std::array<std::uint32_t, kBlockRows> words{};
  for_each_block(columns_.rows(), [&](RowRange block) {
    for (std::size_t first = 0; first < stride_; first += 4) {
      const auto bins_of = [&](std::size_t next) {
        return columns_.at(block.first, features_.first + std::min(first + next, features_.count - 1));
      };
      dense_loops().interleave_cells({bins_of(0), bins_of(1), bins_of(2), bins_of(3)}, block.count,
                                     words.data());
      std::uint8_t* place = &cells_[block.first * stride_ + first];
      for (std::size_t i = 0, stride = stride_; i < block.count; ++i)
        std::memcpy(place + i * stride, &words[i], 4);
    }
  });
}

}  // namespace wearcast::trees
