#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "wearcast/core/random.hpp"

namespace wearcast::trees {

/// Equal cells over a range, with the values beyond it in the first and the last.
struct Grid {
  static constexpr std::int32_t kCells = 4096;
  /// Halved, since the difference of two doubles may overflow.
  double half_origin = 0;
  double scale = 0;
};

/// The random words of one counter serve this many rows.
inline constexpr std::size_t kRowsPerDraw = 8;

/// Where a channel's sum is in a word.
struct WordField {
  int shift = 0;
  int bits = 0;
  bool is_signed = false;
  /// The field counts in 2 to this power.
  int low = 0;
};

/// Plain loops over arrays, compiled for each instruction set. Each element is computed on its own, so the
/// results are the same at any vector width.
struct DenseLoops {
  /// The largest `|value - centre|`, or 0 if there is no value.
  double (*largest_distance)(std::span<const double> values, double centre);
  std::int32_t (*largest_magnitude)(std::span<const std::int32_t> values);
  /// The number of values whose magnitude is below `limit`.
  std::int64_t (*count_below)(std::span<const std::int32_t> values, std::int32_t limit);
  /// Writes `value * scale`, rounded with ties to even. A result that does not fit is meaningless.
  void (*round_to_integers)(std::span<const double> values, double scale, std::int32_t* integers);
  /// A larger value never gets an earlier cell, whatever the rounding. A missing one gets `Grid::kCells`.
  void (*find_cells)(Grid grid, std::span<const double> values, std::int32_t* cells);

  /// Draws the weights of a block of rows, from the counter `first` on. A 16-bit draw's weight is the number
  /// of `limits` that it is above.
  void (*draw_weights)(Random random, std::uint64_t stream, std::uint64_t first,
                       std::span<const std::uint16_t> limits, std::uint8_t* weights);

  // Both add `table[slots[i]]` to `totals[i]`.
  void (*add_doubles)(const double* table, const std::uint8_t* slots, std::size_t count, double* totals);
  void (*add_integers)(const std::int32_t* table, const std::uint8_t* slots, std::size_t count,
                       std::int32_t* totals);

  void (*subtract)(std::int64_t* words, const std::int64_t* other, std::size_t count);
  /// Subtracts the two halves of packed words. `rows` may be null.
  void (*subtract_packed)(std::span<const std::int64_t> packed, std::int64_t* sums, std::int64_t* rows);
  /// Adds packed words, with `shift` added to each row's target. Without `rows`, the `sums` are packed too.
  void (*add_shifted)(std::span<const std::int64_t> packed, std::int32_t shift, std::int64_t* sums,
                      std::int64_t* rows);
  /// Adds each integer to a field, rounded up or down to its unit by the draws from `first_draw` on, so that
  /// the errors cancel in sums. Rounding to the nearest would give all rows of one weight the same error,
  /// which would pass for a split. In a field without a sign, a positive integer stays positive.
  void (*insert_field)(const std::int32_t* integers, WordField field, std::uint32_t first_draw,
                       std::span<std::int64_t> words);
  void (*multiply_words)(const std::uint8_t* factors, std::span<std::int64_t> words);
  /// Adds each word's field, and its bits in `kept`.
  void (*extract_field)(std::span<const std::int64_t> words, WordField field, std::int64_t kept,
                        std::int64_t* sums);
  void (*add_masked)(std::span<const std::int64_t> words, std::int64_t mask, std::int64_t* sums);
  void (*unpack_to_doubles)(const std::int64_t* packed, std::size_t count, double* sums, double* rows);

  // The two steps of `SquaredError::gains`. The first sets each contrast to
  // `contrast * carried + (left_sum * rows - sum * left_rows)`.
  void (*add_contrasts)(const double* left_sums, const double* left_rows, std::size_t count, double sum,
                        double rows, double carried, double* contrasts);
  void (*contrasts_to_gains)(const double* left_rows, std::size_t count, double rows, double* contrasts);

  /// Word i gets the `cell_of` byte i of each of the four arrays, the first lowest.
  void (*interleave_cells)(std::array<const std::uint8_t*, 4> bytes, std::size_t count, std::uint32_t* words);
};

/// The loops for this CPU.
const DenseLoops& dense_loops();

inline double largest_distance(std::span<const double> values, double centre = 0) {
  return dense_loops().largest_distance(values, centre);
}

}  // namespace wearcast::trees
