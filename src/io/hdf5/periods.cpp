#include "hdf5/periods.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <limits>
#include <string_view>
#include <utility>

namespace wearcast::io {
namespace {

using Unit = Period::Unit;

/// By the names of pandas' classes. A multiple, as in "15min", does not change how periods are numbered.
constexpr std::array<std::pair<std::string_view, Period>, 12> kFrequencies{{
    {"Nano", {Unit::nanosecond, 1}},
    {"Micro", {Unit::nanosecond, 1000}},
    {"Milli", {Unit::nanosecond, 1'000'000}},
    {"Second", {Unit::second, 1}},
    {"Minute", {Unit::second, 60}},
    {"Hour", {Unit::second, 3600}},
    {"Day", {Unit::day, 1}},
    {"BusinessDay", {Unit::business_day, 1}},
    {"Week", {Unit::day, 7}},
    {"MonthEnd", {Unit::month, 1}},
    {"QuarterEnd", {Unit::month, 3}},
    {"YearEnd", {Unit::month, 12}},
}};

/// 1 January 1970 was a Thursday.
constexpr std::int64_t kDaysAfterMonday = 3;

std::int64_t day_of_business_day(std::int64_t number) {
  const std::int64_t from_monday = number + kDaysAfterMonday;
  const std::int64_t weekday = (from_monday % 5 + 5) % 5;
  return (from_monday - weekday) / 5 * 7 + weekday - kDaysAfterMonday;
}

std::int64_t day_of_month(std::int64_t number) {
  namespace chrono = std::chrono;
  const auto first = chrono::year(1970) / 1 / 1 + chrono::months(number);
  return chrono::sys_days(first).time_since_epoch().count();
}

}  // namespace

std::int64_t Period::start_of(std::int64_t number) const {
  if (unit == Unit::nanosecond || number == std::numeric_limits<std::int64_t>::min()) return number;
  // Both limits are past any year that a time may have, and short of an overflow.
  constexpr std::int64_t kMostPeriods = 1'000'000'000'000;
  constexpr std::int64_t kMostMonths = 240'000;
  const std::int64_t units = std::clamp(number, -kMostPeriods, kMostPeriods) * length + offset;
  if (unit == Unit::second) return units;
  constexpr std::int64_t kDaySeconds = 86400;
  if (unit == Unit::month) return kDaySeconds * day_of_month(std::clamp(units, -kMostMonths, kMostMonths));
  return kDaySeconds * (unit == Unit::day ? units : day_of_business_day(units));
}

std::optional<Period> pickled_period(const Pickle& pickle, std::size_t item) {
  const auto pickled = std::ranges::find(pickle.classes, item, &PickledClass::first_item);
  if (pickled == pickle.classes.end()) return std::nullopt;
  const auto known =
      std::ranges::find(kFrequencies, pickled->name, &std::pair<std::string_view, Period>::first);
  if (known == kFrequencies.end()) return std::nullopt;
  Period period = known->second;
  if (period.length == 1 || (period.unit != Unit::day && period.unit != Unit::month)) return period;

  // The third argument is the weekday (Monday is 0) that ends a week, or the month that ends a year.
  if (item + 2 >= pickle.items.size()) return std::nullopt;
  const std::string& text = pickle[item + 2];
  std::uint8_t last = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), last).ec != std::errc()) return std::nullopt;
  period.offset = period.unit == Unit::month ? last - 12 : (last + 1) % 7 - 7 - kDaysAfterMonday;
  return period;
}

}  // namespace wearcast::io
