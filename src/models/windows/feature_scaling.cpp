#include "windows/feature_scaling.hpp"

#include <array>
#include <cmath>

#include "wearcast/core/json.hpp"
#include "wearcast/table/quantiles.hpp"

namespace wearcast {

std::optional<CentreAndSpread> scale_without_outliers(const Communicator& comm, const BlockReader& column,
                                                      const RowMask& rows, const Moments& seen) {
  constexpr std::int64_t kFewestRows = 30;
  if (seen.count < kFewestRows) return std::nullopt;
  // At each end, a hundredth of the rows may be outliers, or two.
  const double tail = std::max(0.01, 2 / static_cast<double>(seen.count - 1));
  const double deviation = std::sqrt(seen.squares / static_cast<double>(seen.count));
  // This spares most columns the sort: their tails are too near to hold nearly all of the variance.
  const double farthest = std::max(seen.maximum - seen.mean, seen.mean - seen.minimum);
  if (std::isfinite(deviation) && farthest * std::sqrt(2 * tail) <= 0.9 * deviation) return std::nullopt;
  const std::vector<double> found = quantiles(comm, column, rows, std::array{tail, 0.5, 1 - tail});
  const double range = found[2] - found[0];
  if (!std::isnormal(range) || deviation < 3 * range) return std::nullopt;
  // That range of a normal distribution is about four deviations.
  return CentreAndSpread{found[1], range / 4};
}

FeatureScaling FeatureScaling::fit(const Communicator& comm, const Design& design, const RowMask& rows,
                                   Outliers outliers) {
  std::vector<BlockReader> readers;
  readers.reserve(design.features.size());
  for (std::size_t j = 0; j < design.features.size(); ++j) {
    if (!design.steps) {
      readers.push_back(design.features[j].reader());
      continue;
    }
    readers.emplace_back([&design, j](RowRange block, double* scratch) {
      for (std::size_t i = 0; i < block.count; ++i)
        scratch[i] = design.steps->at(design.windows[block.first + i].last)[j];
      return std::span<const double>(scratch, block.count);
    });
  }
  FeatureScaling scaling;
  for (const Moments& seen : moments(comm, readers, rows)) {
    const std::size_t j = scaling.offsets.size();
    const bool is_indicator = design.features[j].indicates && seen.minimum == 0 && seen.maximum == 1;
    CentreAndSpread scale{seen.mean, std::sqrt(seen.squares / static_cast<double>(seen.count))};
    if (outliers == Outliers::ignored && !is_indicator)
      scale = scale_without_outliers(comm, readers[j], rows, seen).value_or(scale);
    const bool varies = seen.minimum < seen.maximum && std::isnormal(scale.spread);
    scaling.offsets.push_back(scale.centre);
    scaling.factors.push_back(!varies ? 0 : is_indicator ? 1 : 1 / scale.spread);
  }
  return scaling;
}

FeatureScaling FeatureScaling::load(const Json& json, std::size_t features) {
  return {saved::list_at(json, "input_offsets", features).get<std::vector<double>>(),
          saved::list_at(json, "input_factors", features).get<std::vector<double>>()};
}

void FeatureScaling::save(Json& json) const {
  json["input_offsets"] = offsets;
  json["input_factors"] = factors;
}

}  // namespace wearcast
