#include <algorithm>
#include <cmath>
#include <ranges>

#include "wearcast/core/exact_sum.hpp"
#include "wearcast/features/waveform.hpp"
#include "wearcast/table/table.hpp"

namespace wearcast {

bool are_same_rate(double one, double other) { return std::abs(one - other) <= 0.01 * std::max(one, other); }

void WaveformAnalyzer::add_spectral(double rate, double tooth_frequency, std::vector<double>& features) {
  if (!fourier_ || fourier_->length() != centred_.size()) fourier_.emplace(centred_.size());
  take_spectrum(centred_);
  const double moment =
      lane_sum(power_.size(), [&](std::size_t line) { return static_cast<double>(line) * power_[line]; });
  features.push_back(frequency(1, rate) * moment / power_in({0, power_.size()}));
  features.push_back(peak_in({}, rate));
  add_bands(rate, features);
  add_harmonics(rate, tooth_frequency, features);
  features.push_back(envelope_frequency(rate));
}

void WaveformAnalyzer::take_spectrum(std::span<const double> values) {
  fourier_.value().forward(values, spectrum_);
  const auto length = static_cast<double>(values.size());
  // Each line also stands for its mirror image, unless it is its own.
  const double scale = 2 / (length * length);
  power_.resize(spectrum_.size());
  std::ranges::transform(
      spectrum_.real, spectrum_.imaginary, power_.begin(),
      [scale](double real, double imaginary) { return (real * real + imaginary * imaginary) * scale; });
  power_[0] = 0;
  if (values.size() % 2 == 0) power_.back() /= 2;
}

double WaveformAnalyzer::frequency(std::size_t line, double rate) const {
  return static_cast<double>(line) * rate / static_cast<double>(centred_.size());
}

std::size_t WaveformAnalyzer::first_line_from(double least, double rate) const {
  const double line = std::ceil(least * static_cast<double>(centred_.size()) / rate);
  return static_cast<std::size_t>(std::clamp(line, 1.0, static_cast<double>(power_.size())));
}

RowRange WaveformAnalyzer::lines_in(FrequencyRange range, double rate) const {
  const std::size_t first = first_line_from(range.low, rate);
  std::size_t end = first_line_from(range.high, rate);
  if (end < power_.size() && range.holds(frequency(end, rate))) ++end;
  return {first, end - first};
}

double WaveformAnalyzer::power_in(RowRange lines) const {
  return lane_sum(lines.count, [&](std::size_t i) { return power_[lines.first + i]; });
}

double WaveformAnalyzer::peak_in(FrequencyRange range, double rate) const {
  const RowRange lines = lines_in(range, rate);
  const auto searched = std::span(power_).subspan(lines.first, lines.count);
  const auto peak = std::ranges::max_element(searched);
  if (searched.empty() || !(*peak > 0)) return kMissing;
  return frequency(lines.first + static_cast<std::size_t>(peak - searched.begin()), rate);
}

void WaveformAnalyzer::add_bands(double rate, std::vector<double>& features) const {
  const auto bands = static_cast<std::size_t>(settings_.bands);
  const bool are_given = !settings_.band_edges.empty();
  const bool are_own =
      !are_given && (settings_.rate_of_bands == 0 || are_same_rate(rate, settings_.rate_of_bands));
  // Equal bands of the signal's own rate have whole numbers as their edges at this one, so that no line on an
  // edge is lost to rounding.
  const double edge_rate = are_own ? 2 * static_cast<double>(bands) : rate;
  const auto edge = [&](std::size_t band) {
    const auto position = static_cast<double>(band);
    return are_given ? settings_.band_edges[band]
           : are_own ? position
                     : position * settings_.rate_of_bands / (2 * static_cast<double>(bands));
  };
  for (std::size_t band = 0; band < bands; ++band) {
    RowRange lines = lines_in({edge(band), edge(band + 1)}, edge_rate);
    const bool ends_the_spectrum = edge(band + 1) >= edge_rate / 2;
    if (band + 1 < bands && !ends_the_spectrum)
      lines.count = first_line_from(edge(band + 1), edge_rate) - lines.first;
    features.push_back(edge(band) < edge_rate / 2 ? power_in(lines) : kMissing);
  }
}

void WaveformAnalyzer::add_harmonics(double rate, double tooth_frequency,
                                     std::vector<double>& features) const {
  // A spindle under load runs a little slow, and a tone between two lines spreads to their neighbours.
  constexpr double kSpeedError = 0.02;
  constexpr double kLeastLines = 2;
  for (std::int64_t harmonic = 1; harmonic <= settings_.harmonics; ++harmonic) {
    const double centre = static_cast<double>(harmonic) * tooth_frequency;
    const double reach =
        std::min(std::max(kSpeedError * centre, kLeastLines * frequency(1, rate)), tooth_frequency / 2);
    const bool is_measured = tooth_frequency >= frequency(1, rate) && centre <= rate / 2;
    features.push_back(is_measured ? power_in(lines_in({centre - reach, centre + reach}, rate)) : kMissing);
  }
}

// The envelope is the magnitude of the analytic signal, whose imaginary part is the Hilbert transform.
double WaveformAnalyzer::envelope_frequency(double rate) {
  numeric::RealFourier& fourier = fourier_.value();
  const RowRange passed = lines_in(settings_.envelope_band.value_or(FrequencyRange()), rate);
  for (Buffer<double>* part : {&spectrum_.real, &spectrum_.imaginary}) {
    std::ranges::fill(std::span(*part).first(passed.first), 0.0);
    std::ranges::fill(std::span(*part).subspan(passed.first + passed.count), 0.0);
  }
  if (settings_.envelope_band) {
    numeric::ComplexArray copy = spectrum_;
    fourier.inverse(copy, centred_);
  }
  // Times -i.
  std::swap(spectrum_.real, spectrum_.imaginary);
  for (double& value : spectrum_.imaginary) value = -value;
  quadrature_.resize(centred_.size());
  fourier.inverse(spectrum_, quadrature_);
  std::ranges::transform(centred_, quadrature_, quadrature_.begin(), [](double real, double imaginary) {
    return std::sqrt(real * real + imaginary * imaginary);
  });
  take_spectrum(quadrature_);
  return peak_in(settings_.envelope_range.value_or(FrequencyRange()), rate);
}

}  // namespace wearcast
