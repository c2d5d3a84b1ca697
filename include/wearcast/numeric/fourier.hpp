#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "wearcast/core/buffer.hpp"

namespace wearcast::numeric {

/// Complex numbers, with their parts in separate arrays.
struct ComplexArray {
  Buffer<double> real;
  Buffer<double> imaginary;

  std::size_t size() const { return real.size(); }
  void resize(std::size_t count) {
    real.resize(count);
    imaginary.resize(count);
  }
};

/// The discrete Fourier transform of real values, of any length, in time n log n. Every CPU gives the same
/// bits.
class RealFourier {
 public:
  explicit RealFourier(std::size_t length);
  RealFourier(RealFourier&&) noexcept;
  RealFourier& operator=(RealFourier&&) noexcept;
  ~RealFourier();

  std::size_t length() const;
  /// As NumPy's `rfft`: the terms from 0 to half the length.
  void forward(std::span<const double> values, ComplexArray& spectrum);
  /// As NumPy's `irfft`. It overwrites the spectrum.
  void inverse(ComplexArray& spectrum, std::span<double> values);

 private:
  struct Plan;
  std::unique_ptr<Plan> plan_;
};

}  // namespace wearcast::numeric
