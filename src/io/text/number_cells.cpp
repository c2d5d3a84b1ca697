#include "text/number_cells.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

#include "cells/cell_text.hpp"
#include "text/line_reader.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "text/number_cells.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// Highway reads this file once for each instruction set, and this part is for all of them.
#ifndef WEARCAST_NUMBER_CELLS_SHARED
#define WEARCAST_NUMBER_CELLS_SHARED
namespace wearcast::io {
namespace {

constexpr std::size_t kVectorBytes = 16;
static_assert(kVectorBytes < kLinePadding);

/// Returns the end of the number that starts the text, or null.
[[gnu::noinline, gnu::flatten]] const char* parse_any_number(const char* text, const char* end, char mark,
                                                             double& value) {
  const auto [stop, failure] = fast_float::from_chars_advanced(
      text, end, value, fast_float::parse_options(fast_float::chars_format::general, mark));
  return failure == std::errc() && std::abs(value) < kExactIntegers ? stop : nullptr;
}

}  // namespace
}  // namespace wearcast::io
#endif

HWY_BEFORE_NAMESPACE();
namespace wearcast::io::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR

const char* parse_short_number(const char* /*text*/, const char* /*end*/, char /*closer*/, char /*mark*/,
                               double& /*value*/) {
  return nullptr;
}

#else

namespace hn = hwy::HWY_NAMESPACE;
using Bytes = hn::FixedTag<std::uint8_t, kVectorBytes>;

/// How to turn the bytes of a cell into a number.
struct alignas(2 * kVectorBytes) CellLayout {
  /// Moves the digits to the end of a vector, and leaves the mark out. 0x80 gives a zero.
  std::array<std::uint8_t, kVectorBytes> sources;
  /// By sign.
  std::array<double, 2> divisors;
};

/// By the length of a cell, and the place of its mark. Without a mark, that place is the length.
constexpr auto kLayouts = [] {
  std::array<std::array<CellLayout, kVectorBytes>, kVectorBytes> layouts{};
  for (std::size_t length = 0; length < kVectorBytes; ++length) {
    for (std::size_t mark = 0; mark <= length; ++mark) {
      CellLayout& layout = layouts[length][mark];
      layout.sources.fill(0x80);
      double power = 1;
      for (std::size_t place = length, target = kVectorBytes; place-- > 0;) {
        if (place != mark) layout.sources[--target] = static_cast<std::uint8_t>(place);
        if (place > mark) power *= 10;
      }
      layout.divisors = {power, -power};
    }
  }
  return layouts;
}();

/// A bit for each byte, with the first lowest.
HWY_INLINE unsigned bits_of(hn::Mask<Bytes> mask) {
  std::array<std::uint8_t, 8> bytes{};
  hn::StoreMaskBits(Bytes(), mask, bytes.data());
  return bytes[0] | unsigned{bytes[1]} << 8;
}

/// The number that 16 digits spell. Each step joins neighbours: digits into pairs, those into fours and
/// eights.
HWY_INLINE std::int64_t join_digits(hn::Vec<Bytes> digits) {
  const hn::Repartition<std::uint16_t, Bytes> d16;
  const hn::Repartition<std::uint32_t, Bytes> d32;
  const hn::Repartition<std::uint64_t, Bytes> d64;
  const auto pairs = hn::ShiftRight<8>(hn::Mul(hn::BitCast(d16, digits), hn::Set(d16, (10 << 8) + 1)));
  const auto fours = hn::ShiftRight<16>(hn::Mul(hn::BitCast(d32, pairs), hn::Set(d32, (100 << 16) + 1)));
  const auto eights =
      hn::Add(hn::MulEven(fours, hn::Set(d32, 10000)), hn::ShiftRight<32>(hn::BitCast(d64, fours)));
  return static_cast<std::int64_t>(hn::GetLane(eights) * 100'000'000 + hn::GetLane(hn::Shuffle01(eights)));
}

/// Parses a cell such as -12.3456 of up to 15 bytes, which ends at `closer` or at `end`. Returns that end, or
/// null for any other cell. The end comes from one comparison, so the CPU can start on the next cell at once.
///
/// The digits and the power of ten are both exact as doubles, so their quotient is the nearest double to the
/// number (Clinger 1990), as from any correct parser.
HWY_INLINE const char* parse_short_number(const char* text, const char* end, char closer, char mark,
                                          double& value) {
  const Bytes d;
  const auto bytes = hn::LoadU(d, reinterpret_cast<const std::uint8_t*>(text));
  const auto places_of = [&](char letter) HWY_ATTR {
    return bits_of(hn::Eq(bytes, hn::Set(d, static_cast<std::uint8_t>(letter))));
  };
  const auto length = std::min<std::size_t>(
      static_cast<std::size_t>(std::countr_zero(places_of(closer) | 1U << kVectorBytes)),
      static_cast<std::size_t>(end - text));
  if (length == kVectorBytes || std::endian::native != std::endian::little) return nullptr;

  const unsigned cell = (1U << length) - 1;
  const unsigned sign = text[0] == '-' ? 1 : 0;
  const auto mark_place = static_cast<std::size_t>(std::countr_zero(places_of(mark) | ~cell));
  const auto digits = hn::Sub(bytes, hn::Set(d, '0'));
  const auto is_digit = hn::Eq(hn::Min(digits, hn::Set(d, 9)), digits);
  const unsigned wanted_digits = cell & ~(sign | 1U << mark_place);
  if (wanted_digits == 0 || (wanted_digits & ~bits_of(is_digit)) != 0) return nullptr;

  const CellLayout& layout = kLayouts[length][mark_place];
  const auto aligned =
      hn::TableLookupBytesOr0(hn::IfThenElseZero(is_digit, digits), hn::Load(d, layout.sources.data()));
  value = static_cast<double>(join_digits(aligned)) / layout.divisors[sign];
  return text + length;
}

#endif

HWY_INLINE const char* parse_number(const char* text, const char* end, char closer, NumberCellFormat format,
                                    double& value) {
  // Both digits are tested at once, since the CPU would often guess a branch on the first alone wrong.
  const int pair = static_cast<unsigned char>(text[0]) << 8 | static_cast<unsigned char>(text[1]);
  if (format.keeps_leading_zeros && pair >= ('0' << 8 | '0') && pair <= ('0' << 8 | '9')) return nullptr;
  const char* stop = parse_short_number(text, end, closer, format.decimal_mark, value);
  return stop != nullptr ? stop : parse_any_number(text, end, format.decimal_mark, value);
}

NumberRun parse_number_cells(std::string_view text, NumberCellFormat format, double* const* columns,
                             std::size_t row) {
  const char* end = text.data() + text.size();
  NumberRun run;
  for (const char* next = text.data(); next < end && columns[run.cells] != nullptr; next = run.end + 1) {
    double& value = columns[run.cells][row];
    const char* stop = nullptr;
    if (*next != '"') {
      stop = parse_number(next, end, format.separator, format, value);
    } else if (const char* quote = parse_number(next + 1, end, '"', format, value);
               quote != nullptr && quote != end && *quote == '"') {
      stop = quote + 1;
    }
    if (stop == nullptr || (stop != end && *stop != format.separator)) break;
    run = {run.cells + 1, stop};
  }
  return run;
}

}  // namespace
}  // namespace wearcast::io::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wearcast::io {

HWY_EXPORT(parse_number_cells);

NumberRun parse_number_cells(std::string_view text, NumberCellFormat format, double* const* columns,
                             std::size_t row) {
  return HWY_DYNAMIC_DISPATCH(parse_number_cells)(text, format, columns, row);
}

}  // namespace wearcast::io
#endif
