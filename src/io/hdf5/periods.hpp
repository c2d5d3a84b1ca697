// pandas stores a period, such as a month, as its number since 1970.
#pragma once

#include <cstdint>
#include <optional>

#include "hdf5/pickle.hpp"

namespace wearcast::io {

/// Period n starts `n * length + offset` units after the start of 1970.
struct Period {
  enum class Unit { nanosecond, second, day, business_day, month };

  Unit unit = Unit::day;
  std::int64_t length = 1;
  std::int64_t offset = 0;

  /// The length of the ticks that `start_of` returns.
  std::int64_t tick_nanoseconds() const { return unit == Unit::nanosecond ? length : 1'000'000'000; }
  /// NumPy's "not a time" stays as it is.
  std::int64_t start_of(std::int64_t number) const;
};

/// Python's `date.toordinal` gives 1 for 1 January of the year 1.
inline constexpr Period kOrdinalDates{Period::Unit::day, 1, -719163};

/// From the pickled frequency that starts at an item. Nothing if it is not one that a period can have.
std::optional<Period> pickled_period(const Pickle& pickle, std::size_t item);

}  // namespace wearcast::io
