#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace wearcast::trees {

/// Equal cells over a range, with the values beyond it in the first and the last.
struct Grid {
  static constexpr std::int32_t kCells = 4096;
  /// Halved, since the difference of two doubles may overflow.
  double half_origin = 0;
  double scale = 0;
};

/// Plain loops over arrays, compiled for each instruction set. Each element is computed on its own, so the
/// results are the same at any vector width.
struct DenseLoops {
  /// The largest `|value - centre|`, or 0 if there is no value.
  double (*largest_distance)(std::span<const double> values, double centre);
  std::int32_t (*largest_magnitude)(std::span<const std::int32_t> values);
  /// Writes `value * scale`, rounded with ties to even. A result that does not fit is meaningless.
  void (*round_to_integers)(std::span<const double> values, double scale, std::int32_t* integers);
  /// A larger value never gets an earlier cell, whatever the rounding. A missing one gets `Grid::kCells`.
  void (*find_cells)(Grid grid, std::span<const double> values, std::int32_t* cells);

  // Both add `table[slots[i]]` to `totals[i]`.
  void (*add_doubles)(const double* table, const std::uint8_t* slots, std::size_t count, double* totals);
  void (*add_integers)(const std::int32_t* table, const std::uint8_t* slots, std::size_t count,
                       std::int32_t* totals);

  void (*subtract)(std::int64_t* words, const std::int64_t* other, std::size_t count);
  /// Adds the two halves of packed words if `flip` is 0, and subtracts them if it is -1. `rows` may be null.
  void (*add_unpacked)(const std::int64_t* packed, std::size_t count, std::int64_t flip, std::int64_t* sums,
                       std::int64_t* rows);
  void (*unpack_to_doubles)(const std::int64_t* packed, std::size_t count, double* sums, double* rows);

  // The two steps of `SquaredError::gains`. The first sets each contrast to
  // `contrast * carried + (left_sum * rows - sum * left_rows)`.
  void (*add_contrasts)(const double* left_sums, const double* left_rows, std::size_t count, double sum,
                        double rows, double carried, double* contrasts);
  void (*contrasts_to_gains)(const double* left_rows, std::size_t count, double rows, double* contrasts);

  /// Word i gets byte i of each of the four arrays, the first lowest.
  void (*interleave)(std::array<const std::uint8_t*, 4> bytes, std::size_t count, std::uint32_t* words);
};

/// The loops for this CPU.
const DenseLoops& dense_loops();

inline double largest_distance(std::span<const double> values, double centre = 0) {
  return dense_loops().largest_distance(values, centre);
}

}  // namespace wearcast::trees
