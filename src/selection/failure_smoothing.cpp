#include "failure_smoothing.hpp"

#include <algorithm>
#include <cmath>

#include "wearcast/core/special.hpp"

namespace wearcast::replacement {

std::vector<double> smoothed_failures(std::span<const double> settings, std::span<const double> shares,
                                      double failed_tools) {
  // Where the share rises, some tools' last safe setting has been passed.
  struct Rise {
    double place;
    double size;
  };
  const auto place_of = [&](std::size_t k) { return std::abs(settings[k] - settings[0]); };
  std::vector<Rise> rises;
  double total = 0;
  double mean = 0;
  for (std::size_t k = 1; k < shares.size(); ++k) {
    if (!(shares[k] > shares[k - 1])) continue;
    const Rise& rise =
        rises.emplace_back(Rise{(place_of(k - 1) + place_of(k)) / 2, shares[k] - shares[k - 1]});
    total += rise.size;
    mean += rise.size / total * (rise.place - mean);
  }
  std::vector<double> smoothed(shares.begin(), shares.end());
  if (rises.size() < 2 || failed_tools < 2) return smoothed;
  double variance = 0;
  for (const auto [place, size] : rises) variance += size / total * (place - mean) * (place - mean);
  variance *= failed_tools / (failed_tools - 1);
  // The normal reference rule for a distribution function.
  const double bandwidth = std::sqrt(variance) * portable_pow(4 / failed_tools, 1.0 / 3);
  for (std::size_t k = 0; k < shares.size(); ++k) {
    smoothed[k] = shares[0];
    for (const auto [place, size] : rises) {
      const double z = (place_of(k) - place) / bandwidth;
      const double tail = normal_p_value(z) / 2;
      smoothed[k] += size * (z < 0 ? tail : 1 - tail);
    }
  }
  return smoothed;
}

}  // namespace wearcast::replacement
