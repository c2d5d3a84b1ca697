#include "wearcast/numeric/fourier.hpp"

#include <cmath>
#include <complex>
#include <numbers>

#include "support/catch.hpp"
#include "support/support.hpp"
#include "wearcast/core/random.hpp"

namespace wearcast::test {
namespace {

std::vector<double> random_values(std::size_t length) {
  const Random random(11, Purpose::sensor_noise);
  return generate(length, [&](std::size_t i) { return random.uniform(length, i) - 0.3; });
}

std::complex<double> term_by_definition(const std::vector<double>& values, std::size_t k) {
  std::complex<long double> sum;
  for (std::size_t j = 0; j < values.size(); ++j) {
    const long double turns =
        static_cast<long double>(j * k % values.size()) / static_cast<long double>(values.size());
    sum +=
        static_cast<long double>(values[j]) * std::polar(1.0L, -2 * std::numbers::pi_v<long double> * turns);
  }
  return {static_cast<double>(sum.real()), static_cast<double>(sum.imag())};
}

TEST_CASE("the Fourier transform follows its definition at any length, and its inverse undoes it") {
  // Short ones, fast ones with each radix, and primes, odd and doubled.
  const std::size_t length =
      GENERATE(range(1U, 70U), values({96U, 160U, 480U, 1024U, 2560U, 7200U, 1009U, 2018U, 30011U}));
  CAPTURE(length);
  const std::vector<double> values = random_values(length);
  numeric::RealFourier fourier(length);
  numeric::ComplexArray spectrum;
  fourier.forward(values, spectrum);
  REQUIRE(spectrum.size() == length / 2 + 1);
  double error = 0;
  for (std::size_t step = 0; step <= 34; ++step) {
    const std::size_t k = step * (length / 2) / 34;
    error = std::max(error, std::abs(std::complex(spectrum.real[k], spectrum.imaginary[k]) -
                                     term_by_definition(values, k)));
  }
  CHECK(error < 1e-15 * static_cast<double>(length));

  std::vector<double> again(length);
  fourier.inverse(spectrum, again);
  error = 0;
  for (std::size_t j = 0; j < length; ++j) error = std::max(error, std::abs(again[j] - values[j]));
  CHECK(error < 1e-14);
}

TEST_CASE("the Fourier transform has the same bits on every instruction set") {
  const std::vector<double> values = random_values(GENERATE(1920U, 5001U));
  const auto transform = [&] {
    numeric::ComplexArray spectrum;
    numeric::RealFourier(values.size()).forward(values, spectrum);
    return std::pair(spectrum.real, spectrum.imaginary);
  };
  const auto expected = transform();
  on_each_simd_target([&](const std::string& /*target*/) { CHECK((transform() == expected)); });
}

}  // namespace
}  // namespace wearcast::test
