#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace wearcast {

/// The order of day, month and year in a date such as 01/02/03.
enum class DateOrder : std::uint8_t { dmy, mdy, ymd };
inline constexpr std::array<std::string_view, 3> kDateOrderNames{"dmy", "mdy", "ymd"};

/// What a number of seconds counts from.
enum class Clock : std::uint8_t {
  /// A plain number, and no time.
  none,
  /// 1970-01-01 00:00, in a time zone that is not stated.
  local,
  utc,
  /// Midnight or the start of a recording: there is no date.
  time_of_day,
};

struct Timestamp {
  Clock clock = Clock::local;
  /// The reading in each `DateOrder`, or NaN if that gives no date. All are equal for an unambiguous date.
  std::array<double, 3> seconds{};
  /// Whether it has dots, or a month's name in the middle. By custom, both put the day first.
  bool dotted = false;

  double in(DateOrder order) const { return seconds[static_cast<std::size_t>(order)]; }
  /// Nothing if the orders that give a date disagree.
  std::optional<double> in_any_order() const;
};

/// Reads the spellings that docs/values.md lists, to the microsecond.
std::optional<Timestamp> parse_timestamp(std::string_view text);

/// How a column of times is written.
struct TimeFormat {
  static constexpr int kDateOnly = -1;

  Clock clock = Clock::none;
  /// The seconds' decimals: 0, 3, 6 or `kDateOnly`.
  int digits = 0;

  explicit operator bool() const { return clock != Clock::none; }
  bool operator==(const TimeFormat&) const = default;
};

/// The least `TimeFormat::digits` that show this time exactly.
int digits_needed(double seconds);
/// Formats as ISO 8601, with a space for the T.
std::string spell_time(double seconds, TimeFormat format);
/// The nearest double, as `parse_timestamp` gives it.
double seconds_of_microseconds(std::int64_t microseconds);

}  // namespace wearcast
