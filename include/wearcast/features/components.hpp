#pragma once

#include <span>
#include <string>
#include <vector>

#include "wearcast/features/design.hpp"

namespace wearcast {

inline constexpr std::size_t kMostComponentInputs = 2000;

/// Principal components, by falling variance.
struct Components {
  /// By input.
  std::vector<double> means;
  /// By component, then input. Each has length 1, and its largest element is positive.
  std::vector<std::vector<double>> loadings;
  /// By component, its share of the inputs' variance.
  std::vector<double> shares;

  std::size_t size() const { return loadings.size(); }
  /// A column for each component.
  std::vector<Buffer<double>> scores(std::span<const Feature> inputs, std::size_t rows) const;
};

/// Collective. `wanted` is a count or, below 1, the share of the variance to keep. Components without
/// variance are never kept. The inputs have no gaps.
Components fit_components(const Communicator& comm, std::span<const Feature> inputs, const RowMask& rows,
                          double wanted);

}  // namespace wearcast
