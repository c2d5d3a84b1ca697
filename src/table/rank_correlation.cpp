#include <algorithm>
#include <cmath>
#include <numeric>

#include "wearcast/table/statistics.hpp"
#include "wearcast/table/table.hpp"

namespace wearcast {
namespace {

/// Equal values share the mean of their ranks, and the ranks' mean is 0.
std::vector<double> centred_ranks(const std::vector<double>& values) {
  std::vector<double> sorted = values;
  std::ranges::sort(sorted);
  std::vector<double> ranks;
  ranks.reserve(values.size());
  for (const double value : values) {
    const auto [first, last] = std::equal_range(sorted.begin(), sorted.end(), value);
    ranks.push_back(static_cast<double>((first - sorted.begin()) - (sorted.end() - last)));
  }
  return ranks;
}

}  // namespace

double rank_correlation(std::span<const double> first, std::span<const double> second) {
  std::vector<double> x;
  std::vector<double> y;
  for (std::size_t i = 0; i < first.size(); ++i) {
    if (is_missing(first[i]) || is_missing(second[i])) continue;
    x.push_back(first[i]);
    y.push_back(second[i]);
  }
  x = centred_ranks(x);
  y = centred_ranks(y);
  const auto dot = [](const auto& a, const auto& b) {
    return lane_sum(a.size(), [&](std::size_t i) { return a[i] * b[i]; });
  };
  return dot(x, y) / std::sqrt(dot(x, x) * dot(y, y));
}

}  // namespace wearcast
