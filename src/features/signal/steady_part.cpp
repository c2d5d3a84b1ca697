#include <algorithm>
#include <cmath>

#include "wearcast/core/exact_sum.hpp"
#include "wearcast/features/waveform.hpp"
#include "wearcast/table/table.hpp"

namespace wearcast {
namespace {

double quantile_of(std::vector<double> values, double probability) {
  const auto place =
      values.begin() + static_cast<std::ptrdiff_t>(probability * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, place);
  return *place;
}

/// The mean of `change(sample)` in one of several equal blocks, or 0 if that has only gaps.
double block_mean(std::span<const double> samples, std::size_t block, std::size_t blocks, auto change) {
  const auto own =
      samples.first(samples.size() * (block + 1) / blocks).subspan(samples.size() * block / blocks);
  const double count = lane_sum(own.size(), [&](std::size_t i) { return is_missing(own[i]) ? 0.0 : 1.0; });
  return lane_sum(own.size(), [&](std::size_t i) { return is_missing(own[i]) ? 0 : change(own[i]); }) /
         std::max(1.0, count);
}

/// Whether relative levels rise or fall in every quarter, as those of a temperature or a position do. A cut
/// has a plateau.
bool drifts_throughout(std::span<const double> levels) {
  constexpr double kLeastStep = 0.05;
  int steps = 0;
  for (std::size_t quarter = 0, last = levels.size() - 1; quarter < 4; ++quarter) {
    const double step = levels[last * (quarter + 1) / 4] - levels[last * quarter / 4];
    steps += (step > kLeastStep ? 1 : 0) - (step < -kLeastStep ? 1 : 0);
  }
  return std::abs(steps) == 4;
}

/// Each block's root mean square about the idle level, relative to that of the strongest blocks. It is empty
/// unless one end is far weaker than those, and it is more than a drift.
std::vector<double> activity_of(std::span<const double> samples, std::size_t blocks) {
  constexpr double kLeastContrast = 2;
  const auto same = [](double sample) { return sample; };
  // A recording may begin or end in the cut, where forces and currents are further from 0.
  const double idle =
      std::ranges::min({block_mean(samples, 0, blocks, same), block_mean(samples, blocks - 1, blocks, same)},
                       {}, [](double mean) { return std::abs(mean); });
  std::vector<double> levels(blocks);
  for (std::size_t block = 0; block < blocks; ++block)
    levels[block] = std::sqrt(block_mean(
        samples, block, blocks, [idle](double sample) { return (sample - idle) * (sample - idle); }));
  const double strong = quantile_of(levels, 0.9);
  if (!(strong > kLeastContrast * std::min(levels.front(), levels.back())) || !std::isfinite(strong))
    return {};
  for (double& level : levels) level /= strong;
  if (drifts_throughout(levels)) return {};
  return levels;
}

}  // namespace

RowRange find_steady_part(std::span<const std::span<const double>> signals) {
  constexpr std::size_t kMostBlocks = 100;
  constexpr std::size_t kFewestBlocks = 10;
  constexpr std::size_t kLeastBlockSamples = 32;
  constexpr double kSteadyShare = 0.9;
  const std::size_t samples = signals.front().size();
  const std::size_t blocks = std::min(kMostBlocks, samples / kLeastBlockSamples);
  if (blocks < kFewestBlocks) return {0, samples};
  std::vector<std::vector<double>> by_block(blocks);
  for (const std::span<const double> signal : signals) {
    const std::vector<double> levels = activity_of(signal, blocks);
    for (std::size_t block = 0; block < levels.size(); ++block) by_block[block].push_back(levels[block]);
  }
  if (by_block[0].empty()) return {0, samples};

  std::vector<double> levels(blocks);
  std::ranges::transform(by_block, levels.begin(),
                         [](const std::vector<double>& own) { return quantile_of(own, 0.5); });
  std::vector<double> in_cut = levels;
  std::erase_if(in_cut, [half = quantile_of(levels, 0.9) / 2](double level) { return level < half; });
  const auto is_steady = [least = kSteadyShare * quantile_of(in_cut, 0.5)](double level) {
    return level >= least;
  };
  auto first = static_cast<std::size_t>(std::ranges::find_if(levels, is_steady) - levels.begin());
  auto end =
      static_cast<std::size_t>(levels.rend() - std::find_if(levels.rbegin(), levels.rend(), is_steady));
  // The outermost of those blocks still hold the last of the ramps.
  if (first > 0 && end - first > 2) ++first;
  if (end < blocks && end - first > 2) --end;
  return {samples * first / blocks, samples * end / blocks - samples * first / blocks};
}

}  // namespace wearcast
