#include "trees/binned_rows.hpp"

#include <vector>

namespace wearcast {

BinnedRows::BinnedRows(const Design& design, const RowMask& mask, std::span<const FeatureBins> bins)
    : rows_(static_cast<std::size_t>(std::ranges::count(mask, 1))), features_(bins.size()) {
  // Zeroed, because vectors read past the last row.
  bins_.resize(tiles() * features_ * kColumnStride, 0);
  std::vector<double> scratch(kTileRows);
  for (std::size_t feature = 0; feature < features_; ++feature) {
    const BinFinder finder(bins[feature]);
    std::size_t row = 0;
    for (std::size_t first = 0; first < mask.size(); first += kTileRows) {
      const RowRange range{first, std::min(kTileRows, mask.size() - first)};
      std::span<const double> values = design.features[feature].read(range, scratch.data());
      if (rows_ < mask.size()) values = {scratch.data(), keep_masked(values, &mask[first], scratch.data())};
      while (!values.empty()) {
        const std::size_t count = std::min(values.size(), kTileRows - row % kTileRows);
        finder.find(values.first(count), &bins_[offset(row, feature)]);
        values = values.subspan(count);
        row += count;
      }
    }
  }
}

}  // namespace wearcast
