#include "fourier/unit_roots.hpp"

#include <bit>
#include <numbers>
#include <utility>

namespace wearcast::numeric {
namespace {

/// The cosine and sine of an angle up to pi / 4, by Taylor's series.
Complex small_rotation(double angle) {
  const double square = angle * angle;
  double cosine = 1;
  double sine = 1;
  for (int power = 18; power > 0; power -= 2) {
    cosine = 1 - cosine * square / (power * (power - 1));
    sine = 1 - sine * square / (power * (power + 1));
  }
  return {cosine, sine * angle};
}

/// The angle is reduced in integers, which loses no digits.
Complex unit_root(std::uint64_t k, std::uint64_t order) {
  const std::uint64_t quarter_turns = 4 * k / order;
  const std::uint64_t rest = 4 * k % order;
  const bool is_past_middle = 2 * rest > order;
  Complex root = small_rotation(static_cast<double>(is_past_middle ? order - rest : rest) /
                                static_cast<double>(order) * (std::numbers::pi / 2));
  if (is_past_middle) std::swap(root.real, root.imaginary);
  for (std::uint64_t turn = 0; turn < quarter_turns; ++turn) root = {-root.imaginary, root.real};
  return {root.real, -root.imaginary};
}

}  // namespace

UnitRoots::UnitRoots(std::uint64_t order) : shift_(static_cast<int>(std::bit_width(order)) / 2) {
  const std::uint64_t step = std::uint64_t{1} << shift_;
  for (std::uint64_t k = 0; k < step; ++k) fine_.push_back(unit_root(k, order));
  for (std::uint64_t k = 0; k < order; k += step) coarse_.push_back(unit_root(k, order));
}

}  // namespace wearcast::numeric
