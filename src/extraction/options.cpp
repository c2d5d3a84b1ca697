#include "wearcast/extraction/options.hpp"

#include <algorithm>
#include <cmath>

#include "wearcast/core/error.hpp"

namespace wearcast {
namespace {

constexpr std::int64_t kMostBands = 1000;
constexpr std::int64_t kMostHarmonics = 100;

void check_frequencies(const char* option, std::span<const double> frequencies) {
  const auto is_valid = [](double frequency) { return frequency >= 0 && std::isfinite(frequency); };
  if (frequencies.size() < 2 || !std::ranges::all_of(frequencies, is_valid) ||
      std::ranges::adjacent_find(frequencies, std::greater_equal()) != frequencies.end())
    throw input_error("{} needs rising frequencies from 0 up, as in 50,400.", spell_option(option));
}

void check_range(const char* option, const std::optional<FrequencyRange>& range) {
  if (range) check_frequencies(option, std::array{range->low, range->high});
}

}  // namespace

void check_options(const ExtractOptions& options) {
  const SpectrumSettings& spectrum = options.spectrum;
  if (options.window < 0 || options.window == 1) throw input_error("[[window]] needs at least 2 rows.");
  if (!(options.rate >= 0 && std::isfinite(options.rate)) || !(spectrum.rate_of_bands >= 0))
    throw input_error("[[rate]] must be a positive number of samples per second.");
  if (!(options.middle_share > 0 && options.middle_share <= 1))
    throw input_error("[[steady]] takes auto, or a share above 0 and up to 1, as in 0.8.");
  if (options.window > 0 && (options.finds_steady_part || options.middle_share < 1))
    throw input_error("[[steady]] is for whole cuts, and cannot be used with [[window]].");
  if (spectrum.bands < 0 || std::max(spectrum.bands, std::ssize(spectrum.band_edges) - 1) > kMostBands)
    throw input_error("[[bands]] takes from 0 to {} bands.", kMostBands);
  if (!spectrum.band_edges.empty()) check_frequencies("bands", spectrum.band_edges);
  check_range("envelope-band", spectrum.envelope_band);
  check_range("envelope-range", spectrum.envelope_range);
  if (spectrum.harmonics < 0 || spectrum.harmonics > kMostHarmonics)
    throw input_error("[[harmonics]] takes a whole number from 1 to {}.", kMostHarmonics);
  if (options.spindle_speed.empty() != options.teeth.empty() ||
      (spectrum.harmonics > 0 && options.teeth.empty()))
    throw input_error("The tooth-passing frequency needs both [[spindle-speed]] and [[teeth]].");
}

}  // namespace wearcast
