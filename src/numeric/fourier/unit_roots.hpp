#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace wearcast::numeric {

struct Complex {
  double real = 0;
  double imaginary = 0;

  Complex operator*(Complex other) const {
    return {real * other.real - imaginary * other.imaginary, real * other.imaginary + imaginary * other.real};
  }
};

/// exp(-2 pi i k / order), good to a few ulp and the same on every CPU, which glibc's sine is not. Each is
/// the product of two entries from tables as long as the root of the order.
class UnitRoots {
 public:
  explicit UnitRoots(std::uint64_t order);

  /// `k` is below the order.
  Complex operator[](std::uint64_t k) const { return coarse_[k >> shift_] * fine_[k & (fine_.size() - 1)]; }

 private:
  int shift_;
  std::vector<Complex> fine_;
  std::vector<Complex> coarse_;
};

}  // namespace wearcast::numeric
