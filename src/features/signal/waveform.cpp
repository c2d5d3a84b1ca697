// The statistics in the time domain. Those of the spectrum are in spectrum.cpp.
#include "wearcast/features/waveform.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "wearcast/core/exact_sum.hpp"
#include "wearcast/core/format.hpp"
#include "wearcast/table/table.hpp"

namespace wearcast {
namespace {

/// Writes the samples less their mean, with 0 for a gap, and appends the statistics.
void add_statistics(std::span<const double> samples, double count, Buffer<double>& centred,
                    std::vector<double>& features) {
  double least = samples[0];
  double most = samples[0];
  for (const double sample : samples) {
    least = std::min(least, sample);
    most = std::max(most, sample);
  }
  // Summing from the first sample keeps the mean of a constant signal exact.
  const auto offset_of = [&, first = samples[0]](std::size_t i) {
    return is_missing(samples[i]) ? 0 : samples[i] - first;
  };
  const double mean = samples[0] + lane_sum(samples.size(), offset_of) / count;
  centred.resize(samples.size());
  std::ranges::transform(samples, centred.begin(),
                         [mean](double sample) { return is_missing(sample) ? 0 : sample - mean; });
  const auto moment = [&](auto power) {
    return lane_sum(centred.size(),
                    [&, values = centred.data()](std::size_t i) { return power(values[i]); }) /
           count;
  };
  const double variance = moment([](double x) { return x * x; });
  const double third = moment([](double x) { return x * x * x; });
  const double fourth = moment([](double x) { return (x * x) * (x * x); });
  const double rms = std::sqrt(mean * mean + variance);
  features.insert(features.end(), {mean, std::sqrt(variance * count / (count - 1)), rms, most - least,
                                   third / (variance * std::sqrt(variance)),
                                   fourth / (variance * variance) - 3, std::max(most, -least) / rms});
}

/// Draws a straight line across each run of gaps.
void bridge_gaps(std::span<const double> samples, std::span<double> centred) {
  for (std::size_t before = 0, after = 1; after < samples.size(); ++after) {
    if (is_missing(samples[after])) continue;
    const double step = (centred[after] - centred[before]) / static_cast<double>(after - before);
    for (std::size_t i = before + 1; i < after; ++i)
      centred[i] = centred[before] + step * static_cast<double>(i - before);
    before = after;
  }
}

}  // namespace

std::span<const double> without_outer_gaps(std::span<const double> samples) {
  while (!samples.empty() && is_missing(samples.back())) samples = samples.first(samples.size() - 1);
  return {std::ranges::find_if_not(samples, is_missing), samples.end()};
}

WaveformAnalyzer::WaveformAnalyzer(SpectrumSettings settings)
    : settings_(std::move(settings)), names_{"mean",     "sd",    "rms",      "peak_to_peak",  "skewness",
                                             "kurtosis", "crest", "centroid", "peak_frequency"} {
  if (!settings_.band_edges.empty()) settings_.bands = std::ssize(settings_.band_edges) - 1;
  for (std::int64_t band = 1; band <= settings_.bands; ++band) names_.push_back(fmt::format("band{}", band));
  for (std::int64_t harmonic = 1; harmonic <= settings_.harmonics; ++harmonic)
    names_.push_back(fmt::format("tooth{}", harmonic));
  names_.emplace_back("envelope_frequency");
}

std::size_t WaveformAnalyzer::measure(std::span<const double> samples, double rate, double tooth_frequency,
                                      std::vector<double>& features) {
  // With more than a tenth of the samples missing, a spectrum would show the gaps rather than the signal.
  constexpr std::size_t kSamplesPerGap = 10;
  const std::size_t first = features.size();
  samples = without_outer_gaps(samples);
  const auto gaps = static_cast<std::size_t>(
      std::ranges::count_if(samples, [](double sample) { return is_missing(sample); }));
  if (!samples.empty())
    add_statistics(samples, static_cast<double>(samples.size() - gaps), centred_, features);
  if (samples.size() > 1 && gaps * kSamplesPerGap <= samples.size()) {
    if (gaps > 0) bridge_gaps(samples, centred_);
    add_spectral(rate, tooth_frequency, features);
  }
  features.resize(first + names_.size(), kMissing);
  for (double& value : std::span(features).subspan(first)) value = std::isfinite(value) ? value : kMissing;
  return gaps;
}

}  // namespace wearcast
