// Setting a column's cells from a file that stores numbers and times in binary.
#pragma once

#include <cmath>
#include <limits>
#include <string>
#include <type_traits>

#include "cells/column_builder.hpp"

namespace wearcast::io {

/// Each type is spelled as itself, so that a 64-bit integer keeps its digits and 0.1f gains none.
template <class Number>
std::string spell_number(Number number) {
  // Adding 0 turns -0 into 0.
  return std::isnan(number) ? "" : fmt::format("{}", number + 0);
}

/// `number_at(i)` is the value of the i-th of the `rows`, in the file's own type. NaN is a gap.
void set_typed_numbers(ColumnBuilder& builder, RowRange rows, const auto& number_at) {
  if (!builder.reads_text()) {
    return builder.set_numbers(rows, std::is_integral_v<decltype(number_at(0))>,
                               [&](std::span<double> values) {
                                 for (std::size_t i = 0; i < values.size(); ++i)
                                   values[i] = static_cast<double>(number_at(i));
                               });
  }
  std::string spelling;
  for (std::size_t i = 0; i < rows.count; ++i) {
    const auto number = number_at(i);
    if (i == 0 || number != number_at(i - 1)) spelling = spell_number(number);
    if (std::isinf(number)) {
      builder.set_infinite(rows.first + i, static_cast<double>(number));
    } else {
      builder.set_cell(rows.first + i, spelling);
    }
  }
}

/// NumPy's "not a time".
inline constexpr std::int64_t kNoTicks = std::numeric_limits<std::int64_t>::min();

/// Sets a time since 1970 or, without a clock, a length of time in seconds. A tick is a nanosecond or a whole
/// number of microseconds. Returns false for a time too far off to be one.
[[nodiscard]] inline bool set_ticks(ColumnBuilder& builder, std::size_t row, std::int64_t ticks,
                                    std::int64_t tick_nanoseconds, Clock clock) {
  // About the year 8000.
  constexpr double kLatestNanoseconds = 2e20;
  if (ticks == kNoTicks) {
    builder.set_cell(row, "");
    return true;
  }
  if (std::abs(static_cast<double>(ticks) * static_cast<double>(tick_nanoseconds)) > kLatestNanoseconds)
    return false;
  const double seconds =
      seconds_of_microseconds(tick_nanoseconds == 1 ? ticks / 1000 : ticks * (tick_nanoseconds / 1000));
  if (clock == Clock::none) {
    // The times of fast samples need their nanoseconds.
    builder.set_cell(row, spell_number(tick_nanoseconds == 1 ? static_cast<double>(ticks) / 1e9 : seconds));
  } else {
    builder.set_time(row, seconds, clock);
  }
  return true;
}

/// The value of an IEEE float of 16 bits.
inline float half_float(std::uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  float size = std::ldexp(static_cast<float>(exponent > 0 ? 1024 + fraction : 2 * fraction), exponent - 25);
  if (exponent == 31)
    size = fraction == 0 ? std::numeric_limits<float>::infinity() : std::numeric_limits<float>::quiet_NaN();
  return bits >> 15 == 0 ? size : -size;
}

/// `subject` names the file and the column, and `type` what the column holds.
inline Error column_type_error(std::string_view subject, std::string_view type) {
  return input_error("{}: it holds {}. Save it as numbers, booleans, times or strings, or leave it out.",
                     subject, type);
}

}  // namespace wearcast::io
