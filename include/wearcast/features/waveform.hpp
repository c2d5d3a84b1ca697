// From the evenly spaced samples of one signal to a few numbers. docs/signals.md defines each.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "wearcast/numeric/fourier.hpp"
#include "wearcast/table/share.hpp"

namespace wearcast {

/// Both ends belong to it.
struct FrequencyRange {
  double low = 0;
  double high = std::numeric_limits<double>::infinity();

  bool holds(double frequency) const { return frequency >= low && frequency <= high; }
};

struct SpectrumSettings {
  /// The number of equal bands up to half the sampling rate.
  std::int64_t bands = 8;
  /// If not empty, these take their place.
  std::vector<double> band_edges;
  /// If positive, the equal bands are those of this rate, also for a signal that has another.
  double rate_of_bands = 0;
  /// The frequencies that pass before the envelope is taken. By default, all.
  std::optional<FrequencyRange> envelope_band;
  /// Where to look for the peak in the envelope's spectrum.
  std::optional<FrequencyRange> envelope_range;
  /// How many multiples of the tooth-passing frequency to measure.
  std::int64_t harmonics = 0;
};

/// Whether two sampling rates are close enough to have the same bands.
bool are_same_rate(double one, double other);

/// From the first sample to the last. Signals of different lengths in one file end in gaps.
std::span<const double> without_outer_gaps(std::span<const double> samples);

class WaveformAnalyzer {
 public:
  explicit WaveformAnalyzer(SpectrumSettings settings);

  /// mean, sd, rms and so on.
  const std::vector<std::string>& names() const { return names_; }

  /// Appends a value for each of the names, which is missing where it is not defined. Returns the number of
  /// gaps between the first and the last sample.
  std::size_t measure(std::span<const double> samples, double rate, double tooth_frequency,
                      std::vector<double>& features);

 private:
  void add_spectral(double rate, double tooth_frequency, std::vector<double>& features);
  void add_bands(double rate, std::vector<double>& features) const;
  void add_harmonics(double rate, double tooth_frequency, std::vector<double>& features) const;
  double envelope_frequency(double rate);
  /// Sets `spectrum_` and `power_`.
  void take_spectrum(std::span<const double> values);
  double frequency(std::size_t line, double rate) const;
  /// The first line above 0 Hz that is at this frequency or higher, or else the end of the lines.
  std::size_t first_line_from(double least, double rate) const;
  RowRange lines_in(FrequencyRange range, double rate) const;
  double peak_in(FrequencyRange range, double rate) const;
  double power_in(RowRange lines) const;

  SpectrumSettings settings_;
  std::vector<std::string> names_;
  /// Kept for the next signal, which usually has the same length.
  std::optional<numeric::RealFourier> fourier_;
  Buffer<double> centred_;
  Buffer<double> quadrature_;
  numeric::ComplexArray spectrum_;
  /// By spectral line, its part of the variance.
  Buffer<double> power_;
};

/// The samples of a cut without the time in the air, and without cutting in and out. The signals have the
/// same length. All of it is steady if none of them rises or falls at its ends.
RowRange find_steady_part(std::span<const std::span<const double>> signals);

}  // namespace wearcast
