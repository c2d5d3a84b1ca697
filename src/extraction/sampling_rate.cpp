#include "sampling_rate.hpp"

#include <algorithm>
#include <cmath>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/features/waveform.hpp"
#include "wearcast/io/cells.hpp"
#include "wearcast/io/units.hpp"

namespace wearcast::extraction {
namespace {

constexpr std::string_view kTimeNames[] = {
    "t",       "time",         "times",        "timestamp",     "x_value",
    "elapsed", "elapsed_time", "elapsed time", "relative time", "zeit",
    "temps",   "tiempo",       "tempo"};

constexpr std::pair<std::string_view, double> kTimeUnits[] = {{"s", 1},
                                                              {"sec", 1},
                                                              {"secs", 1},
                                                              {"seconds", 1},
                                                              {"ms", 1e-3},
                                                              {"msec", 1e-3},
                                                              {"millis", 1e-3},
                                                              {"milliseconds", 1e-3},
                                                              {"us", 1e-6},
                                                              {"\xC2\xB5s", 1e-6},
                                                              {"\xCE\xBCs", 1e-6},
                                                              {"micros", 1e-6},
                                                              {"microseconds", 1e-6},
                                                              {"ns", 1e-9},
                                                              {"min", 60},
                                                              {"h", 3600}};

std::optional<double> seconds_in(std::string_view unit) {
  const auto* const found = std::ranges::find(kTimeUnits, unit, &std::pair<std::string_view, double>::first);
  return found == std::end(kTimeUnits) ? std::nullopt : std::optional(found->second);
}

struct NameAndUnit {
  std::string name;
  std::string unit;
};

/// Takes "Time [ms]", "time (ms)", "time/ms" and "time_ms" apart.
NameAndUnit split_unit(const std::string& whole) {
  const std::string name = lower_case(whole);
  if (const std::size_t bracket = name.find_first_of("[("); bracket != std::string::npos)
    return {std::string(io::trim(name.substr(0, bracket))),
            std::string(io::trim(io::without_brackets(name.substr(bracket))))};
  // If there is no mark, this is the whole name, as in a column called seconds.
  const std::size_t last_word = name.find_last_of("_/ ") + 1;
  if (!seconds_in(name.substr(last_word))) return {name};
  return {last_word == 0 ? "" : std::string(io::trim(name.substr(0, last_word - 1))), name.substr(last_word)};
}

/// The seconds in one unit of a time that states none.
double unit_by_size(double time, const std::string& place) {
  // Seconds stay below the first, from any usual epoch. The others are about 2001 and 2096, from 1970.
  constexpr double kMostSeconds = 1e11;
  constexpr double kEarliest = 1e9;
  constexpr double kLatest = 4e9;
  if (!(time > kMostSeconds)) return 1;
  for (const double unit : {1e-3, 1e-6, 1e-9}) {
    if (time * unit >= kEarliest && time * unit <= kLatest) return unit;
  }
  throw input_error(
      "{}: the time {} is too large to be in seconds. Put its unit in the column's name, as in time_us, or "
      "give the samples per second with [[rate]].",
      place, time);
}

}  // namespace

bool is_named_as_time(const std::string& column) {
  const auto [name, unit] = split_unit(column);
  return std::ranges::count(kTimeNames, name) > 0 || (name.empty() && unit.ends_with("seconds"));
}

bool looks_like_time(const Column& column) {
  const auto [name, unit] = split_unit(column.name);
  if (column.is_text || !(column.time || is_named_as_time(column.name)) ||
      (name == "t" && !unit.empty() && !seconds_in(unit)))
    return false;
  std::size_t rises = 0;
  std::size_t falls = 0;
  for (std::size_t row = 1; row < column.values.size(); ++row) {
    rises += column.values[row] > column.values[row - 1] ? 1 : 0;
    falls += column.values[row] < column.values[row - 1] ? 1 : 0;
  }
  // The time may start again with each cut, and a coarse clock stands still for some rows. T is as often a
  // temperature.
  if (name == "t" && !column.time) return 10 * rises > 8 * column.values.size();
  return rises > 2 * falls;
}

std::optional<double> seconds_in_unit(const std::string& name, const std::string& unit) {
  const std::string stated = unit.empty() ? split_unit(name).unit : lower_case(io::without_brackets(unit));
  if (stated.empty()) return std::nullopt;
  if (const auto seconds = seconds_in(stated)) return seconds;
  throw input_error(
      "The column \"{}\" is in \"{}\", which is no known unit of time. Give the samples per second with "
      "[[rate]].",
      name, stated);
}

double to_digits(double value, int digits) { return std::stod(fmt::format("{:.{}e}", value, digits - 1)); }

double rate_of(std::span<const double> times, std::optional<double> seconds_in_unit,
               const std::string& place) {
  times = without_outer_gaps(times);
  if (times.size() < 2)
    throw input_error("{}: the times are missing. Give the samples per second with [[rate]].", place);
  // Rounded times and jitter stay near the straight line from the first time to the last. A pause does not.
  constexpr double kMostDeviation = 0.01;
  const double duration = times.back() - times.front();
  const double step = duration / static_cast<double>(times.size() - 1);
  const double allowed = std::max(step / 2, kMostDeviation * duration);
  const double rate = 1 / (step * (seconds_in_unit ? *seconds_in_unit : unit_by_size(times.front(), place)));
  bool is_even = std::isnormal(rate) && rate > 0;
  for (std::size_t row = 0; row < times.size(); ++row)
    is_even = is_even && !(std::abs(times[row] - times.front() - step * static_cast<double>(row)) > allowed);
  if (is_even) return to_digits(rate, 6);
  throw input_error(
      "{}: the times are not evenly spaced, so they give no sampling rate. If the rows are several "
      "recordings, name the column that tells them apart with [[by]]. Otherwise give the samples per second "
      "with [[rate]].",
      place);
}

}  // namespace wearcast::extraction
