#include "windows/feature_scaling.hpp"

#include <cmath>

#include "wearcast/core/json.hpp"

namespace wearcast {

FeatureScaling FeatureScaling::fit(const Communicator& comm, const Design& design, const RowMask& rows) {
  std::vector<BlockReader> readers;
  readers.reserve(design.features.size());
  for (std::size_t j = 0; j < design.features.size(); ++j) {
    readers.emplace_back([&design, j](RowRange block, double* scratch) {
      for (std::size_t i = 0; i < block.count; ++i)
        scratch[i] = design.steps->at(design.windows[block.first + i].last)[j];
      return std::span<const double>(scratch, block.count);
    });
  }
  FeatureScaling scaling;
  for (const Moments& seen : moments(comm, readers, rows)) {
    const Feature& feature = design.features[scaling.offsets.size()];
    const bool is_indicator = feature.indicates && seen.minimum == 0 && seen.maximum == 1;
    const double spread = std::sqrt(seen.squares / static_cast<double>(seen.count));
    const bool varies = seen.minimum < seen.maximum && std::isnormal(spread);
    scaling.offsets.push_back(seen.mean);
    scaling.factors.push_back(!varies ? 0 : is_indicator ? 1 : 1 / spread);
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
